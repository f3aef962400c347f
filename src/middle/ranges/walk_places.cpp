// Variables, memory and references.
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/ranges/walker.h"

namespace polyc::middle::ranges {
namespace {

/// A larger variable of a merged function may be left uninitialised by the variants that don't use it.
bool is_large(Type type) {
  constexpr std::uint64_t kMaxZeroedSize = 64;
  return type->is(TypeKind::Record) && size_of(type) > kMaxZeroedSize;
}

PartKey field_key(const ir::Expr& field) { return {PartKey::Kind::Field, field.case_number(), field.field()}; }

bool is_field_path(const ir::Expr& place) {
  return place.op == ir::Op::Local || (place.op == ir::Op::Field && is_field_path(place.base()));
}

}  // namespace

using ir::Expr;
using ir::Op;

Object* Walker::read(ir::LocalId id) {
  const ir::Function& function = frame_->function;
  const Type type = function.locals[id].type;
  const bool is_tracked = shared_.summary.is_tracked(function, id);
  Object*& held = frame_->locals[id];
  if (held == nullptr) {
    // In a merged function, a reference may be null in the variants that don't use it.
    const bool is_merged = function.variants.size() > 1;
    const bool is_named = frame_->names_inputs && is_tracked && (!is_merged || !is_large(type));
    held = is_named ? objects_.named(ir::local(function, id), !is_merged) : objects_.unknown(type);
  }
  return is_tracked ? held : objects_.contents(held, type);
}

void Walker::set(ir::LocalId id, Object* value) {
  if (!shared_.summary.is_tracked(frame_->function, id)) return objects_.forget_memory();
  frame_->changes.emplace_back(id, std::exchange(frame_->locals[id], value));
}

/// The operands of `place` have been walked.
void Walker::store(const Expr& place, Object* value) {
  if (place.op == Op::Local) return set(place.local_id(), value);
  if (place.operands.empty() || place.op == Op::Deref) return objects_.forget_memory();
  const Expr& whole = place.base();
  if (!is_field_path(place)) return store(whole, objects_.unknown(whole.type));
  store(whole, objects_.with_part(locate(whole).contents, field_key(place), value));
}

Walker::Located Walker::locate(const Expr& place) {
  Located located;
  switch (place.op) {
    case Op::Local: located.contents = read(place.local_id()); break;
    case Op::Global: located.contents = global(*place.global); break;
    case Op::Deref: {
      Object* reference = value(place.operand());
      located.contents = objects_.pointee(reference);
      if (place.type->is(TypeKind::Slice)) located.length = objects_.part(reference, kLength)->number;
      break;
    }
    case Op::Field: located.contents = objects_.part(locate(place.base()).contents, field_key(place)); break;
    case Op::Index: {
      Object* sequence = locate(place.base()).contents;
      located.contents = objects_.element(sequence, number(place.index()));
      break;
    }
    case Op::Element: {
      const Located sequence = locate(place.base());
      const Form index = place.is_from_end() ? sequence.length - place.position() : Form(place.position());
      located.contents = objects_.element(sequence.contents, index);
      break;
    }
    case Op::Subslice: {
      locate(place.base());
      const Form start = number(place.start());
      located = {objects_.unknown(place.type), number(place.end()) - start};
      if (located.length.is_lost()) located.length = known_.unknown(objects_.lengths_of(place.type));
      known_.assume(within(located.length, objects_.lengths_of(place.type)));
      break;
    }
    default: located.contents = value(place);
  }
  if (place.type->is(TypeKind::Array)) located.length = place.type->length()->number;
  return located;
}

Object* Walker::reference_to(Type type, const Located& target) {
  Object* reference = objects_.unknown(type);
  if (type->is_slice_ref()) {
    Objects::add_part(reference, kLength, objects_.of_number(shared_.types.usize(), target.length));
  }
  if (shared_.summary.is_frozen(type)) Objects::add_part(reference, kPointee, target.contents);
  return reference;
}

Object* Walker::global(const ir::Global& global) {
  Object*& object = globals_[&global];
  if (object != nullptr) return object;
  object = objects_.unknown(global.type);
  if (!global.type->is(TypeKind::Array) || !global.type->element()->is_integer() || global.value.parts.empty()) {
    return object;
  }
  const auto [range, is_new] = shared_.table_ranges.try_emplace(&global, Interval{kUnbounded, -kUnbounded});
  for (std::size_t i = 0; is_new && i < global.value.parts.size(); ++i) {
    range->second = hull(range->second, point(number_from(global.value.parts[i].bits, global.type->element())));
  }
  object->element_range = range->second;
  return object;
}

}  // namespace polyc::middle::ranges
