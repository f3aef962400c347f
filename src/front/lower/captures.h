#pragma once

#include <vector>

#include "front/lower/context.h"

namespace polyc::lower {

/// From `move` or the first `|` to the second.
Span closure_head(const ast::Expr& closure);

/// Finds what a closure captures, by the rules of Rust 2021, from how its `function` uses outer variables. Then makes
/// those uses go through the first parameter, completes `closure`, and reports what the captures don't allow.
std::vector<Capture> resolve_captures(Context& context, const ClosureDef& closure, ir::Function& function);

}  // namespace polyc::lower
