// A loop can wait only if it uses the result of an atomic operation. Even then, a counter that does nothing but rise
// just hands out places in a list.
#include "middle/cut/waiting.h"

#include <cstdint>
#include <map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"

namespace polyc::middle::cut {
namespace {

bool is_atomic_operation(const ir::Expr& expr) {
  return expr.op == ir::Op::Intrinsic && ir::is_atomic(expr.intrinsic());
}

bool counts_up(const ir::Expr& expr) {
  if (!expr.is(ir::Intrinsic::atomic_add) || !expr.type->is_integer()) return false;
  const ir::Expr& amount = expr.operands[1];
  return amount.op == ir::Op::Constant && amount.bits() != 0 && amount.bits() >> (amount.type->bits() - 1) == 0;
}

/// As the release of a lock or a semaphore does.
bool may_lower_counter(const ir::Expr& expr) {
  return is_atomic_operation(expr) && expr.type->is_integer() && !expr.is(ir::Intrinsic::atomic_load) &&
         !counts_up(expr);
}

/// As the library's function that adds a fence after an operation does.
bool only_returns(const ir::Function& function, ir::LocalId parameter) {
  std::uint32_t returns = 0;
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    returns +=
        stmt.kind == ir::StmtKind::Return && !stmt.operands.empty() && ir::is_local(stmt.value(), parameter) ? 1 : 0;
  });
  return ir::count_usage(function)[parameter].reads == returns;
}

class WatchFinder {
 public:
  explicit WatchFinder(bool counters_may_fall) : counters_may_fall_(counters_may_fall) {}

  /// `uses_result` says whether what the block returns is looked at.
  bool watches(const ir::Block& block, bool uses_result) {
    bool does = false;
    ir::for_each_stmt(block, [&](const ir::Stmt& stmt) {
      const bool is_used = stmt.kind == ir::StmtKind::Return ? uses_result : stmt.kind != ir::StmtKind::Evaluate;
      for (const ir::Expr& operand : stmt.operands) does = does || watches(operand, is_used);
    });
    return does;
  }

 private:
  bool watches(const ir::Expr& expr, bool is_used) {
    if (is_used && is_atomic_operation(expr) && (counters_may_fall_ || !counts_up(expr))) return true;
    const bool is_call = expr.op == ir::Op::Call;
    for (ir::LocalId i = 0; i < expr.operands.size(); ++i) {
      const ir::Expr& operand = expr.operands[i];
      const bool is_dropped = !is_used && is_call && ir::has_call(operand) && only_returns(*expr.function, i + 1);
      if (watches(operand, !is_dropped)) return true;
    }
    if (!is_call) return false;
    const std::pair call(expr.function, is_used);
    if (!callees_.contains(call)) callees_.emplace(call, watches(expr.function->body, is_used));
    return callees_.at(call);
  }

  bool counters_may_fall_;
  std::map<std::pair<const ir::Function*, bool>, bool> callees_;
};

}  // namespace

bool may_wait_for_other_cells(const ir::Function& kernel) {
  std::unordered_set<const ir::Function*> visited;
  const std::vector<const ir::Function*> functions = ir::callees_first(kernel, visited);
  bool counters_may_fall = false;
  for (const ir::Function* function : functions) {
    ir::for_each_expr_in(function->body, [&](const ir::Expr& expr) { counters_may_fall |= may_lower_counter(expr); });
  }
  WatchFinder finder(counters_may_fall);
  bool may_wait = false;
  for (const ir::Function* function : functions) {
    ir::for_each_stmt(function->body, [&](const ir::Stmt& stmt) {
      may_wait = may_wait || (ir::is_loop(stmt) && finder.watches(stmt.body(), false));
    });
  }
  return may_wait;
}

}  // namespace polyc::middle::cut
