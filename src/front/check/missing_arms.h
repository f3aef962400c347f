#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/support/diagnostics.h"
#include "front/syntax/ast.h"

namespace polyc::check {

/// Adds `pattern => todo!()` for each pattern after the last of the `arms` of `whole`, a `match` or `polymatch`.
Fix add_arms(const ast::Expr& whole, const std::vector<ast::Arm>& arms, std::span<const std::string> patterns);

}  // namespace polyc::check
