#pragma once

#include <functional>

#include "front/syntax/ast.h"

namespace polyc::ast {

/// Visits the expressions directly inside `expr`, in source order, but none inside its types, patterns or items.
void for_each_child(const Expr& expr, const std::function<void(const Expr&)>& visit);

/// Visits the patterns directly inside `pattern`, in source order.
void for_each_child(const Pattern& pattern, const std::function<void(const Pattern&)>& visit);

}  // namespace polyc::ast
