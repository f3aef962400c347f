// A value moves down to its use only if it may follow every statement between the two. Those that have moved into the
// same use still count, so whichever order C++ picks for the operands of one tree, the results are the same.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/logic.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/costs.h"
#include "middle/simplify/passes.h"
#include "middle/simplify/reduce.h"

namespace polyc::middle {
namespace {

using ir::Effect;
using ir::Effects;
using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

using Time = std::uint32_t;

/// A larger value keeps its name, which bounds the depth of trees for readers and for C++ compilers.
constexpr std::size_t kMaxFoldedNodes = 48;
/// A value of this many instructions stays in an arm, since a kernel can be cut only between statements.
constexpr double kLeastArmCost = 32;
constexpr std::size_t kMaxChoiceNodes = 24;

/// When each kind of effect last happened.
class Clock {
 public:
  explicit Clock(std::size_t locals) : local_writes_(locals) {}

  Time now() const { return now_; }

  void record(const Stmt& stmt, const Effects& effects) {
    ++now_;
    for (std::size_t i = 0; i < Effects::kCount; ++i) {
      if (effects.has(static_cast<Effect>(i))) last_[i] = now_;
    }
    if (!ir::stores(stmt)) return;
    if (const auto owner = ir::owner_of(stmt.target())) local_writes_[*owner] = now_;
  }

  Effects since(Time time) const {
    Effects effects;
    for (std::size_t i = 0; i < Effects::kCount; ++i) effects.add(static_cast<Effect>(i), last_[i] > time);
    return effects;
  }

  bool is_written_since(ir::LocalId id, Time time) const { return local_writes_[id] > time; }

 private:
  Time now_ = 0;
  std::array<Time, Effects::kCount> last_ = {};
  std::vector<Time> local_writes_;
};

std::optional<bool> bool_literal(const Expr& expr) {
  if (expr.op != Op::Constant || !expr.type->is(TypeKind::Bool)) return std::nullopt;
  return expr.bits() != 0;
}

Expr choice(Expr condition, Expr then, Expr otherwise) {
  const Type type = then.type;
  const auto join = [&](Op op, bool negates, Expr& rest) {
    return ir::make(op, type, list_of(negates ? negated(std::move(condition)) : std::move(condition), std::move(rest)));
  };
  const auto first = bool_literal(then);
  const auto second = bool_literal(otherwise);
  if (first && second && *first != *second) return *first ? std::move(condition) : negated(std::move(condition));
  if (second) return join(*second ? Op::Or : Op::And, *second, then);
  if (first) return join(*first ? Op::Or : Op::And, !*first, otherwise);
  return ir::make(Op::Select, type, list_of(std::move(condition), std::move(then), std::move(otherwise)));
}

/// Whether `branch` only picks one of two small values for a local.
bool is_choice(const Stmt& branch, Costs& costs) {
  const auto assigns = [](const ir::Arm& arm) { return arm.body.size() == 1 && arm.body[0].kind == StmtKind::Assign; };
  if (branch.kind != StmtKind::If || !std::ranges::all_of(branch.arms, assigns)) return false;
  const std::vector<Expr>& then = branch.then_body()[0].operands;
  const std::vector<Expr>& otherwise = branch.else_body()[0].operands;
  if (then[0].op != Op::Local || !ir::are_alike(then[0], otherwise[0]) || then[1].op == Op::Select) return false;
  const bool is_logic = bool_literal(then[1]) || bool_literal(otherwise[1]);
  const std::size_t nodes = ir::node_count(branch.condition()) + ir::node_count(then[1]) + ir::node_count(otherwise[1]);
  if (is_logic) return nodes <= kMaxFoldedNodes;
  return nodes <= kMaxChoiceNodes && std::max(costs.of(then[1]).alike, costs.of(otherwise[1]).alike) < kLeastArmCost;
}

/// The arm of `branch` that gives a `bool` temporary a literal, if the other arm takes several steps to give it a
/// value.
std::optional<std::size_t> short_circuit_arm(const Stmt& branch, const ir::Function& function) {
  if (branch.kind != StmtKind::If) return std::nullopt;
  const std::size_t side = branch.then_body().size() == 1 ? 0 : 1;
  const ir::Block& brief = branch.arms[side].body;
  const ir::Block& lengthy = branch.arms[1 - side].body;
  if (brief.size() != 1 || lengthy.size() < 2 || brief[0].kind != StmtKind::Assign) return std::nullopt;
  const Expr& result = brief[0].target();
  if (result.op != Op::Local || !function.locals[result.local_id()].name.empty() || !bool_literal(brief[0].value()) ||
      lengthy.back().kind != StmtKind::Assign || !ir::are_alike(lengthy.back().target(), result)) {
    return std::nullopt;
  }
  std::size_t mentions = 0;
  ir::for_each_expr_in(lengthy, [&](const Expr& expr) { mentions += ir::are_alike(expr, result) ? 1 : 0; });
  bool may_leave = false;
  ir::for_each_stmt(lengthy, [&](const Stmt& stmt) { may_leave |= ir::is_jump(stmt); });
  return mentions == 1 && !may_leave ? std::optional(side) : std::nullopt;
}

/// `a && b`, where `b` needs statements, is `t = a; if t { …; t = b }`.
void add_short_circuit(Stmt branch, std::size_t side, ir::Block& out) {
  Stmt first = std::move(branch.arms[side].body[0]);
  const bool settled = first.value().bits() != 0;
  first.value() = settled == (side == 0) ? std::move(branch.condition()) : negated(std::move(branch.condition()));
  branch.condition() = settled ? negated(first.target()) : first.target();
  branch.arms[side].body.clear();
  if (side == 0) std::swap(branch.arms[0], branch.arms[1]);
  out.push_back(std::move(first));
  out.push_back(std::move(branch));
}

class Folder {
 public:
  Folder(const ir::Function& function, const ir::CallEffects& calls)
      : analysis_(function, calls), clock_(function.locals.size()), pending_(function.locals.size()) {}

  void fold(ir::Block& block) {
    std::vector<ir::LocalId> defined;
    for (Stmt& stmt : block) {
      fold_operands(stmt, block);
      clock_.record(stmt, analysis_.of_stmt(stmt));
      for (ir::Arm& arm : stmt.arms) fold(arm.body);
      if (is_choice(stmt, costs_)) make_choice(stmt);
      if (!analysis_.defines_temporary(stmt)) continue;
      const ir::LocalId id = stmt.target().local_id();
      if (analysis_.usage(id).reads != 1 || ir::node_count(stmt.value()) > kMaxFoldedNodes) continue;
      pending_[id] = {&stmt, &block, clock_.now()};
      defined.push_back(id);
    }
    for (const ir::LocalId id : defined) pending_[id] = {};
    std::erase_if(block, [](const Stmt& stmt) { return stmt.kind == StmtKind::Assign && stmt.operands.empty(); });
  }

  bool changed() const { return changed_; }

 private:
  struct Pending {
    Stmt* definition = nullptr;
    const ir::Block* block = nullptr;
    Time time = 0;
  };

  struct Site {
    const ir::Block* block = nullptr;
    Effects beside;  ///< Of all that the statement evaluates before its last step.
    bool needs_place = false;
    bool is_lazy = false;
  };

  void fold_operands(Stmt& stmt, const ir::Block& block) {
    Site site = {.block = &block};
    const bool has_one_value = stmt.operands.size() == (stmt.kind == StmtKind::Assign ? 2 : 1);
    for (const Expr& operand : stmt.operands) {
      const bool is_written = ir::stores(stmt) && &operand == stmt.operands.data();
      site.beside |= is_written || has_one_value ? analysis_.of_operands(operand) : analysis_.of_value(operand);
      // C++ finds the place of an assignment only after the value.
      if (is_written) site.beside.remove(Effect::NeedsCheck);
    }
    // A `For` looks at its end on every round.
    const std::size_t count = stmt.kind == StmtKind::For ? 2 : stmt.operands.size();
    for (std::size_t i = 0; i < count; ++i) {
      site.needs_place = i == 0 && ir::stores(stmt);
      fold_into(stmt.operands[i], site);
    }
  }

  void fold_into(Expr& expr, const Site& site) {
    if (expr.op == Op::Local) {
      take_value(expr, site);
      return;
    }
    const bool is_lazy = expr.op == Op::Select || expr.op == Op::And || expr.op == Op::Or;
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      fold_into(expr.operands[i],
                {site.block, site.beside, i == 0 && ir::takes_place(expr), site.is_lazy || (is_lazy && i != 0)});
    }
    changed_ |= reduce(expr);
  }

  void take_value(Expr& use, const Site& site) {
    Pending& pending = pending_[use.local_id()];
    if (pending.block != site.block) return;
    Expr& value = pending.definition->value();
    if (site.needs_place && !value.is_place()) return;

    ir::EffectAnalysis::Inputs inputs;
    const Effects effects = analysis_.of_value(value, &inputs);
    Effects passed = clock_.since(pending.time);
    passed |= site.beside;
    if (!effects.may_follow(passed) || (site.is_lazy && !effects.is_removable())) return;
    if (std::ranges::any_of(inputs, [&](ir::LocalId id) { return clock_.is_written_since(id, pending.time); })) return;

    use = std::move(value);
    pending.definition->operands.clear();
    pending = {};
    changed_ = true;
  }

  void make_choice(Stmt& branch) {
    std::vector<Expr>& then = branch.then_body()[0].operands;
    std::vector<Expr>& otherwise = branch.else_body()[0].operands;
    --analysis_.usage(then[0].local_id()).writes;
    Expr value = choice(std::move(branch.condition()), std::move(then[1]), std::move(otherwise[1]));
    branch = stmt_like(branch, StmtKind::Assign, list_of(std::move(then[0]), std::move(value)));
    changed_ = true;
  }

  Costs costs_;
  ir::EffectAnalysis analysis_;
  Clock clock_;
  std::vector<Pending> pending_;  ///< By local.
  bool changed_ = false;
};

}  // namespace

bool fold_expressions(ir::Function& function, const ir::CallEffects& calls) {
  Folder folder(function, calls);
  folder.fold(function.body);
  if (folder.changed()) return true;

  // Only now is it known which arms won't fold to one statement.
  bool changed = false;
  rewrite_stmts(function.body, [&](Stmt& stmt, ir::Block& out) {
    if (const auto side = short_circuit_arm(stmt, function)) {
      add_short_circuit(std::move(stmt), *side, out);
      changed = true;
    } else {
      out.push_back(std::move(stmt));
    }
  });
  return changed;
}

}  // namespace polyc::middle
