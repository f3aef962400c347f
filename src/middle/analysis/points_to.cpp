#include "middle/analysis/points_to.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/record.h"

namespace polyc::middle {
namespace {

/// A loop that walks a reference inwards would otherwise give parts without end.
constexpr std::size_t kMaxFieldDepth = 4;

bool may_write_through(Type reference) { return reference->is_mutable || ir::holds_atomic(reference->pointee()); }

/// Through any number of references. No parameter's type refers to itself.
bool leads_to_atomic(Type type) {
  if (!ir::holds_reference(type)) return ir::holds_atomic(type);
  if (!type->is(TypeKind::Record)) return leads_to_atomic(type->args[0]);
  return std::ranges::any_of(type->record->cases, [](const RecordCase& one) {
    return std::ranges::any_of(one.fields, leads_to_atomic, &RecordField::type);
  });
}

template <typename Change>
Parts changed(const Parts& parts, const Change& change) {
  Parts result;
  for (Part part : parts) {
    change(part);
    result.insert(std::move(part));
  }
  return result;
}

}  // namespace

bool Part::overlaps(const Part& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(fields, other.fields);
  return storage == other.storage && (mine == fields.end() || theirs == other.fields.end());
}

void PointsTo::add_parameter(ir::LocalId id, Type type) {
  if (!ir::holds_reference(type)) return;
  const Part host = {.storage = {id, true},
                     .is_exact = type->is(TypeKind::Ref) && !ir::holds_reference(type->pointee()),
                     .is_writable = type->is_mutable || leads_to_atomic(type)};
  add_pointees({{.storage = {id}}}, {host});
  if (!host.is_exact) pointees_[host.storage].insert(host);
}

Parts PointsTo::parts_of(const ir::Expr& place) const {
  if (place.op == ir::Op::Local) return {{.storage = {place.local_id()}}};
  if (place.op == ir::Op::Global || !place.is_place()) return {};
  const ir::Expr& base = place.operands[0];
  if (place.op == ir::Op::Deref) return pointees_of(base);
  const bool is_of_struct = place.op == ir::Op::Field && !base.type->record->is_enum();
  return changed(parts_of(base), [&](Part& part) {
    part.is_exact = part.is_exact && is_of_struct && part.fields.size() < kMaxFieldDepth;
    if (part.is_exact) part.fields.push_back(place.field());
  });
}

Parts PointsTo::pointees_of(const ir::Expr& value) const {
  if (!ir::holds_reference(value.type)) return {};
  if (value.op == ir::Op::Call || value.op == ir::Op::Intrinsic) return reach_of(value.operands);
  if (value.op == ir::Op::Ref) {
    const bool is_writable = may_write_through(value.type);
    return changed(parts_of(value.operand()), [&](Part& part) { part.is_writable = is_writable; });
  }
  Parts pointees;
  if (!value.is_place()) {
    for (const ir::Expr& operand : value.operands) pointees.merge(pointees_of(operand));
    return pointees;
  }
  for (const Part& holder : parts_of(value)) {
    const auto held = pointees_.find(holder.storage);
    if (held != pointees_.end()) pointees.insert(held->second.begin(), held->second.end());
  }
  return pointees;
}

Parts PointsTo::reach_of(std::span<const ir::Expr> values) const {
  std::vector<Part> open;
  for (const ir::Expr& value : values) std::ranges::copy(pointees_of(value), std::back_inserter(open));
  Parts reach;
  while (!open.empty()) {
    Part part = std::move(open.back());
    open.pop_back();
    part.is_exact = false;
    const auto held = pointees_.find(part.storage);
    if (reach.insert(std::move(part)).second && held != pointees_.end()) {
      open.insert(open.end(), held->second.begin(), held->second.end());
    }
  }
  return reach;
}

void PointsTo::add_pointees(const Parts& holders, const Parts& pointees) {
  for (const Part& holder : holders) {
    if (holder.storage.is_host) continue;
    for (const Part& pointee : pointees) size_ += pointees_[holder.storage].insert(pointee).second ? 1 : 0;
  }
}

Parts PointsTo::learn(const ir::Stmt& stmt) {
  Parts written;
  const auto learn_call = [&](const ir::Expr& call) {
    if (!calls_.of_operation(call).has(ir::Effect::Writes)) return;
    const Parts reach = reach_of(call.operands);
    std::ranges::copy_if(reach, std::inserter(written, written.end()), &Part::is_writable);
    if (std::ranges::any_of(call.operands, ir::can_store_reference, &ir::Expr::type)) add_pointees(written, reach);
  };
  for (const ir::Expr& operand : stmt.operands) ir::for_each_expr(operand, learn_call);
  if (ir::stores(stmt)) {
    Parts target = parts_of(stmt.target());
    add_pointees(target, pointees_of(stmt.operands[1]));
    written.merge(target);
  }
  return written;
}

Parts PointsTo::learn_all(std::span<const ir::Stmt> block) {
  Parts written;
  // A loop may pass a reference from a later statement to an earlier one.
  std::size_t learnt = 0;
  do {
    learnt = size_;
    ir::for_each_stmt(block, [&](const ir::Stmt& stmt) { written.merge(learn(stmt)); });
  } while (learnt != size_);
  return written;
}

}  // namespace polyc::middle
