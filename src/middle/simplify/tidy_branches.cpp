#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/logic.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

using ir::Arm;
using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

constexpr std::size_t kMaxValuesInCondition = 3;

bool is_branch(const Stmt& stmt) { return stmt.kind == StmtKind::If || stmt.kind == StmtKind::Switch; }

bool is_only(const Block& block, StmtKind kind) { return block.size() == 1 && block[0].kind == kind; }

/// Whether some path through `block` ends with this jump.
bool may_end_with(const Block& block, StmtKind kind, ir::LabelId label) {
  if (block.empty()) return false;
  const Stmt& last = block.back();
  if (last.kind == kind && last.label == label) return true;
  return is_branch(last) &&
         std::ranges::any_of(last.arms, [&](const Arm& arm) { return may_end_with(arm.body, kind, label); });
}

class Tidier {
 public:
  Tidier(ir::Function& function, Types& types) : function_(function), boolean_(types.boolean()), breaks_(function) {}

  void tidy(Block& block) {
    Block out;
    for (Stmt& stmt : block) {
      if (!breaks_.falls_through(out)) {
        breaks_.forget(stmt);
        changed_ = true;
        continue;
      }
      for (Arm& arm : stmt.arms) tidy(arm.body);
      add(std::move(stmt), out);
    }
    block = std::move(out);
  }

  bool changed() const { return changed_; }

 private:
  void add(Stmt stmt, Block& out) {
    if (stmt.kind == StmtKind::Switch) tidy_switch(stmt);
    if (ir::is_loop(stmt)) drop_last_jumps(stmt.body(), StmtKind::Continue, stmt.label);
    if (stmt.kind == StmtKind::Block) {
      add_block(std::move(stmt), out);
    } else if (stmt.kind == StmtKind::Switch && stmt.arms.size() == 1 && ir::is_exhaustive(stmt) &&
               !ir::has_call(stmt.selector())) {
      splice(std::move(stmt.arms[0].body), out);
    } else if (stmt.kind == StmtKind::If) {
      add_if(std::move(stmt), out);
    } else {
      out.push_back(std::move(stmt));
    }
  }

  void splice(Block body, Block& out) {
    append(out, std::move(body));
    changed_ = true;
  }

  void add_block(Stmt block, Block& out) {
    if (breaks_.any_to(block.label)) drop_last_jumps(block.body(), StmtKind::Break, block.label);
    if (breaks_.any_to(block.label)) {
      out.push_back(std::move(block));
    } else {
      splice(std::move(block.body()), out);
    }
  }

  /// The end of `block` leads where the jump does.
  void drop_last_jumps(Block& block, StmtKind kind, ir::LabelId label) {
    if (kind == StmtKind::Break) nest_after_breaks(block, label);
    if (block.empty()) return;
    Stmt& last = block.back();
    if (last.kind == kind && last.label == label) {
      breaks_.forget(last);
      block.pop_back();
      changed_ = true;
    } else if (is_branch(last) || last.kind == StmtKind::Block) {
      for (Arm& arm : last.arms) drop_last_jumps(arm.body, kind, label);
      if (last.kind == StmtKind::If) orient(last);
    }
  }

  /// `if c { …; break } rest` becomes `if c { …; break } else { rest }`.
  void nest_after_breaks(Block& block, ir::LabelId label) {
    for (std::size_t next = block.size(); next-- > 1;) {
      Stmt& branch = block[next - 1];
      const auto leaves = [&](const Arm& arm) { return may_end_with(arm.body, StmtKind::Break, label); };
      if (!is_branch(branch) || std::ranges::none_of(branch.arms, leaves)) continue;
      Block* open_end = only_open_end(branch);
      if (open_end == nullptr) continue;
      const auto rest = block.begin() + static_cast<std::ptrdiff_t>(next);
      std::move(rest, block.end(), std::back_inserter(*open_end));
      block.erase(rest, block.end());
      changed_ = true;
    }
  }

  /// The arm through which every path that gets past `branch` goes.
  Block* only_open_end(Stmt& branch) const {
    const auto is_open = [&](const Arm& arm) { return breaks_.falls_through(arm.body); };
    const auto open_arms = std::ranges::count_if(branch.arms, is_open);
    if (!ir::is_exhaustive(branch)) return open_arms == 0 ? &branch.arms.emplace_back().body : nullptr;
    return open_arms == 1 ? &std::ranges::find_if(branch.arms, is_open)->body : nullptr;
  }

  void swap_arms(Stmt& branch) {
    branch.condition() = negated(std::move(branch.condition()));
    std::swap(branch.arms[0], branch.arms[1]);
    changed_ = true;
  }

  /// Puts the work in the first arm, and joins `if a { if b { … } }`.
  void orient(Stmt& branch) {
    const bool is_inverted = branch.condition().op == Op::Not && !is_only(branch.else_body(), StmtKind::If);
    if (!branch.else_body().empty() && (branch.then_body().empty() || is_inverted)) swap_arms(branch);
    Block& then = branch.then_body();
    if (!branch.else_body().empty() || !is_only(then, StmtKind::If) || !then[0].else_body().empty()) return;
    Stmt inner = std::move(then[0]);
    branch.condition() =
        ir::make(Op::And, boolean_, list_of(std::move(branch.condition()), std::move(inner.condition())));
    then = std::move(inner.then_body());
    changed_ = true;
  }

  void add_if(Stmt branch, Block& out) {
    for (const std::size_t i : {0U, 1U}) {
      if (is_only(branch.arms[i].body, StmtKind::Unreachable) && !ir::has_call(branch.condition())) {
        splice(std::move(branch.arms[1 - i].body), out);
        return;
      }
    }
    if (is_bare_exit(branch.else_body()) && !is_bare_exit(branch.then_body())) swap_arms(branch);
    Block rest;
    if (is_bare_exit(branch.then_body())) std::swap(rest, branch.else_body());
    orient(branch);
    out.push_back(std::move(branch));
    if (!rest.empty()) splice(std::move(rest), out);
  }

  /// An arm that reads best as a guard, with no `else`.
  static bool is_bare_exit(const Block& arm) {
    return is_only(arm, StmtKind::Break) || is_only(arm, StmtKind::Continue) || is_only(arm, StmtKind::Fault);
  }

  bool lists_every_variant(const Stmt& branch) const {
    if (!ir::takes_variant(function_) || !ir::is_local(branch.selector(), 1)) return false;
    std::size_t listed = 0;
    for (const Arm& arm : branch.arms) listed += arm.values.size();
    return listed == function_.variants.size();
  }

  void tidy_switch(Stmt& branch) {
    std::vector<Arm>& arms = branch.arms;
    const auto is_idle = [](const Arm& arm) { return arm.body.empty(); };
    if (arms.size() > 1 && ir::is_exhaustive(branch) && is_only(arms.back().body, StmtKind::Unreachable)) {
      if (std::ranges::any_of(arms, is_idle)) {
        arms.pop_back();
      } else if (arms.size() <= 3) {
        arms.pop_back();
        arms.back().values.clear();
      }
    }
    if (arms.size() == 2 && std::ranges::none_of(arms, is_idle) && lists_every_variant(branch)) {
      arms.back().values.clear();
    }
    if (!ir::is_exhaustive(branch) || arms.back().body.empty()) std::erase_if(arms, is_idle);
    if (arms.size() == (ir::is_exhaustive(branch) ? 2 : 1)) make_if(branch);
  }

  void make_if(Stmt& branch) {
    std::vector<Expr>& values = branch.arms[0].values;
    const Expr& selector = branch.selector();
    if (values.size() > (ir::has_call(selector) ? 1 : kMaxValuesInCondition)) return;
    const auto test = [&](Expr& value) { return ir::make(Op::Eq, boolean_, list_of(selector, std::move(value))); };
    Expr condition = test(values[0]);
    for (std::size_t i = 1; i < values.size(); ++i) {
      condition = ir::make(Op::Or, boolean_, list_of(std::move(condition), test(values[i])));
    }
    values.clear();
    branch.kind = StmtKind::If;
    branch.condition() = std::move(condition);
    branch.arms.resize(2);
    changed_ = true;
  }

  const ir::Function& function_;
  Type boolean_;
  ir::Breaks breaks_;
  bool changed_ = false;
};

}  // namespace

bool tidy_branches(ir::Function& function, Types& types) {
  Tidier tidier(function, types);
  tidier.tidy(function.body);
  return tidier.changed();
}

}  // namespace polyc::middle
