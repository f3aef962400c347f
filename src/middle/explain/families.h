#pragma once

#include <span>
#include <vector>

#include "base/ir/module.h"
#include "base/support/source.h"
#include "middle/explain/divergence.h"
#include "middle/pipeline/pipeline.h"

namespace polyc::explain {

/// Merges each `poly fn` of the user's among `defs`, as under `fp`, and reads the result. `module` is concrete, and has
/// the instances that there are; it is used up.
std::vector<Divergence> find_divergence(ir::Module module, std::span<const Def* const> defs, FloatMode fp,
                                        const middle::PassContext& context, const Sources& sources);

}  // namespace polyc::explain
