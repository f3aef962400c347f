#include "middle/cut/loop_kinds.h"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "base/model/value.h"
#include "middle/analysis/costs.h"

namespace polyc::middle::cut {
namespace {

constexpr Rounds kSamplingRounds = {1.5, 4};

/// Whether `holds` is true of an expression of `loop`, or of a function that it calls. It also gets the statement.
template <typename Holds>
bool any_within(const ir::Stmt& loop, const Holds& holds) {
  bool is_found = false;
  std::unordered_set<const ir::Function*> visited;
  std::vector<const ir::Block*> open = {&loop.body()};
  while (!open.empty() && !is_found) {
    const ir::Block& block = *open.back();
    open.pop_back();
    ir::for_each_stmt(block, [&](const ir::Stmt& stmt) {
      for (const ir::Expr& operand : stmt.operands) {
        ir::for_each_expr(operand, [&](const ir::Expr& expr) {
          is_found = is_found || holds(expr, stmt);
          if (expr.op == ir::Op::Call && visited.insert(expr.function).second) open.push_back(&expr.function->body);
        });
      }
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

bool may_reset_counter(const ir::Expr& expr) {
  using enum ir::Intrinsic;
  return expr.is(atomic_swap) || expr.is(atomic_compare_exchange) || expr.is(atomic_and) || expr.is(atomic_min);
}

bool may_watch_other_cells(const ir::Expr& expr, const ir::Stmt& stmt, bool has_resets) {
  if (expr.op != ir::Op::Intrinsic || !ir::is_atomic(expr.intrinsic())) return false;
  const bool is_used = stmt.kind != ir::StmtKind::Evaluate || &stmt.value() != &expr;
  if (!expr.is(ir::Intrinsic::atomic_add) || !expr.type->is_integer()) return is_used;
  // A counter that only rises hands out places in a list. One that also falls may be a semaphore or a lock.
  const ir::Expr& amount = expr.operands[1];
  if (amount.op != ir::Op::Constant) return is_used;
  const bool falls = amount.bits() >> (amount.type->bits() - 1) != 0;
  return falls || (is_used && (has_resets || amount.bits() == 0));
}

}  // namespace

Rounds LoopKinds::uneven_rounds(const ir::Stmt& loop, const ir::Function& function) {
  const Rounds guess = is_sampling(loop, function) ? kSamplingRounds : kWalkingRounds;
  const std::optional<double> limit = counted_rounds(loop);
  return limit ? Rounds{std::min(guess.mean, *limit / 2), std::min(guess.most, *limit)} : guess;
}

/// Rejection sampling draws floats until one passes a test, and carries none from round to round.
bool LoopKinds::is_sampling(const ir::Stmt& loop, const ir::Function& function) {
  const auto is_float = [](const ir::Expr& expr, const ir::Stmt&) { return expr.type->is_float(); };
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
  return any_within(loop, [](const ir::Expr& expr, const ir::Stmt&) {
    const bool mixes = expr.op == ir::Op::BitXor || expr.op == ir::Op::BitAnd || expr.op == ir::Op::Rem ||
                       expr.op == ir::Op::Shr || expr.op == ir::Op::Mul;
    return mixes && expr.type->is_integer();
  });
}

const ir::Stmt* find_waiting_loop(const ir::Function& function) {
  const ir::Stmt* found = nullptr;
  std::unordered_set<const ir::Function*> visited;
  const std::vector<const ir::Function*> functions = ir::callees_first(function, visited);
  bool has_resets = false;
  for (const ir::Function* each : functions) {
    ir::for_each_expr_in(each->body, [&](const ir::Expr& expr) { has_resets |= may_reset_counter(expr); });
  }
  const auto watches = [&](const ir::Expr& expr, const ir::Stmt& stmt) {
    return may_watch_other_cells(expr, stmt, has_resets);
  };
  for (const ir::Function* each : functions) {
    ir::for_each_stmt(each->body, [&](const ir::Stmt& stmt) {
      if (found == nullptr && ir::is_loop(stmt) && any_within(stmt, watches)) found = &stmt;
    });
  }
  return found;
}

}  // namespace polyc::middle::cut
