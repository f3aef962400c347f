#include "base/ir/loops.h"

#include <algorithm>
#include <cstddef>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/value.h"

namespace polyc::ir {
namespace {

/// Whether `step` moves an integer that has failed the test `exit` closer to passing it, with no wrapping on the way.
bool approaches(const Expr& step, const Expr& exit) {
  if (!is_binary_arithmetic(step.op)) return false;
  const Expr& counter = exit.left();
  const Expr& bound = exit.right();
  const Expr& amount = step.right();
  if (!are_alike(step.left(), counter) || amount.op != Op::Constant) return false;
  const bool ends_at_zero = counter.type->is_unsigned() &&
                            (exit.op == Op::Le || (exit.op == Op::Eq && bound.op == Op::Constant && bound.bits() == 0));
  const bool has_room = bound.op == Op::Constant && extend(bound.bits(), bound.type) >= 0 && amount.bits() != 0 &&
                        amount.bits() <= max_bits(counter.type) - bound.bits();
  switch (step.op) {
    case Op::Add: return exit.op == Op::Ge ? amount.bits() == 1 || has_room : exit.op == Op::Gt && has_room;
    case Op::Sub: return amount.bits() == 1 && (exit.op == Op::Le || ends_at_zero);
    case Op::Div: return amount.bits() >= 2 && ends_at_zero;
    case Op::Shr: return amount.bits() % counter.type->bits() != 0 && ends_at_zero;
    default: return false;
  }
}

}  // namespace

const Expr* exit_condition(const Stmt& loop) {
  const Block& body = loop.body();
  if (body.empty() || body[0].kind != StmtKind::If || !body[0].else_body().empty()) return nullptr;
  const Block& then = body[0].then_body();
  const bool leaves = then.size() == 1 && then[0].kind == StmtKind::Break && then[0].label == loop.label;
  return leaves ? body[0].operands.data() : nullptr;
}

bool is_finite(const Stmt& loop, const std::vector<LocalUsage>& usage) {
  const Expr* exit = exit_condition(loop);
  if (exit == nullptr || !is_comparison(exit->op)) return false;
  const Expr& counter = exit->left();
  if (counter.op != Op::Local || !counter.type->is_integer() || usage[counter.local_id()].is_aliased) return false;

  const auto writes_counter = [&](const Stmt& stmt) { return stores(stmt) && are_alike(stmt.target(), counter); };
  const Block& body = loop.body();
  std::size_t writes = 0;
  bool may_skip = false;
  for_each_stmt(body, [&](const Stmt& stmt) {
    if (writes_counter(stmt)) ++writes;
    may_skip |= stmt.kind == StmtKind::Continue && stmt.label == loop.label && writes == 0;
  });
  return writes == 1 && !may_skip && std::ranges::any_of(body, [&](const Stmt& stmt) {
           return stmt.kind == StmtKind::Assign && writes_counter(stmt) && approaches(stmt.value(), *exit);
         });
}

}  // namespace polyc::ir
