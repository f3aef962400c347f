#pragma once

#include <span>
#include <vector>

#include "base/ir/module.h"
#include "base/support/source.h"
#include "middle/explain/divergence.h"

namespace polyc::explain {

/// Merges each `poly fn` of the user's among `defs`, and reads the result. `module` is concrete, and has the instances
/// that there are; it is used up.
std::vector<Divergence> find_divergence(ir::Module module, std::span<const Def* const> defs, Types& types,
                                        const Sources& sources);

}  // namespace polyc::explain
