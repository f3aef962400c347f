#include "front/check/missing_arms.h"

#include <fmt/format.h>

#include "base/support/suggest.h"

namespace polyc::check {

Fix add_arms(const ast::Expr& whole, const std::vector<ast::Arm>& arms, std::span<const std::string> patterns) {
  // Right after an arm's body, a comma is in place whether or not one follows.
  const std::uint32_t at = arms.empty() ? whole.span.end - 1 : arms.back().span.end;
  return {fmt::format("add {} for {}", patterns.size() == 1 ? "an arm" : "arms", quoted_list(patterns)),
          {whole.span.file, at, at},
          fmt::format("{}{} => todo!()", arms.empty() ? "" : ", ", fmt::join(patterns, " => todo!(), "))};
}

}  // namespace polyc::check
