#pragma once

#include <functional>

#include "check/traits.h"
#include "declare/items.h"

namespace polyc::well_formed {

/// The first type that `is_wanted` accepts among `type` and all that it holds or refers to; null if there is none.
Type find_inside(Type type, Traits& traits, const std::function<bool(Type)>& is_wanted);

inline bool is(Type type, Lang item, Items& items) {
  return type->is(TypeKind::Adt) && type->def == &items.lang_adt(item);
}

inline bool has_no_values(Type type) {
  return type->is(TypeKind::Never) || (type->is(TypeKind::Adt) && type->def->as<AdtDef>()->cases.empty());
}

}  // namespace polyc::well_formed
