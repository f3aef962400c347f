// `if whole_warp(test) { loop } else { loop }`. Both copies are the loop as it was, so no fault moves, whatever the
// test is. The threads of a warp take one side together, so the choice never parts them.
#include <algorithm>
#include <memory>
#include <ranges>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/loop_copy.h"
#include "middle/merge/structure.h"
#include "middle/ranges/steps.h"

namespace polyc::middle::ranges {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// In statements, with the callees that are copied too. No statement of a function is copied twice.
constexpr std::size_t kMaxCopiedSize = 256;
/// In expressions, with all callees. A check is nothing beside so many, and a copy would double the time to compile
/// them.
constexpr std::size_t kMaxInlinedSize = 2048;
constexpr std::size_t kMaxLeadIn = 6;

struct LoopPlan {
  const Stmt* loop = nullptr;
  Expr test;
  std::unordered_set<const Stmt*> checks;
  FunctionSet callees;  ///< Those that lead to some of `checks`.
};

class LoopPlanner {
 public:
  LoopPlanner(const ModuleSummary& summary, Types& types, const ir::Function& function)
      : summary_(summary), types_(types), function_(function) {}

  /// One test outside a nest of loops is best, unless tests further in would settle more.
  std::vector<LoopPlan> plan(const ir::Block& block) const {
    std::vector<LoopPlan> plans;
    for (const Stmt& stmt : block) {
      std::vector<LoopPlan> inner;
      for (const ir::Arm& arm : stmt.arms) std::ranges::move(plan(arm.body), std::back_inserter(inner));
      std::optional<LoopPlan> outer = ir::is_loop(stmt) ? plan_loop(stmt, {block.data(), &stmt}) : std::nullopt;
      const auto is_covered = [&](const LoopPlan& one) {
        return std::ranges::all_of(one.checks, [&](const Stmt* check) { return outer->checks.contains(check); });
      };
      if (outer && std::ranges::all_of(inner, is_covered)) {
        plans.push_back(std::move(*outer));
      } else {
        std::ranges::move(inner, std::back_inserter(plans));
      }
    }
    return plans;
  }

 private:
  std::optional<LoopPlan> plan_loop(const Stmt& loop, std::span<const Stmt> before) const {
    std::size_t size = merge::weight_of(loop);
    if (size > kMaxCopiedSize || !may_check(loop.body())) return std::nullopt;
    if (!ir::fits_inlined({.body = {loop}}, kMaxInlinedSize)) return std::nullopt;
    LoopConditions conditions = best_conditions(loop, before);
    std::optional<Expr> test = make_test(conditions, types_);
    if (!test) return std::nullopt;

    LoopPlan plan = {&loop, std::move(*test), std::move(conditions.checks)};
    FunctionSet seen;
    find_callees(loop.body(), plan, seen);
    for (const ir::Function* callee : plan.callees) size += summary_.of(*callee).size;
    return size <= kMaxCopiedSize ? std::optional(std::move(plan)) : std::nullopt;
  }

  /// An iterator's fields are mostly constants, such as its step, which make for a shorter test.
  LoopConditions best_conditions(const Stmt& loop, std::span<const Stmt> before) const {
    LoopConditions alone = find_loop_conditions(summary_, types_, function_, loop, {});
    const std::vector<const Stmt*> lead_in = records_made_last(before);
    if (lead_in.empty()) return alone;
    LoopConditions led = find_loop_conditions(summary_, types_, function_, loop, lead_in);
    return led.checks.size() >= alone.checks.size() ? std::move(led) : std::move(alone);
  }

  /// Only variables that are written once come after these, so what they read is the same at the end of `block`.
  std::vector<const Stmt*> records_made_last(std::span<const Stmt> block) const {
    std::vector<const Stmt*> made;
    for (const Stmt& stmt : block | std::views::reverse | std::views::take(kMaxLeadIn)) {
      if (stmt.kind != StmtKind::Assign || stmt.target().op != Op::Local) break;
      if (summary_.of(function_).usage[stmt.target().local_id()].writes != 1) break;
      if (stmt.target().type->is(TypeKind::Record)) made.insert(made.begin(), &stmt);
    }
    return made;
  }

  bool may_check(const ir::Block& block) const {
    bool may = false;
    ir::for_each_stmt(block, [&](const Stmt& stmt) { may |= summary_.has_copyable_check(stmt); });
    return may;
  }

  /// Says whether `block` leads to one of the plan's checks.
  bool find_callees(const ir::Block& block, LoopPlan& plan, FunctionSet& seen) const {
    bool leads = false;
    ir::for_each_stmt(block, [&](const Stmt& stmt) { leads |= plan.checks.contains(&stmt); });
    ir::for_each_expr_in(block, [&](const Expr& expr) {
      if (expr.op != Op::Call || !summary_.of(*expr.function).has_copyable_check) return;
      if (seen.insert(expr.function).second && find_callees(expr.function->body, plan, seen)) {
        plan.callees.insert(expr.function);
      }
      leads |= plan.callees.contains(expr.function);
    });
    return leads;
  }

  const ModuleSummary& summary_;
  Types& types_;
  const ir::Function& function_;
};

/// Makes the copy of one loop that is to lose its checks.
class LoopCopier {
 public:
  using Added = std::vector<std::unique_ptr<ir::Function>>;

  LoopCopier(ir::Function& function, const LoopPlan& plan, Added& added)
      : function_(function), plan_(plan), added_(added) {}

  Stmt copy(const FunctionSummary& summary) {
    ir::Block copied =
        ir::list_of(copy_loop(function_, *plan_.loop, locals_only_in(function_, *plan_.loop, summary.usage)));
    call_copies(copied);
    return std::move(copied[0]);
  }

 private:
  void call_copies(ir::Block& block) {
    ir::for_each_expr_in(block, [&](Expr& expr) {
      if (expr.op == Op::Call && plan_.callees.contains(expr.function)) expr.function = copy_of(*expr.function);
    });
  }

  const ir::Function* copy_of(const ir::Function& callee) {
    if (const auto known = copies_.find(&callee); known != copies_.end()) return known->second;
    auto copy = std::make_unique<ir::Function>(callee);
    copy->name += " unchecked";
    call_copies(copy->body);
    return copies_[&callee] = added_.emplace_back(std::move(copy)).get();
  }

  ir::Function& function_;
  const LoopPlan& plan_;
  Added& added_;
  std::unordered_map<const ir::Function*, const ir::Function*> copies_;
};

Stmt choose_between(Expr test, Stmt fast, Stmt checked) {
  const Type boolean = test.type;
  Expr vote = ir::intrinsic(ir::Intrinsic::whole_warp, boolean, list_of(std::move(test)));
  Stmt choice = stmt_like(checked, StmtKind::If, list_of(std::move(vote)));
  checked.is_fallback = true;
  choice.arms.push_back({.body = list_of(std::move(fast))});
  choice.arms.push_back({.body = list_of(std::move(checked))});
  return choice;
}

bool picks_copy(const Stmt& stmt) {
  return stmt.kind == StmtKind::If && stmt.condition().is(ir::Intrinsic::whole_warp);
}

using CheckCounts = std::unordered_map<const ir::Function*, std::uint64_t>;

std::uint64_t count_checks(const ir::Block& block, const CheckCounts& in_callees) {
  std::uint64_t count = 0;
  ir::for_each_stmt(block, [&](const Stmt& stmt) { count += stmt.kind == StmtKind::Check ? 1 : 0; });
  ir::for_each_expr_in(block,
                       [&](const Expr& expr) { count += expr.op == Op::Call ? in_callees.at(expr.function) : 0; });
  return count;
}

}  // namespace

bool copy_loops(ir::Module& module, Types& types, FunctionSet& changed) {
  const ModuleSummary summary(module);
  std::vector<std::vector<LoopPlan>> plans;
  for (const auto& function : module.functions)
    plans.push_back(LoopPlanner(summary, types, *function).plan(function->body));

  LoopCopier::Added functions;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    ir::Function& function = *module.functions[i];
    std::unordered_map<const Stmt*, LoopPlan*> by_loop;
    for (LoopPlan& plan : plans[i]) by_loop[plan.loop] = &plan;
    ir::for_each_stmt(function.body, [&](Stmt& stmt) {
      const auto plan = by_loop.extract(&stmt);
      if (plan.empty()) return;
      Stmt fast = LoopCopier(function, *plan.mapped(), functions).copy(summary.of(function));
      stmt = choose_between(std::move(plan.mapped()->test), std::move(fast), std::move(stmt));
      changed.insert(&function);
    });
    functions.push_back(std::move(module.functions[i]));
  }
  module.functions = std::move(functions);
  return std::ranges::any_of(plans, [](const auto& list) { return !list.empty(); });
}

void drop_useless_copies(ir::Module& module) {
  CheckCounts counts;
  for (const auto& function : module.functions) {
    ir::for_each_stmt(function->body, [](Stmt& stmt) { stmt.is_fallback = false; });
    ir::for_each_stmt(function->body, [&](Stmt& stmt) {
      if (!picks_copy(stmt)) return;
      if (count_checks(stmt.then_body(), counts) < count_checks(stmt.else_body(), counts)) {
        stmt.else_body()[0].is_fallback = true;
      } else {
        stmt = Stmt(std::move(stmt.else_body()[0]));
      }
    });
    counts[function.get()] = count_checks(function->body, counts);
  }
}

}  // namespace polyc::middle::ranges
