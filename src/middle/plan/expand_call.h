// Writes a callee out in its caller.
#pragma once

#include "base/ir/ir.h"

namespace polyc::middle::plan {

/// Statements that do in `caller` what the call in `stmt` does. The library's take the call's span, and no names.
ir::Block expand_call(ir::Function& caller, const ir::Stmt& stmt);

}  // namespace polyc::middle::plan
