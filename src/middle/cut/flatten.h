// Brings all of a kernel's sites into one function, since a phase can't end inside a call.
#pragma once

#include <unordered_set>

#include "base/ir/ir.h"
#include "base/model/type.h"

namespace polyc::middle::cut {

/// A copy of the folded `kernel` with every call of one of the `holders` written out. What could fault in a `poly fn`
/// stands in an `InVariant`. No parameter is ever changed, and none that is a reference is borrowed.
ir::Function flatten(const ir::Function& kernel, const std::unordered_set<const ir::Function*>& holders, Types& types);

}  // namespace polyc::middle::cut
