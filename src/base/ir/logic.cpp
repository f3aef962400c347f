#include "base/ir/logic.h"

#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"

namespace polyc::ir {
namespace {

std::optional<Op> opposite(const Expr& condition) {
  if (condition.op == Op::Eq) return Op::Ne;
  if (condition.op == Op::Ne) return Op::Eq;
  // A NaN is neither less nor at least.
  if (!is_comparison(condition.op) || condition.left().type->is_float()) return std::nullopt;
  switch (condition.op) {
    case Op::Lt: return Op::Ge;
    case Op::Le: return Op::Gt;
    case Op::Gt: return Op::Le;
    default: return Op::Lt;
  }
}

}  // namespace

bool has_plain_opposite(const Expr& condition) {
  return condition.op == Op::Constant || condition.op == Op::Not || opposite(condition).has_value();
}

Expr negated(Expr condition) {
  const Type boolean = condition.type;
  if (condition.op == Op::Constant) return constant(boolean, condition.bits() == 0 ? 1 : 0);
  if (condition.op == Op::Not) return std::move(condition.operand());
  if (const auto op = opposite(condition)) {
    condition.op = *op;
    return condition;
  }
  Expr negation = make(Op::Not, boolean);
  negation.operands.push_back(std::move(condition));
  return negation;
}

}  // namespace polyc::ir
