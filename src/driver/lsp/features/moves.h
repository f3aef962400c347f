#pragma once

#include <map>
#include <vector>

#include "driver/lsp/analysis/name_index.h"

namespace polyc::lsp {

/// Each place where a variable is moved, with the variants that move it there.
using MoveSites = std::map<Span, std::vector<VariantIndex>>;

/// Nothing unless some variants that have the variable move it, and others never do.
MoveSites uneven_moves(Analysis& analysis, const Occurrence& declaration);

}  // namespace polyc::lsp
