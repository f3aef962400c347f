#pragma once

#include <cstddef>
#include <unordered_set>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::ir {

/// The concrete function `root` and all that it reaches, each after those that it calls. Skips what is in `visited`,
/// and adds the rest to it.
std::vector<const Function*> callees_first(const Function& root, std::unordered_set<const Function*>& visited);

/// Whether `root` has at most `limit` expressions once every call in it is inlined.
bool fits_inlined(const Function& root, std::size_t limit);

}  // namespace polyc::ir
