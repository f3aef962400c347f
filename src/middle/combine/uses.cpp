#include "middle/combine/uses.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/effects.h"
#include "base/model/record.h"
#include "middle/analysis/flatten.h"
#include "middle/analysis/inliner.h"
#include "middle/analysis/points_to.h"
#include "middle/simplify/passes.h"

namespace polyc::middle::combine {
namespace {

/// In expressions, with every call written out. The updates of a longer kernel take little of its time.
constexpr std::size_t kMostWrittenOut = 20'000;

bool is_atomic_intrinsic(const ir::Expr& expr) {
  return expr.op == ir::Op::Intrinsic && ir::is_atomic(expr.intrinsic());
}

/// As the library's functions do that stand around an operation, and through which its result passes.
bool takes_ordering(const ir::Function& function) {
  const auto is_ordering = [](const ir::Local& local) {
    return local.type->is(TypeKind::Record) && local.type->record->name == "Ordering";
  };
  return is_supplied(function) &&
         std::ranges::any_of(std::span(function.locals).subspan(1, function.param_count), is_ordering);
}

bool holds_atomic_operation(const ir::Function& function) {
  bool holds = takes_ordering(function);
  ir::for_each_expr_in(function.body, [&](const ir::Expr& expr) { holds = holds || is_atomic_intrinsic(expr); });
  return holds;
}

void settle_branches(ir::Function& flat) {
  const SmallValues values(flat);
  ir::for_each_stmt(flat.body, [&](ir::Stmt& stmt) {
    if (stmt.kind != ir::StmtKind::If && stmt.kind != ir::StmtKind::Switch) return;
    ir::Expr& selector = stmt.operands[0];
    const std::optional<SmallValues::Range> range = values.of(selector);
    if (range && range->least == range->most) selector = ir::constant(selector.type, range->least);
  });
  decide_constants(flat);
}

class UseFinder {
 public:
  explicit UseFinder(ir::Function& flat) : flat_(flat), values_(flat) {
    for (ir::LocalId id = 1; id <= flat.param_count; ++id) points_to_.add_parameter(id, flat.locals[id].type);
    points_to_.learn_all(flat.body);
  }

  Uses run() && {
    ir::for_each_stmt(flat_.body, [&](ir::Stmt& stmt) {
      for (ir::Expr& operand : stmt.operands) {
        ir::for_each_expr(operand, [&](ir::Expr& expr) {
          if (is_atomic_intrinsic(expr)) add(expr, stmt.kind != ir::StmtKind::Evaluate || &expr != &operand);
        });
      }
    });
    return std::move(uses_);
  }

 private:
  void add(ir::Expr& operation, bool is_result_used) {
    if (operation.is(ir::Intrinsic::atomic_fence)) {
      uses_.has_fence = true;
      return;
    }
    std::set<Storage> targets;
    for (const Part& part : points_to_.parts_of(ir::deref(operation.operands[0]))) targets.insert(part.storage);
    Use use = {&operation, is_result_used, targets.size() != 1};
    locate(use);
    for (const Storage& target : targets) {
      if (target.is_host) uses_.of_param[target.local - 1].push_back(use);
    }
  }

  void locate(Use& use) const {
    const ir::Expr* const reference = values_.origin_of(use.operation->operands[0]);
    if (reference == nullptr || reference->op != ir::Op::Ref) return;
    const ir::Expr& place = reference->operand();
    if (place.op != ir::Op::Index || place.base().op != ir::Op::Deref) return;
    const ir::Expr* const slice = values_.origin_of(place.base().operand());
    if (slice == nullptr || slice->op != ir::Op::Local || !ir::is_parameter(flat_, slice->local_id())) return;
    use.slice = slice;
    use.elements = values_.of(place.index());
  }

  ir::Function& flat_;
  SmallValues values_;
  ir::CallEffects calls_;
  PointsTo points_to_{calls_};
  Uses uses_;
};

}  // namespace

std::optional<ir::Function> with_atomics_written_out(const ir::Kernel& kernel, Types& types) {
  if (!ir::fits_inlined(*kernel.function, kMostWrittenOut)) return std::nullopt;
  ir::Function flat = flatten(*kernel.function, find_holders(*kernel.function, holds_atomic_operation), types);
  settle_branches(flat);
  const ir::CallEffects calls;
  while (remove_dead_code(flat, calls)) tidy_branches(flat, types);
  tidy_up(flat, calls, types);
  return flat;
}

Uses find_uses(ir::Function& flat) {
  ir::for_each_expr_in(flat.body, [](ir::Expr& expr) {
    if (is_atomic_intrinsic(expr)) expr.operands.reserve(expr.operands.size() + 1);
  });
  return UseFinder(flat).run();
}

}  // namespace polyc::middle::combine
