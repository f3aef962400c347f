#include "middle/combine/small_values.h"

#include <algorithm>

#include "base/ir/arithmetic.h"
#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/record.h"

namespace polyc::middle::combine {
namespace {

using ir::Op;

constexpr int kMostSteps = 12;
/// Stores in a local, and with that the time that a question can take.
constexpr std::size_t kMostStores = 2;
/// It means the same in every type of integer.
constexpr std::uint64_t kLargest = 127;

std::optional<SmallValues::Range> exactly(std::uint64_t value) {
  return value <= kLargest ? std::optional(SmallValues::Range{value, value}) : std::nullopt;
}

}  // namespace

SmallValues::SmallValues(const ir::Function& function)
    : function_(function), usage_(ir::count_usage(function)), stores_(function.locals.size()) {
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    if (ir::stores(stmt) && stmt.target().op == Op::Local) stores_[stmt.target().local_id()].push_back(&stmt);
  });
}

std::optional<SmallValues::Range> SmallValues::of(const ir::Expr& expr, int depth) const {
  const bool is_enum = expr.type->is(TypeKind::Record) && expr.type->record->is_enum();
  if (depth > kMostSteps || !(is_enum || expr.type->is_integer() || expr.type->is(TypeKind::Bool))) return std::nullopt;
  switch (expr.op) {
    case Op::Constant: return exactly(expr.bits());
    case Op::Aggregate: return exactly(expr.type->record->cases[expr.case_number()].tag);
    case Op::Local: return of_local(expr.local_id(), depth + 1);
    case Op::Cast:
    case Op::Tag: return of(expr.operand(), depth + 1);
    default: return ir::is_operator(expr.op) ? of_operator(expr, depth + 1) : std::nullopt;
  }
}

std::optional<SmallValues::Range> SmallValues::of_operator(const ir::Expr& expr, int depth) const {
  std::vector<std::uint64_t> values;
  for (const ir::Expr& operand : expr.operands) {
    const std::optional<Range> range = of(operand, depth);
    if (!range || range->least != range->most) return std::nullopt;
    values.push_back(range->least);
  }
  const Type type = expr.operands[0].type;
  if (values.size() == 1) return exactly(ir::apply_unary(expr.op, type, values[0]));
  const Op eager = expr.op == Op::And ? Op::BitAnd : expr.op == Op::Or ? Op::BitOr : expr.op;
  return exactly(ir::apply_binary(eager, type, values[0], values[1]));
}

std::optional<SmallValues::Range> SmallValues::of_local(ir::LocalId id, int depth) const {
  const std::vector<const ir::Stmt*>& stores = stores_[id];
  if (ir::is_parameter(function_, id) || usage_[id].is_aliased || usage_[id].writes != stores.size() ||
      stores.size() > kMostStores) {
    return std::nullopt;
  }
  std::optional<Range> all;
  for (const ir::Stmt* store : stores) {
    const std::optional<Range> range = of_store(*store, depth);
    if (!range) return std::nullopt;
    all = all ? Range{std::min(all->least, range->least), std::max(all->most, range->most)} : range;
  }
  return all;
}

std::optional<SmallValues::Range> SmallValues::of_store(const ir::Stmt& store, int depth) const {
  if (store.kind == ir::StmtKind::Assign) return of(store.value(), depth);
  const std::optional<Range> start = of(store.start(), depth);
  const std::optional<Range> end = of(store.end(), depth);
  if (!start || !end || end->most <= start->least) return std::nullopt;
  return Range{start->least, end->most - (store.is_inclusive ? 0 : 1)};
}

const ir::Expr* SmallValues::origin_of(const ir::Expr& expr) const {
  const ir::Expr* origin = &expr;
  for (int step = 0; step < kMostSteps && origin->op == Op::Local; ++step) {
    const ir::LocalId id = origin->local_id();
    if (usage_[id].is_aliased) return nullptr;
    if (ir::is_parameter(function_, id)) return usage_[id].writes == 0 ? origin : nullptr;
    if (usage_[id].writes != 1 || stores_[id].size() != 1 || stores_[id][0]->kind != ir::StmtKind::Assign) break;
    origin = &stores_[id][0]->value();
  }
  return origin;
}

}  // namespace polyc::middle::combine
