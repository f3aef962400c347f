#pragma once

#include "base/ir/ir.h"
#include "base/support/source.h"
#include "middle/explain/divergence.h"

namespace polyc::explain {

Listing empty_listing(const FnDef& function, Variants variants);

/// Fills in the lines, partings and helpers of `divergence` from `merged`, which is its merged function, folded.
void read_partings(const ir::Function& merged, const Sources& sources, Divergence& divergence);

}  // namespace polyc::explain
