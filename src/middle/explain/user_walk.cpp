#include "middle/explain/user_walk.h"

#include <set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"

namespace polyc::explain {
namespace {

class UserWalk {
 public:
  explicit UserWalk(const UserVisitor& visit) : visit_(visit) {}

  void enter(const ir::Function& function, Whereabouts caller) {
    if (ir::is_only_for_cpu(function)) return;
    if (caller.selector == Span{} && ir::takes_variant(function)) caller.selector = caller.span;
    if (!function.source.def->is_library) caller.span = {};
    if (visited_.emplace(&function, caller).second) walk(function.body, caller);
  }

 private:
  void walk(const ir::Block& block, const Whereabouts& outer) {
    const auto at = [&](Span span) {
      return Whereabouts{outer.span != Span{} ? outer.span : span, outer.is_in_loop, outer.selector};
    };
    for (const ir::Stmt& stmt : block) {
      if (stmt.is_fallback) continue;
      visit_(stmt, at(stmt.span));
      for (const ir::Expr& operand : stmt.operands) {
        ir::for_each_expr(operand, [&](const ir::Expr& expr) {
          if (expr.op == ir::Op::Call) enter(*expr.function, at(expr.span != Span{} ? expr.span : stmt.span));
        });
      }
      if (stmt.kind == ir::StmtKind::Fault) continue;
      const Whereabouts inside = {outer.span, outer.is_in_loop || ir::is_loop(stmt), outer.selector};
      for (const ir::Arm& arm : stmt.arms) walk(arm.body, inside);
    }
  }

  const UserVisitor& visit_;
  std::set<std::pair<const ir::Function*, Whereabouts>> visited_;
};

}  // namespace

void walk_as_written(const ir::Function& function, const UserVisitor& visit) { UserWalk(visit).enter(function, {}); }

}  // namespace polyc::explain
