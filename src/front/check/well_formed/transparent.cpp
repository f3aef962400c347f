// `#[repr(transparent)]`, which promises the layout of one field.
#include <algorithm>
#include <unordered_set>

#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"

namespace polyc::well_formed {
namespace {

/// Whether a value of `type` has no size and needs no alignment, whatever the generic arguments. Under an array of
/// length zero, which `is_absent` tells, only the alignment counts.
bool takes_no_room(Type type, bool is_absent, const Environment& environment, Traits& traits) {
  const auto all = [&](const TypeList& parts) {
    return std::ranges::all_of(std::unordered_set(parts.begin(), parts.end()),
                               [&](Type part) { return takes_no_room(part, is_absent, environment, traits); });
  };
  if (type->has_error || type->is(TypeKind::Never)) return true;
  if (type->is_scalar()) return is_absent && type->bits() == 8;
  if (type->is(TypeKind::Tuple)) return all(type->args);
  if (type->is(TypeKind::Array)) {
    const bool is_empty = type->length()->is(TypeKind::Value) && type->length()->number == 0;
    return takes_no_room(type->element(), is_absent || is_empty, environment, traits);
  }
  if (!type->is(TypeKind::Adt)) return false;
  const AdtDef& adt = *type->def->as<AdtDef>();
  if (adt.repr.align != 1) return false;
  const bool has_tag = adt.is_enum && !adt.repr.is_transparent;
  if (has_tag && !takes_no_room(traits.items().tag_type(adt), is_absent, environment, traits)) return false;
  return std::ranges::all_of(adt.cases,
                             [&](const CaseDef* each) { return all(traits.field_types(type, *each, environment)); });
}

}  // namespace

void check_transparent(const AdtDef& adt, Traits& traits) {
  if (!adt.repr.is_transparent || adt.cases.size() != 1) return;
  const TypeList fields = traits.field_types(traits.items().type_of(adt)->erased, *adt.cases[0], {&adt});
  const auto count =
      std::ranges::count_if(fields, [&](Type field) { return !takes_no_room(field, false, {&adt}, traits); });
  if (count <= 1) return;
  traits.items().diagnostics().error(codes::kTransparentFields, adt.span,
                                     "the transparent `{}` can have one field with a size or an alignment, but has {}",
                                     adt.name, count);
}

}  // namespace polyc::well_formed
