// A tag that is found equal to a valid one is valid. So where a branch does nothing but compare a tag that was just
// checked, only the arm that an invalid tag would take needs the check. In a search, that is the rare one.
#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/ranges/steps.h"

namespace polyc::middle::ranges {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// Whether all that `function` does is to compare the tags behind its two parameters, as a derived `eq` may.
bool compares_tags(const ir::Function& function) {
  if (function.param_count != 2 || function.body.size() != 1 || function.body[0].kind != StmtKind::Return ||
      function.body[0].operands.empty()) {
    return false;
  }
  const Expr& result = function.body[0].operands[0];
  const auto is_tag_behind = [&](ir::LocalId id) {
    const Expr& side = result.operands[id - 1];
    return side.op == Op::Tag && side.operand().op == Op::Deref && ir::is_local(side.operand().operand(), id);
  };
  return result.op == Op::Eq && is_tag_behind(1) && is_tag_behind(2);
}

/// Any other call might change the tag, or the index that leads to it, before the sunk check reads them.
bool calls_only_comparisons(const Expr& expr) {
  const bool is_harmless = expr.op == Op::Call ? compares_tags(*expr.function) : !ir::has_hidden_effects(expr);
  return is_harmless && std::ranges::all_of(expr.operands, calls_only_comparisons);
}

class TagCheckSinker {
 public:
  explicit TagCheckSinker(const ir::Function& function)
      : function_(function), usage_(ir::count_usage(function)), values_(usage_.size()) {
    ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
      if (stmt.kind != StmtKind::Assign || stmt.target().op != Op::Local) return;
      const Type type = stmt.target().type;
      if (type->is(TypeKind::Record) && type->record->is_enum())
        values_[stmt.target().local_id()].push_back(stmt.value());
    });
  }

  void visit(ir::Block& block, bool is_in_loop) {
    for (Stmt& stmt : std::exchange(block, {})) {
      for (ir::Arm& arm : stmt.arms) visit(arm.body, is_in_loop || ir::is_loop(stmt));
      const bool follows_check = !block.empty() && block.back().kind == StmtKind::Check &&
                                 block.back().check == ir::CheckKind::Tag && block.back().operands[0].op == Op::Tag &&
                                 !ir::has_call(block.back().operands[0]);
      if (is_in_loop && follows_check && stmt.kind == StmtKind::If && calls_only_comparisons(stmt.condition())) {
        if (const auto outcome = outcome_if_invalid(stmt.condition(), block.back())) {
          ir::Block& arm = stmt.arms[*outcome ? 0 : 1].body;
          arm.insert(arm.begin(), std::move(block.back()));
          block.pop_back();
        }
      }
      block.push_back(std::move(stmt));
    }
  }

 private:
  std::optional<bool> outcome_if_invalid(const Expr& condition, const Stmt& check) const {
    const std::vector<Expr>& sides = condition.operands;
    const Expr& checked = check.operands[0];
    switch (condition.op) {
      case Op::Not:
      case Op::And:
      case Op::Or: {
        const auto first = outcome_if_invalid(sides[0], check);
        if (!first) return std::nullopt;
        if (condition.op == Op::Not) return !*first;
        return *first == (condition.op == Op::Or) ? first : outcome_if_invalid(sides[1], check);
      }
      case Op::Eq:
      case Op::Ne:
        if (!ir::are_alike(sides[0], checked) || !is_valid(sides[1], check)) return std::nullopt;
        return condition.op == Op::Ne;
      case Op::Call:
        if (!compares_tags(*condition.function) || sides[0].op != Op::Ref || sides[1].op != Op::Ref)
          return std::nullopt;
        if (!ir::are_alike(sides[0].operands[0], checked.operands[0])) return std::nullopt;
        return is_valid(sides[1].operands[0], check) ? std::optional(false) : std::nullopt;
      default: return std::nullopt;
    }
  }

  static bool passes(std::uint64_t tag, const Stmt& check) {
    return std::ranges::count(check.arms[0].values, tag, &Expr::bits) != 0;
  }

  static bool is_made_valid(const Expr& value, const Stmt& check) {
    if (value.op == Op::Select) return is_made_valid(value.if_true(), check) && is_made_valid(value.if_false(), check);
    return value.op == Op::Aggregate && passes(value.type->record->cases[value.case_number()].tag, check);
  }

  /// For a tag or an enum: whether it is sure to pass `check`.
  bool is_valid(const Expr& expr, const Stmt& check) const {
    if (expr.op == Op::Constant) return passes(expr.bits(), check);
    if (expr.op == Op::Tag) return is_valid(expr.operand(), check);
    if (expr.op != Op::Local || ir::is_parameter(function_, expr.local_id())) return false;
    const ir::LocalUsage& usage = usage_[expr.local_id()];
    const std::vector<Expr>& values = values_[expr.local_id()];
    return !usage.is_aliased && !values.empty() && usage.writes == values.size() &&
           std::ranges::all_of(values, [&](const Expr& value) { return is_made_valid(value, check); });
  }

  const ir::Function& function_;
  std::vector<ir::LocalUsage> usage_;
  std::vector<std::vector<Expr>> values_;  ///< By local, for enums: all that it is assigned.
};

}  // namespace

void sink_tag_checks(ir::Function& function) { TagCheckSinker(function).visit(function.body, false); }

}  // namespace polyc::middle::ranges
