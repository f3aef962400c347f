// The types that a kernel can reduce over its launch.
#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/check/well_formed/contents.h"

namespace polyc::well_formed {

void check_reduced(ParamKind kind, Type data, Span span, Traits& traits) {
  Items& items = traits.items();
  if (data->has_error) return;
  if (kind == ParamKind::Reduce) {
    if (traits.holds({&items.lang_trait(Lang::Default), {data}})) return;
    items.diagnostics()
        .error(codes::kNotReducible, span, "`#[reduce]` can't take `{}`, which doesn't implement `Default`",
               to_string(data))
        .note("each cell's value starts as `T::default()`, which is also the result of an empty launch");
    return;
  }
  const auto is_obstacle = [&](Type part) {
    if (part->is(TypeKind::Bool)) return kind == ParamKind::Sum;
    return part->is(TypeKind::Adt) && part->def->as<AdtDef>()->is_enum;
  };
  const Type found = find_inside(data, traits, is_obstacle);
  if (found == nullptr) return;
  Diagnostic& error = items.diagnostics().error(codes::kNotReducible, span, "`#[{}]` can't take `{}`",
                                                properties_of(kind).attribute, to_string(data));
  if (found != data) error.caret(fmt::format("this holds `{}`", to_string(found)));
  error.note("it takes numbers, and arrays, tuples and structs of them");
  error.help(found->is(TypeKind::Bool) ? "count in an integer, or use `#[max]` for any and `#[min]` for all"
                                       : "name a function that joins two values, as in `#[reduce(join)]`");
}

}  // namespace polyc::well_formed
