// Writes a callee out in its caller, in concrete or in folded IR.
#pragma once

#include "base/ir/ir.h"

namespace polyc::middle {

/// The call that is all of the value of an `Assign` or `Evaluate`, or null.
const ir::Expr* whole_call(const ir::Stmt& stmt);

/// Whether the compiler or the library wrote `function`, so that its names and lines mean little to the user.
bool is_supplied(const ir::Function& function);

/// Statements that do in `caller` what `call` does. That has a `whole_call`, of `callee` or of a function like it:
///
///     y = f(a, b)    becomes    p = a; q = b; 'f: { …; result = …; break 'f; … }; y = result
///
/// A user's function keeps its spans and the names of its variables. A supplied one takes the call's span. A fault in
/// the copy of a `poly fn` no longer says which variant of it was running.
ir::Block inline_call(ir::Function& caller, ir::Stmt call, const ir::Function& callee);

}  // namespace polyc::middle
