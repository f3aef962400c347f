#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/ranges/steps.h"

namespace polyc::middle::ranges {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// The findings go by address, so each node is looked up before it or anything around it moves.
class Pruner {
 public:
  Pruner(const Findings& findings, bool decides_branches) : findings_(findings), decides_branches_(decides_branches) {}

  bool prune(ir::Block& body) {
    rewrite_stmts(body, [&](Stmt& stmt, ir::Block& out) { add(stmt, out); });
    return changed_;
  }

 private:
  void add(Stmt& stmt, ir::Block& out) {
    for (Expr& operand : stmt.operands) decide(operand, stmt.kind == StmtKind::If);
    const bool is_pure = std::ranges::none_of(stmt.operands, ir::has_call);
    if (const auto holds = findings_.check_holds.find(&stmt); is_pure && holds != findings_.check_holds.end()) {
      changed_ |= holds->second;
      if (holds->second) return;
    }
    const std::size_t arm = is_pure ? only_arm(stmt) : Findings::kSeveral;
    if (arm == Findings::kSeveral) return out.push_back(std::move(stmt));
    if (arm < stmt.arms.size()) append(out, std::move(stmt.arms[arm].body));
    changed_ = true;
  }

  std::size_t only_arm(const Stmt& stmt) const {
    if (stmt.kind == StmtKind::If && stmt.condition().op == Op::Constant) return stmt.condition().bits() != 0 ? 0 : 1;
    const auto taken = findings_.arm_taken.find(&stmt);
    return decides_branches_ && taken != findings_.arm_taken.end() ? taken->second : Findings::kSeveral;
  }

  /// A variable that is only passed on keeps its name, whatever is known of it.
  void decide(Expr& expr, bool is_tested) {
    const auto truth = findings_.truth.find(&expr);
    const bool is_known = decides_branches_ && truth != findings_.truth.end() && truth->second != Findings::kSeveral;
    if (is_known && expr.op != Op::Constant && (is_tested || !expr.is_place()) && !ir::has_call(expr)) {
      return become(expr, ir::constant(expr.type, truth->second));
    }
    const bool is_logic = expr.op == Op::And || expr.op == Op::Or;
    for (Expr& operand : expr.operands) {
      decide(operand, is_logic || (expr.op == Op::Select && &operand == expr.operands.data()));
    }
    if (is_logic) return fold_logic(expr);
    if (expr.operands.empty() || expr.operands[0].op != Op::Constant) return;
    if (expr.op == Op::Select) {
      become(expr, std::move(expr.operands[expr.operands[0].bits() != 0 ? 1 : 2]));
    } else if (expr.is(ir::Intrinsic::whole_warp)) {
      become(expr, std::move(expr.operands[0]));
    }
  }

  void fold_logic(Expr& expr) {
    const std::uint64_t neutral = expr.op == Op::And ? 1 : 0;
    Expr& left = expr.left();
    Expr& right = expr.right();
    if (left.op == Op::Constant) {
      become(expr, std::move(left.bits() == neutral ? right : left));
    } else if (right.op == Op::Constant && right.bits() == neutral) {
      become(expr, std::move(left));
    }
  }

  void become(Expr& expr, Expr plainer) {
    expr = std::move(plainer);
    changed_ = true;
  }

  const Findings& findings_;
  bool decides_branches_;
  bool changed_ = false;
};

}  // namespace

void apply_findings(ir::Module& module, const Findings& findings, FunctionSet& changed) {
  // A test's assertions are there to be run on the device, even those that could be settled here.
  FunctionSet tests;
  for (const ir::Test& test : module.tests) tests.insert(test.function);
  for (const auto& function : module.functions) {
    if (Pruner(findings, !tests.contains(function.get())).prune(function->body)) changed.insert(function.get());
  }
}

}  // namespace polyc::middle::ranges
