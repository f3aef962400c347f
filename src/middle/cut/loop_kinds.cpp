#include "middle/cut/loop_kinds.h"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "base/model/value.h"
#include "middle/analysis/costs.h"

namespace polyc::middle::cut {
namespace {

constexpr Rounds kSamplingRounds = {1.5, 4};

/// Whether `holds` is true of an expression of `loop`, or of a function that it calls.
template <typename Holds>
bool any_within(const ir::Stmt& loop, const Holds& holds) {
  bool is_found = false;
  std::unordered_set<const ir::Function*> visited;
  std::vector<const ir::Block*> open = {&loop.body()};
  while (!open.empty() && !is_found) {
    const ir::Block& block = *open.back();
    open.pop_back();
    ir::for_each_expr_in(block, [&](const ir::Expr& expr) {
      is_found = is_found || holds(expr);
      if (expr.op == ir::Op::Call && visited.insert(expr.function).second) open.push_back(&expr.function->body);
    });
  }
  return is_found;
}

bool holds_float(Type type) {
  if (type->is_sequence()) return holds_float(type->element());
  if (!type->is(TypeKind::Record)) return type->is_float();
  return std::ranges::any_of(type->record->cases, [](const RecordCase& one) {
    return std::ranges::any_of(one.fields, holds_float, &RecordField::type);
  });
}

}  // namespace

Rounds LoopKinds::uneven_rounds(const ir::Stmt& loop, const ir::Function& function) {
  const Rounds guess = is_sampling(loop, function) ? kSamplingRounds : kWalkingRounds;
  const std::optional<double> limit = counted_rounds(loop);
  return limit ? Rounds{std::min(guess.mean, *limit / 2), std::min(guess.most, *limit)} : guess;
}

/// Rejection sampling draws floats until one passes a test, and carries none from round to round.
bool LoopKinds::is_sampling(const ir::Stmt& loop, const ir::Function& function) {
  const auto is_float = [](const ir::Expr& expr) { return expr.type->is_float(); };
  if (loop.kind != ir::StmtKind::Loop || !scrambles(loop) || !any_within(loop, is_float)) return false;

  std::unique_ptr<LocalLiveness>& liveness = liveness_[&function];
  if (liveness == nullptr) liveness = std::make_unique<LocalLiveness>(function, calls_);
  bool carries_float = false;
  ir::for_each_stmt(loop.body(), [&](const ir::Stmt& stmt) {
    if (!ir::stores(stmt) || !holds_float(stmt.target().type)) return;
    const std::optional<ir::LocalId> owner = ir::owner_of(stmt.target());
    carries_float |= !owner || liveness->is_live(*owner, Point::LoopHead, loop);
  });
  ir::for_each_expr_in(loop.body(), [&](const ir::Expr& expr) {
    if (expr.op != ir::Op::Call) return;
    carries_float |= std::ranges::any_of(expr.operands, [](const ir::Expr& argument) {
      return argument.type->is(TypeKind::Ref) && argument.type->is_mutable && holds_float(argument.type->pointee());
    });
  });
  return !carries_float;
}

bool scrambles(const ir::Stmt& loop) {
  return any_within(loop, [](const ir::Expr& expr) {
    const bool mixes = expr.op == ir::Op::BitXor || expr.op == ir::Op::BitAnd || expr.op == ir::Op::Rem ||
                       expr.op == ir::Op::Shr || expr.op == ir::Op::Mul;
    return mixes && expr.type->is_integer();
  });
}

}  // namespace polyc::middle::cut
