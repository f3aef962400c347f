#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// Goes backwards, so that removing a statement also frees those that fed it.
class Sweeper {
 public:
  Sweeper(const ir::Function& function, const ir::CallEffects& calls) : analysis_(function, calls) {}

  void sweep(ir::Block& block) {
    ir::Block kept;
    for (ir::Stmt& stmt : std::views::reverse(block)) {
      for (ir::Arm& arm : std::views::reverse(stmt.arms)) sweep(arm.body);
      if (stmt.kind == StmtKind::Assign && is_unread(stmt.target())) keep_only_call(stmt);
      if (is_dead(stmt)) {
        forget(stmt);
      } else {
        kept.push_back(std::move(stmt));
      }
    }
    std::ranges::reverse(kept);
    block = std::move(kept);
  }

  bool changed() const { return changed_; }

 private:
  bool is_unread(const Expr& place) {
    const auto owner = ir::owner_of(place);
    return owner && analysis_.usage(*owner).reads == 0;
  }

  void keep_only_call(Stmt& assign) {
    const Expr& value = assign.value();
    if ((value.op != Op::Call && !ir::has_hidden_effects(value)) || ir::has_call(assign.target())) return;
    assign = stmt_like(assign, StmtKind::Evaluate, list_of(std::move(assign.value())));
    changed_ = true;
  }

  bool is_dead(const Stmt& stmt) {
    const bool is_idle = std::ranges::all_of(stmt.arms, [](const ir::Arm& arm) { return arm.body.empty(); });
    if (!is_idle || !has_no_purpose(stmt)) return false;
    return std::ranges::all_of(stmt.operands,
                               [&](const Expr& expr) { return analysis_.of_value(expr).is_removable(); });
  }

  bool has_no_purpose(const Stmt& stmt) {
    switch (stmt.kind) {
      case StmtKind::Assign: return is_unread(stmt.target()) || ir::are_alike(stmt.target(), stmt.value());
      case StmtKind::For: return is_unread(stmt.counter());
      case StmtKind::Evaluate:
      case StmtKind::If:
      case StmtKind::Switch:
      case StmtKind::Block: return true;
      default: return false;
    }
  }

  void forget(const Stmt& stmt) {
    const Expr* written = ir::stores(stmt) ? &ir::root_of(stmt.target()) : nullptr;
    for (const Expr& operand : stmt.operands) {
      ir::for_each_expr(operand, [&](const Expr& expr) {
        if (expr.op == Op::Local && &expr != written) --analysis_.usage(expr.local_id()).reads;
      });
    }
    changed_ = true;
  }

  ir::EffectAnalysis analysis_;
  bool changed_ = false;
};

}  // namespace

bool remove_dead_code(ir::Function& function, const ir::CallEffects& calls) {
  Sweeper sweeper(function, calls);
  sweeper.sweep(function.body);
  return sweeper.changed();
}

void remove_unused_locals(ir::Function& function) {
  // Each inlining brings all of a callee's labels, so unused ones would double along a chain of calls.
  std::vector<ir::Label> labels;
  std::unordered_map<ir::LabelId, ir::LabelId> new_labels;
  ir::for_each_stmt(function.body, [&](ir::Stmt& stmt) {
    if (!ir::has_label(stmt)) return;
    const auto [entry, is_new] = new_labels.try_emplace(stmt.label, labels.size());
    if (is_new) labels.push_back(function.labels[stmt.label]);
    stmt.label = entry->second;
  });
  function.labels = std::move(labels);

  const std::vector<ir::LocalUsage> usage = ir::count_usage(function);
  std::vector<ir::LocalId> new_ids(usage.size());
  std::vector<ir::Local> kept;
  for (ir::LocalId id = 0; id < usage.size(); ++id) {
    new_ids[id] = static_cast<ir::LocalId>(kept.size());
    if (id <= function.param_count || usage[id].reads + usage[id].writes != 0) {
      kept.push_back(std::move(function.locals[id]));
    }
  }
  function.locals = std::move(kept);
  ir::for_each_expr_in(function.body, [&](Expr& expr) {
    if (expr.op == Op::Local) expr.set_local_id(new_ids[expr.local_id()]);
  });
}

void remove_unused_items(ir::Module& module) {
  const std::vector<const ir::Function*> roots = module.roots();
  std::unordered_set<const ir::Function*> functions(roots.begin(), roots.end());
  std::unordered_set<const ir::Global*> globals;
  for (const auto& function : std::views::reverse(module.functions)) {
    if (!functions.contains(function.get())) continue;
    ir::for_each_expr_in(function->body, [&](const Expr& expr) {
      if (expr.op == Op::Call) functions.insert(expr.function);
      if (expr.op == Op::Global) globals.insert(expr.global);
    });
  }
  std::erase_if(module.functions, [&](const auto& function) { return !functions.contains(function.get()); });
  std::erase_if(module.globals, [&](const auto& global) { return !globals.contains(global.get()); });
}

}  // namespace polyc::middle
