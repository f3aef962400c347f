#include <cstdint>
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
using ir::is_unit_like;
using ir::Op;
using ir::StmtKind;

using Functions = std::unordered_set<const ir::Function*>;

class Eraser {
 public:
  Eraser(const Functions& kernels, Types& types) : kernels_(kernels), types_(types) {}

  void erase(ir::Stmt& stmt, ir::Block& out) const {
    if (stmt.kind == StmtKind::Assign && is_unit_like(stmt.target().type)) {
      if (!ir::has_call(stmt.value())) return;
      stmt = stmt_like(stmt, StmtKind::Evaluate, list_of(std::move(stmt.value())));
    }
    if (stmt.kind == StmtKind::Evaluate) {
      erase_operands(stmt.value());
    } else {
      for (Expr& operand : stmt.operands) erase_value(operand);
    }
    out.push_back(std::move(stmt));
  }

 private:
  void erase_value(Expr& expr) const {
    if (is_unit_like(expr.type)) {
      expr = ir::make(Op::Zeroed, expr.type);
    } else {
      erase_operands(expr);
    }
  }

  /// A unit-like place is still the base of an empty slice, or of an access that its check never lets through.
  void erase_place(Expr& place) const {
    if (is_unit_like(place.type)) {
      place = ir::deref(ir::make(Op::Zeroed, types_.ref(place.type, true)));
    } else {
      erase_operands(place);
    }
  }

  void erase_operands(Expr& expr) const {
    if (expr.op == Op::Call && !kernels_.contains(expr.function)) {
      std::erase_if(expr.operands, [](const Expr& argument) { return is_unit_like(argument.type); });
    }
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      if (i == 0 && ir::takes_place(expr)) {
        erase_place(expr.operands[i]);
      } else {
        erase_value(expr.operands[i]);
      }
    }
  }

  const Functions& kernels_;
  Types& types_;
};

/// Nothing mentions them any more. They become unused locals.
void remove_unit_like_parameters(ir::Function& function) {
  std::vector<ir::LocalId> order = {0};
  std::vector<ir::LocalId> unit_like;
  for (ir::LocalId id = 1; id <= function.param_count; ++id)
    (is_unit_like(function.locals[id].type) ? unit_like : order).push_back(id);
  if (unit_like.empty()) return;
  function.param_count -= static_cast<std::uint32_t>(unit_like.size());
  order.insert(order.end(), unit_like.begin(), unit_like.end());

  const std::vector<ir::Local> before = function.locals;
  std::vector<ir::LocalId> new_ids(order.size());
  for (ir::LocalId id = 0; id < order.size(); ++id) {
    function.locals[id] = before[order[id]];
    new_ids[order[id]] = id;
  }
  ir::for_each_expr_in(function.body, [&](Expr& expr) {
    if (expr.op == Op::Local && expr.local_id() < new_ids.size()) expr.set_local_id(new_ids[expr.local_id()]);
  });
}

}  // namespace

void erase_unit_like_values(ir::Module& module, Types& types) {
  Functions kernels;
  for (const ir::Kernel* kernel : module.kernels_and_twins()) kernels.insert({kernel->function, kernel->key});
  for (const ir::Export& exported : module.exports) kernels.insert(exported.function);
  const Eraser eraser(kernels, types);
  for (const auto& function : module.functions) {
    rewrite_stmts(function->body, [&](ir::Stmt& stmt, ir::Block& out) { eraser.erase(stmt, out); });
    if (!kernels.contains(function.get())) remove_unit_like_parameters(*function);
  }
}

}  // namespace polyc::middle
