#include "middle/plan/noise.h"

#include <algorithm>
#include <cstddef>

#include "base/ir/build.h"
#include "base/ir/queries.h"

namespace polyc::middle::plan {
namespace {

using ir::Expr;
using ir::Op;

/// A remainder by more than this, or by a variable, is more likely a coordinate than a way to deal out work.
constexpr std::uint64_t kMostDealt = 64;

bool mixes_bits(const Expr& expr) {
  if (expr.op == Op::Call) {
    bool mixes = false;
    ir::for_each_expr_in(expr.function->body, [&](const Expr& inner) { mixes = mixes || mixes_bits(inner); });
    return mixes;
  }
  if (!expr.type->is_integer()) return false;
  if (expr.op != Op::Rem && expr.op != Op::BitAnd) return expr.op == Op::BitXor;
  return expr.right().op == Op::Constant && expr.right().bits() <= kMostDealt;
}

}  // namespace

Noise::Noise(const ir::Kernel& kernel, const PointsTo& points_to) : points_to_(points_to) {
  for (std::size_t i = 0; i < kernel.params.size(); ++i) {
    const ParamKind kind = kernel.params[i].kind;
    if (!properties_of(kind).differs_by_cell()) continue;
    levels_[{static_cast<ir::LocalId>(i + 1), true}] = kind == ParamKind::Space ? Level::Smooth : Level::Noisy;
  }
}

void Noise::follow(const ir::Stmt& stmt) {
  const Expr& value = stmt.value();
  if (stmt.target().op == Op::Local && is_length(value)) lengths_.insert(stmt.target().local_id());
  const bool tests_bounds = ir::is_comparison(value.op) && value.left().op != Op::Constant &&
                            value.right().op != Op::Constant && is_length(value.left()) != is_length(value.right());
  raise(stmt.target(), tests_bounds ? Level::Smooth : of(value));
  for (const Part& part : points_to_.parts_of(stmt.target())) sources_[part.storage].merge(sources_of(value));
}

void Noise::follow_branch(const ir::Stmt& branch) {
  const Level level = of(branch.operands[0]);
  for (const ir::Arm& arm : branch.arms) {
    for (const ir::Stmt& stmt : arm.body) {
      if (stmt.kind == ir::StmtKind::Assign) raise(stmt.target(), level);
    }
  }
}

// A value that varies for no reason that is known here was set under a branch.
bool Noise::is_coherent(const Expr& value) const { return of(value) == Level::Smooth; }

Parts Noise::sources_of(const Expr& value) const {
  Parts sources;
  ir::for_each_expr(value, [&](const Expr& expr) {
    for (const Part& part : points_to_.parts_of(expr)) {
      if (part.storage.is_host) sources.insert(part);
      const auto found = sources_.find(part.storage);
      if (found != sources_.end()) sources.insert(found->second.begin(), found->second.end());
    }
  });
  return sources;
}

Noise::Level Noise::of(const Expr& value) const {
  if (value.op == Op::Ref || value.op == Op::Length) return of_address(value.operand());
  Level level = Level::Same;
  if (!value.is_place()) {
    for (const Expr& operand : value.operands) level = std::max(level, of(operand));
    return level == Level::Smooth && mixes_bits(value) ? Level::Noisy : level;
  }
  for (const Part& part : points_to_.parts_of(value)) {
    if (const auto found = levels_.find(part.storage); found != levels_.end()) level = std::max(level, found->second);
  }
  return std::max(level, of_address(value));
}

Noise::Level Noise::of_address(const Expr& place) const {
  if (place.op == Op::Deref) return of(place.operand());
  if (!ir::is_part(place.op)) return Level::Same;
  Level level = of_address(place.base());
  for (std::size_t i = 1; i < place.operands.size(); ++i) level = std::max(level, of(place.operands[i]));
  // Neighbouring elements may hold anything.
  return level != Level::Same && (place.op == Op::Index || place.op == Op::Element) ? Level::Noisy : level;
}

bool Noise::is_length(const Expr& value) const {
  if (value.op == Op::Cast) return is_length(value.operand());
  return value.op == Op::Local ? lengths_.contains(value.local_id())
                               : value.op == Op::Length && of(value) == Level::Same;
}

void Noise::raise(const Expr& place, Level level) {
  if (level == Level::Same) return;
  for (const Part& part : points_to_.parts_of(place)) levels_[part.storage] = std::max(levels_[part.storage], level);
}

}  // namespace polyc::middle::plan
