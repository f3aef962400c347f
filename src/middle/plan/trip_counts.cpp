#include "middle/plan/trip_counts.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/plan/key.h"

namespace polyc::middle::plan {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// Higher counts share the last group.
constexpr std::uint32_t kDoublings = 12;
constexpr int kMantissaBits = 23;

bool assigns(const Stmt& stmt, const Expr& place) {
  return stmt.kind == StmtKind::Assign && ir::are_alike(stmt.target(), place);
}

int count_exits(const Stmt& loop) {
  std::set<ir::LabelId> inner;
  int exits = 0;
  ir::for_each_stmt(loop.body(), [&](const Stmt& stmt) {
    if (ir::info_of(stmt.kind).label == ir::LabelUse::Defines) inner.insert(stmt.label);
    const bool repeats = stmt.kind == StmtKind::Continue && stmt.label == loop.label;
    if (ir::is_jump(stmt) && !repeats && !inner.contains(stmt.label)) ++exits;
  });
  return exits;
}

/// `Add` or `Sub`, if that is how `loop` changes `counter`, and in one place only.
std::optional<Op> step_of(const Stmt& loop, const Expr& counter) {
  std::optional<Op> step;
  int changes = 0;
  ir::for_each_stmt(loop.body(), [&](const Stmt& stmt) {
    if (!assigns(stmt, counter)) return;
    ++changes;
    const Expr& value = stmt.value();
    if ((value.op == Op::Add || value.op == Op::Sub) && ir::are_alike(value.left(), counter)) step = value.op;
  });
  return changes == 1 ? step : std::nullopt;
}

std::optional<TripCount> count_of_while(const Stmt& loop) {
  const ir::Block& body = loop.body();
  const auto test = std::ranges::find_if(
      body, [](const Stmt& stmt) { return stmt.kind != StmtKind::Assign && stmt.kind != StmtKind::Check; });
  if (test == body.begin() || test == body.end() || test->kind != StmtKind::If) return std::nullopt;
  const auto leaves = [](const ir::Arm& arm) { return arm.body.size() == 1 && arm.body[0].kind == StmtKind::Break; };
  const Stmt& compare = *(test - 1);
  if (std::ranges::none_of(test->arms, leaves) || !assigns(compare, test->condition()) ||
      !ir::is_comparison(compare.value().op)) {
    return std::nullopt;
  }
  TripCount count = {{body.begin(), test - 1}, compare.value().left(), compare.value().right()};
  const auto step_behind = [&](const Expr& side) {
    const auto copy = std::ranges::find_if(count.head, [&](const Stmt& stmt) { return assigns(stmt, side); });
    return step_of(loop, copy == count.head.end() ? side : copy->value());
  };
  const std::optional<Op> of_left = step_behind(count.low);
  const std::optional<Op> of_right = step_behind(count.high);
  if (!of_left && !of_right) return std::nullopt;
  if (of_left == Op::Sub || of_right == Op::Add) std::swap(count.low, count.high);
  return count;
}

}  // namespace

std::optional<TripCount> trip_count_of(const Stmt& loop) {
  const bool is_for = loop.kind == StmtKind::For;
  if (count_exits(loop) != (is_for ? 0 : 1)) return std::nullopt;
  std::optional<TripCount> count = is_for ? TripCount{{}, loop.start(), loop.end()} : count_of_while(loop);
  return count && count->low.type->is_integer() ? count : std::nullopt;
}

Expr TripCount::rounds() const { return ir::make(Op::Sub, low.type, {high, low}); }

CountGroups::CountGroups(std::uint32_t most) {
  while (bits_ >= 0 && size() > most) --bits_;
}

std::uint32_t CountGroups::size() const { return bits_ < 0 ? 1 : kDoublings << bits_; }

Expr CountGroups::group_of(const TripCount& count, ir::Function& key, Types& types, ir::Block& out) const {
  const Type word = key.result_type();
  const Type counter = count.low.type;
  const auto named = [&](Expr value) { return add_temporary(key, std::move(value), key.span, out); };
  const auto apply = [&](Op op, const Expr& left, std::uint32_t right) {
    return named(ir::make(op, word, {left, ir::constant(word, right)}));
  };
  const Expr end = named(ir::intrinsic(ir::Intrinsic::max, counter, {count.low, count.high}));
  const Expr rounds = named(ir::make(Op::Cast, word, {named(ir::make(Op::Sub, counter, {end, count.low}))}));
  // A float's leading bits are a logarithm. From `least` on, each group holds a whole number.
  const std::uint32_t least = 1U << bits_;
  const auto shift = static_cast<std::uint32_t>(kMantissaBits - bits_);
  const Expr real = named(ir::make(Op::Cast, types.simple(TypeKind::F32), {apply(Op::Add, rounds, least)}));
  const Expr leading = apply(Op::Shr, named(ir::intrinsic(ir::Intrinsic::bit_cast, word, {real})), shift);
  const Expr group = apply(Op::Sub, leading, std::bit_cast<std::uint32_t>(static_cast<float>(least)) >> shift);
  return named(ir::intrinsic(ir::Intrinsic::min, word, {group, ir::constant(word, size() - 1)}));
}

}  // namespace polyc::middle::plan
