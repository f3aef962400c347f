#include "base/ir/queries.h"

#include <algorithm>
#include <unordered_set>

#include "base/model/record.h"

namespace polyc::ir {
namespace {

struct PartSearch {
  /// The cases of an enum overlap, so a small one can have exponentially many paths. Few are worth a table.
  static constexpr int kRecordsBeforeMemo = 32;

  bool (*test)(Type);
  int records = 0;
  std::unordered_set<Type> seen = {};

  bool finds_in(Type type) {
    if (test(type)) return true;
    if (type->is_sequence()) return finds_in(type->element());
    if (!type->is(TypeKind::Record) || type->record->size == 0) return false;
    if (++records > kRecordsBeforeMemo && !seen.insert(type).second) return false;
    return std::ranges::any_of(type->record->cases, [&](const RecordCase& one) {
      return std::ranges::any_of(one.fields, [&](const RecordField& field) { return finds_in(field.type); });
    });
  }
};

/// Whether `type`, or a part that it stores in itself, passes `test`.
bool has_part(Type type, bool (*test)(Type)) { return PartSearch{test}.finds_in(type); }

}  // namespace

const Expr& root_of(const Expr& place) {
  const Expr* part = &place;
  while (is_part(part->op)) part = &part->base();
  return *part;
}

std::optional<LocalId> owner_of(const Expr& place) {
  const Expr& root = root_of(place);
  if (root.op != Op::Local) return std::nullopt;
  return root.local_id();
}

bool is_lookup(const Expr& expr) {
  constexpr std::uint64_t kLimit = 256;
  const auto is_small = [](const Expr& entry) { return entry.op == Op::Constant && entry.bits() < kLimit; };
  return expr.op == Op::Index && (expr.type->is(TypeKind::Variant) || expr.type->is(TypeKind::U32)) &&
         expr.base().op == Op::Aggregate && expr.index().type->is(TypeKind::U32) &&
         std::ranges::all_of(expr.base().operands, is_small);
}

bool has_call(const Expr& expr) {
  return expr.op == Op::Call || has_hidden_effects(expr) || std::ranges::any_of(expr.operands, has_call);
}

bool are_alike(const Expr& left, const Expr& right) {
  return left.op == right.op && left.type == right.type && left.payload == right.payload &&
         (left.type->is_scalar() || left.text == right.text) && left.function == right.function &&
         left.global == right.global && std::ranges::equal(left.operands, right.operands, are_alike);
}

std::size_t node_count(const Expr& expr) {
  std::size_t count = 1;
  for (const Expr& operand : expr.operands) count += node_count(operand);
  return count;
}

bool is_unit_like(Type type) {
  switch (type->kind) {
    case TypeKind::Never: return true;
    case TypeKind::Ref: return is_unit_like(type->pointee());
    case TypeKind::Array:
    case TypeKind::Record: return size_of(type) == 0;
    default: return false;
  }
}

bool holds_reference(Type type) {
  return has_part(type, [](Type part) { return part->is(TypeKind::Ref); });
}

bool can_store_reference(Type type) {
  return has_part(
      type, [](Type part) { return part->is(TypeKind::Ref) && part->is_mutable && holds_reference(part->pointee()); });
}

bool holds_atomic(Type type) {
  // A user's type of the same name only makes the answer more careful.
  return has_part(type, [](Type part) { return part->is(TypeKind::Record) && part->record->name == "Atomic"; });
}

}  // namespace polyc::ir
