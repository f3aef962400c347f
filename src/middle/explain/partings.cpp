// Follows the variants through a merged function and its callees, as the threads of a warp would go.
#include "middle/explain/partings.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/ir/queries.h"
#include "middle/analysis/variant_sets.h"
#include "middle/explain/tally.h"
#include "middle/merge/frame.h"
#include "middle/merge/structure.h"

namespace polyc::explain {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;
using middle::VariantSet;

bool is_plain_value(const Expr& value) {
  return value.op == Op::Constant || value.op == Op::Zeroed || value.op == Op::Local;
}

bool only_picks_values(const ir::Block& block) {
  return std::ranges::all_of(block, [](const Stmt& stmt) {
    return stmt.kind == StmtKind::Assign && stmt.target().op == Op::Local && is_plain_value(stmt.value());
  });
}

/// Blocks and jumps have the spans of whatever they came from, and simplifying copies them into arms.
bool does_work(const Stmt& stmt) {
  return stmt.kind != StmtKind::Block && stmt.kind != StmtKind::Unreachable && !ir::is_jump(stmt);
}

Span covering(std::optional<Span> first, Span second) {
  return first ? Span{second.file, std::min(first->begin, second.begin), std::max(first->end, second.end)} : second;
}

const FnDef* function_around(const Def* def) {
  while (def != nullptr && def->kind == DefKind::Closure) def = def->parent;
  return def != nullptr ? def->as<FnDef>() : nullptr;
}

/// What is common to all the functions that one `poly fn` reaches. Sets of variants are by position in its list.
struct Traversal {
  const Sources& sources;
  const Variants& variants;
  std::map<std::uint32_t, Tally> tallies = {};  ///< By `Def::id`.
  /// Whether threads part in a callee, by what it is entered with.
  std::map<std::tuple<const ir::Function*, std::string, bool, bool>, bool> visited = {};
};

/// One visit of one function.
class Follower {
 public:
  /// `has_tag` if the function's first parameter is the variant of the `poly fn` being followed.
  Follower(Traversal& traversal, const ir::Function& function, bool has_tag, bool is_in_loop)
      : traversal_(traversal),
        function_(function),
        sets_(function),
        has_tag_(has_tag),
        loop_depth_(is_in_loop ? 1 : 0) {}

  /// Whether threads part in it.
  bool run(const VariantSet& present) {
    const FnDef* owner = function_around(function_.source.def);
    if (owner != nullptr && !owner->is_library && owner->syntax != nullptr) {
      // What all variants call alike is shared as a whole. Only a closure, within a listing's own text, has lines.
      const auto known = traversal_.tallies.find(owner->id);
      if (known != traversal_.tallies.end() && (has_tag_ || function_.source.def != owner)) tally_ = &known->second;
      if (known == traversal_.tallies.end() && has_tag_ && !owner->is_poly()) {
        tally_ = &traversal_.tallies.try_emplace(owner->id, *owner, traversal_.sources).first->second;
      }
      if (tally_ != nullptr && function_.source.def == owner) tally_->enter(present);
    }
    block(function_.body, present);
    return parts_;
  }

 private:
  /// From positions in this function's list of variants.
  VariantSet translated(const VariantSet& own) const {
    VariantSet set;
    for (std::size_t i = 0; i < function_.variants.size(); ++i) {
      const auto found = std::ranges::find(traversal_.variants, function_.variants[i]);
      if (own[i] && found != traversal_.variants.end()) set.set(found - traversal_.variants.begin());
    }
    return set;
  }

  void note_code(Span span, const VariantSet& present) {
    if (tally_ == nullptr || !tally_->holds(span)) return;
    tally_->add_code(span, present);
    guarded_ = covering(guarded_, span);
    ++noted_;
  }

  /// These give the variants that go on to the next statement.
  VariantSet block(const ir::Block& stmts, VariantSet present) {
    for (const Stmt& stmt : stmts) {
      if (present.any()) present = statement(stmt, present);
    }
    return present;
  }

  VariantSet statement(const Stmt& stmt, const VariantSet& present) {
    if (has_tag_ && middle::VariantSets::is_guard(stmt)) return guard(stmt, present);
    if (does_work(stmt)) note_code(stmt.span, present);
    for (const Expr& operand : stmt.operands) expression(operand, stmt.span, present);
    if (stmt.kind == StmtKind::Break) leaving_[stmt.label] |= present;
    if (middle::merge::is_exit(stmt)) return {};
    if (stmt.arms.empty() || stmt.kind == StmtKind::Print) return present;

    loop_depth_ += ir::is_loop(stmt) ? 1 : 0;
    VariantSet after;
    const std::vector<VariantSet> entering = entering_arms(stmt, present);
    for (std::size_t i = 0; i < stmt.arms.size(); ++i) after |= block(stmt.arms[i].body, entering[i]);
    loop_depth_ -= ir::is_loop(stmt) ? 1 : 0;

    if (stmt.kind == StmtKind::Loop) return leaving_[stmt.label];
    if (stmt.kind == StmtKind::Block) return after | leaving_[stmt.label];
    return stmt.kind == StmtKind::For || !stmt.arms.back().values.empty() ? present : after;
  }

  std::vector<VariantSet> entering_arms(const Stmt& stmt, const VariantSet& present) const {
    std::vector<VariantSet> entering = sets_.entering(stmt);
    for (VariantSet& set : entering) set = has_tag_ ? translated(set) & present : present;
    return entering;
  }

  VariantSet guard(const Stmt& stmt, const VariantSet& present) {
    const std::optional<Span> outer = std::exchange(guarded_, std::nullopt);
    const std::vector<VariantSet> entering = entering_arms(stmt, present);
    Branch branch = {.waiting = present, .only_picks_values = true};
    VariantSet after = present;
    for (std::size_t i = 0; i < stmt.arms.size(); ++i) {
      const ir::Block& body = stmt.arms[i].body;
      if (entering[i].none() || body.empty()) continue;
      const std::size_t noted_before = noted_;
      after = (after & ~entering[i]) | block(body, entering[i]);
      branch.waiting &= ~entering[i];
      if (middle::merge::is_unreachable(body)) continue;
      if (noted_ == noted_before) note_code(body[0].span, entering[i]);  // It only jumps.
      branch.groups.push_back(entering[i]);
      branch.only_picks_values &= only_picks_values(body);
    }
    note_branch(std::move(branch), stmt.span, outer);
    return after;
  }

  void note_branch(Branch branch, Span fallback, std::optional<Span> outer) {
    branch.span = guarded_.value_or(fallback);
    branch.is_in_loop = loop_depth_ != 0;
    guarded_ = guarded_ ? covering(outer, *guarded_) : outer;
    if (branch.groups.size() + (branch.waiting.any() ? 1 : 0) < 2) return;
    parts_ |= !branch.only_picks_values;
    if (tally_ != nullptr && tally_->holds(branch.span)) tally_->add_branch(std::move(branch));
  }

  void expression(const Expr& expr, Span stmt_span, const VariantSet& present) {
    const bool is_lazy = expr.op == Op::Select || expr.op == Op::And || expr.op == Op::Or;
    if (is_lazy && has_tag_ && choice(expr, stmt_span, present)) return;
    const bool tests_tag = has_tag_ && ir::is_comparison(expr.op) && is_tag(expr.left());
    // A variable or a constant keeps the span of its source when it is forwarded to another line.
    if (!expr.is_place() && !expr.operands.empty() && !tests_tag) note_code(expr.span, present);
    for (const Expr& operand : expr.operands) {
      if (expr.op == Op::Select && operand.op == Op::Constant) note_code(operand.span, present);
      expression(operand, stmt_span, present);
    }
    if (expr.op == Op::Call) call(expr, expr.span == Span{} ? stmt_span : expr.span, present);
  }

  /// A lazy operator whose first operand tells variants apart is a guard. False if it is not one.
  bool choice(const Expr& expr, Span stmt_span, const VariantSet& present) {
    Branch branch = {.waiting = present, .only_picks_values = true};
    for (std::size_t side = 1; side < expr.operands.size(); ++side) {
      branch.groups.push_back(translated(sets_.where(expr.operands[0], side == 1 && expr.op != Op::Or)) & present);
    }
    if (std::ranges::all_of(branch.groups, [&](const VariantSet& group) { return group == present; })) return false;

    expression(expr.operands[0], stmt_span, present);
    const std::optional<Span> outer = std::exchange(guarded_, std::nullopt);
    for (std::size_t side = 1; side < expr.operands.size(); ++side) {
      const Expr& value = expr.operands[side];
      const VariantSet& group = branch.groups[side - 1];
      if (group.none()) continue;
      if (value.op == Op::Constant) note_code(value.span, group);
      expression(value, stmt_span, group);
      branch.waiting &= ~group;
      branch.only_picks_values &= is_plain_value(value);
    }
    std::erase(branch.groups, VariantSet());
    note_branch(std::move(branch), stmt_span, outer);
    return true;
  }

  static bool is_tag(const Expr& expr) { return ir::is_local(expr, ir::kTagLocal); }

  void call(const Expr& expr, Span span, const VariantSet& present) {
    const ir::Function& callee = *expr.function;
    const bool passes_tag = has_tag_ && !expr.operands.empty() && is_tag(expr.operands[0]);
    const bool is_in_loop = loop_depth_ != 0;
    const auto [entry, is_new] = traversal_.visited.try_emplace({&callee, present.to_string(), passes_tag, is_in_loop});
    if (is_new) entry->second = Follower(traversal_, callee, passes_tag, is_in_loop).run(present);
    if (!entry->second) return;
    parts_ = true;
    if (tally_ != nullptr && tally_->holds(span)) tally_->add_parting_call(span, callee.name);
  }

  Traversal& traversal_;
  const ir::Function& function_;
  middle::VariantSets sets_;
  bool has_tag_;
  int loop_depth_;
  Tally* tally_ = nullptr;
  std::map<ir::LabelId, VariantSet> leaving_;
  std::optional<Span> guarded_;  ///< The code seen since the innermost guard began.
  std::size_t noted_ = 0;
  bool parts_ = false;
};

}  // namespace

Listing empty_listing(const FnDef& function, Variants variants) {
  return {.name = qualified_name(function),
          .name_span = function.span,
          .span = function.whole,
          .variants = std::move(variants)};
}

void read_partings(const ir::Function& merged, const Sources& sources, Divergence& divergence) {
  const FnDef& def = *merged.source.def->as<FnDef>();
  Traversal traversal = {sources, merged.variants};
  traversal.tallies.try_emplace(def.id, def, sources);
  Follower(traversal, merged, true, false).run(middle::VariantSets(merged).all());

  for (const auto& [id, tally] : traversal.tallies) {
    Listing& listing = id == def.id ? divergence : divergence.helpers.emplace_back(empty_listing(tally.function(), {}));
    tally.fill(listing, merged.variants);
  }
}

}  // namespace polyc::explain
