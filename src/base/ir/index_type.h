// `Index` is a `usize` whose value fits in 32 bits whenever the space and all slices are shorter than 2^31. Only the
// last pass makes it. It is printed as a template parameter, which is `u32` where that bound holds and else `usize`.
#pragma once

#include "base/model/record.h"
#include "base/model/type.h"

namespace polyc::ir {

inline Type index_type(Types& types) { return types.intern({.kind = TypeKind::Usize, .number = 1}); }
inline bool is_index(Type type) { return type->is(TypeKind::Usize) && type->number != 0; }

/// Whether `type` is a record that a pass made and that has an `Index`, or refers to one. No other record has any.
inline bool is_sized_by_index(Type type) {
  if (type->is(TypeKind::Ref)) return is_sized_by_index(type->pointee());
  return type->is(TypeKind::Record) && type->record->has_index;
}

}  // namespace polyc::ir
