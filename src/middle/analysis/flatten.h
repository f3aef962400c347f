// Brings parts of a kernel into one function, for the passes that can't work through a call.
#pragma once

#include <functional>
#include <unordered_set>

#include "base/ir/ir.h"
#include "base/model/type.h"

namespace polyc::middle {

using FunctionTest = std::function<bool(const ir::Function&)>;

/// The functions that `root` reaches of which `holds` is true, and their callers. One that `stays_whole` is never among
/// them, and doesn't make its callers so.
std::unordered_set<const ir::Function*> find_holders(const ir::Function& root, const FunctionTest& holds,
                                                     const FunctionTest& stays_whole = {});

/// A copy of the folded `kernel` with every call of one of the `holders` written out. What could fault in a `poly fn`
/// stands in an `InVariant`. No parameter is ever changed, and none that is a reference is borrowed. Each call of one
/// of the `lifted` stays, as a whole statement.
ir::Function flatten(const ir::Function& kernel, const std::unordered_set<const ir::Function*>& holders, Types& types,
                     const std::unordered_set<const ir::Function*>& lifted = {});

/// Makes parameters of the `count` locals from `first` on, by moving them to `place`.
void make_parameters(ir::Function& function, ir::LocalId first, std::uint32_t count, ir::LocalId place);

/// Has `function` start by copying a parameter to a new local, which it then uses instead.
void copy_parameter(ir::Function& function, ir::LocalId id);

}  // namespace polyc::middle
