#include "middle/analysis/variant_sets.h"

#include <algorithm>

#include "base/ir/queries.h"
#include "base/ir/usage.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;

bool is_logical(const Expr& expr) { return expr.op == Op::Not || expr.op == Op::And || expr.op == Op::Or; }

bool compares_tag(const Expr& expr) {
  return (expr.op == Op::Eq || expr.op == Op::Ne) && ir::is_local(expr.operands[0], ir::kTagLocal) &&
         expr.operands[1].op == Op::Constant;
}

bool asks_only_the_tag(const Expr& condition) {
  return is_logical(condition) ? std::ranges::all_of(condition.operands, asks_only_the_tag) : compares_tag(condition);
}

bool switches_on_tag(const ir::Stmt& stmt) {
  return stmt.kind == ir::StmtKind::Switch && ir::is_local(stmt.operands[0], ir::kTagLocal);
}

}  // namespace

VariantSets::VariantSets(const ir::Function& function) {
  for (std::size_t i = 0; i < function.variants.size(); ++i) {
    positions_[function.variants[i]] = i;
    all_.set(i);
  }
}

VariantSet VariantSets::named(const Expr& variant) const {
  const auto position = positions_.find(variant.text);
  return position == positions_.end() ? VariantSet() : VariantSet().set(position->second);
}

VariantSet VariantSets::where(const Expr& condition, bool outcome) const {
  const std::vector<Expr>& sides = condition.operands;
  if (compares_tag(condition)) return (condition.op == Op::Eq) == outcome ? named(sides[1]) : all_ & ~named(sides[1]);
  if (!is_logical(condition)) return all_;
  if (condition.op == Op::Not) return where(sides[0], !outcome);
  const VariantSet left = where(sides[0], outcome);
  const VariantSet right = where(sides[1], outcome);
  return (condition.op == Op::And) == outcome ? left & right : left | right;
}

std::vector<VariantSet> VariantSets::entering(const ir::Stmt& stmt) const {
  if (stmt.kind == ir::StmtKind::If) return {where(stmt.operands[0], true), where(stmt.operands[0], false)};
  std::vector<VariantSet> sets;
  VariantSet rest = all_;
  for (const ir::Arm& arm : stmt.arms) {
    VariantSet& set = sets.emplace_back(rest);
    if (!switches_on_tag(stmt) || arm.values.empty()) continue;
    set.reset();
    for (const Expr& value : arm.values) set |= named(value);
    rest &= ~set;
  }
  return sets;
}

bool VariantSets::is_guard(const ir::Stmt& stmt) {
  return stmt.kind == ir::StmtKind::If ? asks_only_the_tag(stmt.operands[0]) : switches_on_tag(stmt);
}

}  // namespace polyc::middle
