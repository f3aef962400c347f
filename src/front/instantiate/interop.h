// What instantiation does for `extern` functions and exports.
#pragma once

#include "base/ir/module.h"

namespace polyc::instantiate {

struct Context;

/// Gives a declared foreign function its parameters and its one statement. Throws `Abandoned`.
void define_foreign(Context& context, ir::Function& function);

/// Reports what an export reaches that only a launch supports. Its variants are complete.
void check_export(Context& context, const FnDef& exported);

/// Adds to `module` a function that takes an enum of the variants and then their parameters, and calls one of them.
const ir::Function& add_selecting_function(ir::Module& module, const std::vector<const ir::Function*>& variants,
                                           Types& types);

}  // namespace polyc::instantiate
