#include "middle/tuning/traits.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/effects.h"
#include "base/ir/module.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "base/model/foreign.h"

namespace polyc::tuning {
namespace {

using ir::Intrinsic;

/// Follows atomic operations out of the library's methods, to the user's code that keeps or drops their results.
class AtomicUses {
 public:
  /// Its callees have had their turn.
  void add(const ir::Function& function) {
    const std::vector<ir::LocalUsage> usage = ir::count_usage(function);
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.operands.empty() || !note(stmt.operands.back())) return;
      const ir::Expr& target = stmt.operands.front();
      if (function.source.def->is_library) {
        atomic_methods_.insert(&function);
      } else if (stmt.kind != ir::StmtKind::Evaluate && !ir::is_unit_like(target.type)) {
        is_result_used_ |= target.op != ir::Op::Local || target.local_id() == 0 || usage[target.local_id()].reads != 0;
      }
    });
  }

  bool is_result_used() const { return is_result_used_; }

  /// One kind of update on integers gives the same in any order.
  bool commute() const {
    const auto depends_on_order = [](Intrinsic kind) { return ir::info_of(kind).depends_on_order; };
    return !has_floats_ && kinds_.size() <= 1 && std::ranges::none_of(kinds_, depends_on_order);
  }

 private:
  bool note(const ir::Expr& expr) {
    if (expr.op == ir::Op::Call) return atomic_methods_.contains(expr.function);
    if (!ir::has_hidden_effects(expr) || expr.is(Intrinsic::atomic_fence)) return false;
    kinds_.insert(expr.intrinsic());
    has_floats_ |= expr.type->is_float();
    return true;
  }

  std::unordered_set<const ir::Function*> atomic_methods_;
  std::set<Intrinsic> kinds_;
  bool has_floats_ = false;
  bool is_result_used_ = false;
};

}  // namespace

Traits traits_of(const ir::Kernel& kernel) {
  Traits traits;
  traits.prints = ir::CallEffects().of(*kernel.function).has(ir::Effect::Prints);
  AtomicUses atomics;
  std::unordered_set<const ir::Function*> visited;
  for (const ir::Function* function : ir::callees_first(*kernel.function, visited)) {
    ir::for_each_stmt(function->body, [&](const ir::Stmt& stmt) {
      traits.has_variants |= stmt.kind == ir::StmtKind::Dispatch && stmt.arms.size() > 1;
    });
    atomics.add(*function);
    traits.calls_foreign_code |= as_foreign(function->source.def) != nullptr;
  }
  traits.reads_atomics = kernel.takes_atomics() && atomics.is_result_used();
  traits.all_varies = kernel.fp == FloatMode::Fast || traits.reads_atomics;
  traits.atomics_vary = traits.all_varies || !atomics.commute();
  return traits;
}

}  // namespace polyc::tuning
