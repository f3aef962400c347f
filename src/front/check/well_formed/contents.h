#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "front/check/traits.h"
#include "front/declare/items.h"

namespace polyc::well_formed {

/// The first type that `is_wanted` accepts among `type` and all that it holds or refers to; null if there is none.
Type find_inside(Type type, Traits& traits, const std::function<bool(Type)>& is_wanted);

/// Whether more than `limit` types, `type` among them, stand around one that it holds.
bool nests_deeper_than(std::size_t limit, Type type, Traits& traits);

inline bool is(Type type, Lang item, Items& items) {
  return type->is(TypeKind::Adt) && type->def == &items.lang_adt(item);
}

inline bool has_no_values(Type type) {
  return type->is(TypeKind::Never) || (type->is(TypeKind::Adt) && type->def->as<AdtDef>()->cases.empty());
}

/// Why no code but Poly's may make a `type`, whatever it holds; empty if nothing speaks against it. The library trusts
/// its private fields, unless `#[plain_data]` says that any bits will do.
std::string_view objection_to_outside_values(Type type);

}  // namespace polyc::well_formed
