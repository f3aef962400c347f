#include "middle/plan/memory.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/ir/queries.h"
#include "base/model/record.h"

namespace polyc::middle::plan {
namespace {

/// A loop that walks a reference inwards would otherwise give parts without end.
constexpr std::size_t kMaxFieldDepth = 4;

bool may_write_through(Type reference) { return reference->is_mutable || ir::holds_atomic(reference->pointee()); }

template <typename Change>
Parts changed(const Parts& parts, const Change& change) {
  Parts result;
  for (Part part : parts) {
    change(part);
    result.insert(std::move(part));
  }
  return result;
}

bool is_opaque(const ir::Expr& expr) { return expr.op == ir::Op::Call || expr.op == ir::Op::Intrinsic; }

}  // namespace

bool Part::overlaps(const Part& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(fields, other.fields);
  return object == other.object && (mine == fields.end() || theirs == other.fields.end());
}

void Memory::add_parameter(ir::LocalId id, Type type) {
  if (!type->is(TypeKind::Ref)) return;
  add_pointees({{.object = {id}}}, {{.object = {id, true}, .is_writable = may_write_through(type)}});
}

Parts Memory::parts_of(const ir::Expr& place) const {
  if (place.op == ir::Op::Local) return {{.object = {place.local_id()}}};
  if (place.op == ir::Op::Global) return {};
  const ir::Expr& base = place.operands[0];
  if (place.op == ir::Op::Deref) return pointees_of(base);
  const bool is_of_struct = place.op == ir::Op::Field && !base.type->record->is_enum();
  return changed(parts_of(base), [&](Part& part) {
    part.is_exact = part.is_exact && is_of_struct && part.fields.size() < kMaxFieldDepth;
    if (part.is_exact) part.fields.push_back(place.field());
  });
}

Parts Memory::pointees_of(const ir::Expr& value) const {
  if (!ir::holds_reference(value.type)) return {};
  if (is_opaque(value)) return reach_of(value);
  if (value.op == ir::Op::Ref) {
    const bool is_writable = may_write_through(value.type);
    return changed(parts_of(value.operands[0]), [&](Part& part) { part.is_writable = is_writable; });
  }
  Parts pointees;
  if (!value.is_place()) {
    for (const ir::Expr& operand : value.operands) pointees.merge(pointees_of(operand));
    return pointees;
  }
  for (const Part& holder : parts_of(value)) {
    const auto held = pointees_.find(holder.object);
    if (held != pointees_.end()) pointees.insert(held->second.begin(), held->second.end());
  }
  return pointees;
}

Parts Memory::reach_of(const ir::Expr& call) const {
  std::vector<Part> open;
  for (const ir::Expr& argument : call.operands) std::ranges::copy(pointees_of(argument), std::back_inserter(open));
  Parts reach;
  while (!open.empty()) {
    Part part = std::move(open.back());
    open.pop_back();
    part.is_exact = false;
    const auto held = pointees_.find(part.object);
    if (reach.insert(std::move(part)).second && held != pointees_.end()) {
      open.insert(open.end(), held->second.begin(), held->second.end());
    }
  }
  return reach;
}

void Memory::add_pointees(const Parts& holders, const Parts& pointees) {
  for (const Part& holder : holders) {
    if (holder.object.is_host) continue;
    for (const Part& pointee : pointees) size_ += pointees_[holder.object].insert(pointee).second ? 1 : 0;
  }
}

Parts Memory::learn(const ir::Stmt& stmt) {
  Parts written;
  if (!stmt.operands.empty() && is_opaque(stmt.operands.back())) {
    const ir::Expr& call = stmt.operands.back();
    const Parts reach = reach_of(call);
    std::ranges::copy_if(reach, std::inserter(written, written.end()), &Part::is_writable);
    if (std::ranges::any_of(call.operands, ir::can_store_reference, &ir::Expr::type)) add_pointees(written, reach);
  }
  if (ir::stores(stmt)) {
    Parts target = parts_of(stmt.operands[0]);
    add_pointees(target, pointees_of(stmt.operands[1]));
    written.merge(target);
  }
  return written;
}

}  // namespace polyc::middle::plan
