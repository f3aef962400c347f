#pragma once

#include "front/lower/context.h"

namespace polyc::lower {

/// Whether the value of `expr`, in `body`, may hold an atomic, and so change behind a shared reference. As in Rust,
/// this looks at how the value is made: `None` holds none, whatever its type.
bool may_change(Context& context, const Body& body, const ast::Expr& expr);

}  // namespace polyc::lower
