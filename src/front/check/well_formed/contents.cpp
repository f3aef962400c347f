#include "front/check/well_formed/contents.h"

#include <algorithm>
#include <cstddef>
#include <queue>
#include <unordered_set>
#include <utility>

#include "base/model/type_limits.h"
#include "front/declare/attributes.h"
#include "front/syntax/items.h"

namespace polyc::well_formed {
namespace {

TypeList held_types(Type type, Traits& traits) {
  if (!type->is(TypeKind::Adt)) return type->is_sequence() ? TypeList{type->element()} : type->args;
  TypeList held;
  for (const CaseDef* each : type->def->as<AdtDef>()->cases) {
    const TypeList fields = traits.field_types(type, *each);
    held.insert(held.end(), fields.begin(), fields.end());
  }
  return held;
}

}  // namespace

Type find_inside(Type type, Traits& traits, const std::function<bool(Type)>& is_wanted) {
  std::queue<Type> parts;
  std::unordered_set<Type> seen;
  const auto add = [&](const TypeList& more) {
    for (const Type part : more) {
      // A type that refers to ever larger instances of itself has no end. Past these limits, it has no instance either.
      if (part->depth <= kMaxTypeDepth && seen.size() <= kMaxTypeParts && seen.insert(part).second) parts.push(part);
    }
  };
  add({traits.normalize(type)});
  for (; !parts.empty(); parts.pop()) {
    const Type part = parts.front();
    if (is_wanted(part)) return part;
    add(held_types(part, traits));
  }
  return nullptr;
}

bool nests_deeper_than(std::size_t limit, Type type, Traits& traits) {
  std::unordered_set<Type> level = {traits.normalize(type)};
  for (std::size_t depth = 0; depth <= limit && !level.empty() && level.size() <= kMaxTypeParts; ++depth) {
    for (const Type outer : std::exchange(level, {})) {
      for (const Type inner : held_types(outer, traits)) level.insert(inner);
    }
  }
  return !level.empty() && level.size() <= kMaxTypeParts;
}

std::string_view objection_to_outside_values(Type type) {
  if (has_no_values(type)) return "that type has no values";
  const AdtDef* adt = type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
  if (adt == nullptr || !adt->is_library) return "";
  const auto is_private = [](const FieldDef& field) { return field.visible_in != nullptr; };
  const bool is_plain = std::ranges::none_of(adt->cases[0]->fields, is_private) ||
                        declare::find_attribute(adt->item->attributes, "plain_data") != nullptr;
  return is_plain ? "" : "only the library may fill that type's private fields";
}

}  // namespace polyc::well_formed
