#include <algorithm>
#include <compare>
#include <utility>
#include <vector>

#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/model/value.h"
#include "middle/simplify/passes.h"
#include "middle/simplify/reduce.h"

namespace polyc::middle {
namespace {

using ir::CheckKind;
using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

bool is_constant(const Expr& expr) { return expr.op == Op::Constant; }

bool is_among(const Expr& constant, const std::vector<Expr>& values) {
  return std::ranges::any_of(values, [&](const Expr& value) {
    return constant.type->is(TypeKind::Variant) ? value.text == constant.text : value.bits() == constant.bits();
  });
}

/// For `usize`s.
bool is_at_most(const Expr& left, const Expr& right) {
  if (is_constant(left) && (left.bits() == 0 || (is_constant(right) && left.bits() <= right.bits()))) return true;
  return ir::are_alike(left, right);
}

bool is_below(const Expr& left, const Expr& right) {
  return is_constant(left) && is_constant(right) && left.bits() < right.bits();
}

bool divides_safely(const Expr& divisor) {
  return is_constant(divisor) && divisor.bits() != 0 &&
         !(divisor.type->is_signed() && extend(divisor.bits(), divisor.type) == -1);
}

bool is_empty_loop(const Stmt& stmt) {
  if (stmt.kind != StmtKind::For || !is_constant(stmt.start()) || !is_constant(stmt.end())) return false;
  const auto order = compare_constants(stmt.start(), stmt.end());
  return stmt.is_inclusive ? std::is_gt(order) : std::is_gteq(order);
}

class Decider {
 public:
  explicit Decider(const ir::Function& function) : loop_of_(function.locals.size()) {}

  void visit(ir::Block& block) {
    ir::Block out;
    for (Stmt& stmt : block) {
      visit_arms(stmt);
      const bool is_branch = stmt.kind == StmtKind::If || stmt.kind == StmtKind::Switch;
      if (is_branch && is_constant(stmt.operands[0])) {
        append(out, take_chosen_arm(stmt));
        changed_ = true;
      } else if (stmt.kind == StmtKind::Check ? always_holds(stmt) : is_empty_loop(stmt)) {
        changed_ = true;
      } else {
        out.push_back(std::move(stmt));
      }
    }
    block = std::move(out);
  }

  bool changed() const { return changed_; }

 private:
  void visit_arms(Stmt& stmt) {
    const bool counts = stmt.kind == StmtKind::For && stmt.counter().op == Op::Local;
    if (counts) loop_of_[stmt.counter().local_id()] = &stmt;
    for (ir::Arm& arm : stmt.arms) visit(arm.body);
    if (counts) loop_of_[stmt.counter().local_id()] = nullptr;
  }

  static ir::Block take_chosen_arm(Stmt& branch) {
    const Expr& selector = branch.operands[0];
    if (branch.kind == StmtKind::If) return std::move(branch.arms[selector.bits() != 0 ? 0 : 1].body);
    for (ir::Arm& arm : branch.arms) {
      if (arm.values.empty() || is_among(selector, arm.values)) return std::move(arm.body);
    }
    return {};
  }

  /// A loop's end keeps its value while the body runs.
  bool is_counter_below(const Expr& index, const Expr& length) const {
    const Stmt* loop = index.op == Op::Local ? loop_of_[index.local_id()] : nullptr;
    if (loop == nullptr) return false;
    return loop->is_inclusive ? is_below(loop->end(), length) : is_at_most(loop->end(), length);
  }

  bool always_holds(const Stmt& check) const {
    const std::vector<Expr>& operands = check.operands;
    if (std::ranges::any_of(operands, ir::has_call)) return false;
    switch (check.check) {
      case CheckKind::Index: return is_below(operands[0], operands[1]) || is_counter_below(operands[0], operands[1]);
      case CheckKind::Range: return is_at_most(operands[0], operands[1]) && is_at_most(operands[1], operands[2]);
      case CheckKind::Division:
      case CheckKind::Remainder: return divides_safely(operands[1]);
      case CheckKind::Shift: return is_constant(operands[1]) && operands[1].bits() < operands[0].type->bits();
      case CheckKind::Tag: return is_constant(operands[0]) && is_among(operands[0], check.arms[0].values);
      default: return false;
    }
  }

  std::vector<const Stmt*> loop_of_;  ///< For each local, the `For` around here that it counts.
  bool changed_ = false;
};

}  // namespace

bool decide_constants(ir::Function& function) {
  Decider decider(function);
  decider.visit(function.body);
  return decider.changed();
}

}  // namespace polyc::middle
