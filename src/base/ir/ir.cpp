#include "base/ir/ir.h"

#include <fmt/core.h>

#include "base/support/hash.h"
#include "base/support/internal_error.h"

namespace polyc::ir {

void report_missing_part(std::string_view node, std::string_view part) {
  throw InternalError(fmt::format("the IR's `{}` has no `{}`", node, part));
}

std::size_t Payload::hash(std::size_t start) const {
  return combine_hashes(combine_hashes(combine_hashes(start, number_), second_number_), flag_ ? 1 : 0);
}

Payload Expr::concrete_payload() const {
  Payload kept = payload;
  if (picks_elements(op)) kept.second_number_ = 0;
  if (is_two_phase() || is_tested()) kept.flag_ = false;
  return kept;
}

}  // namespace polyc::ir
