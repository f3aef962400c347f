#pragma once

#include "explain/divergence.h"
#include "ir/ir.h"
#include "support/source.h"

namespace polyc::explain {

Listing empty_listing(const FnDef& function, Variants variants);

/// Fills in the lines, partings and helpers of `divergence` from `merged`, which is its merged function, folded.
void read_partings(const ir::Function& merged, const Sources& sources, Divergence& divergence);

}  // namespace polyc::explain
