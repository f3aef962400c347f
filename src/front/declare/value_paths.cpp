#include "front/declare/value_paths.h"

#include <algorithm>
#include <utility>

#include "front/declare/codes.h"
#include "front/declare/type_lowering.h"

namespace polyc::declare {
namespace {

using Kind = Resolution::Kind;

ValuePath member_of(Type self_type, const ast::Path& path) {
  if (self_type->is(TypeKind::Error)) return {};
  return {.member = &path.segments.back(), .self_type = self_type};
}

ValuePath member_after(const ast::Path& path, const Resolution& start, TypeLowering& lowering) {
  ValuePath member = member_of(lowering.lower_resolved(path, path.segments.size() - 1, start, Omitted::Inferred), path);
  member.leaves_args_open = start.item<AdtDef>() != nullptr && !path.segments[start.last].args;
  return member;
}

ValuePath resolve_qualified(const ast::Path& path, TypeLowering& lowering) {
  const std::size_t count = path.segments.size();
  if (count == 0) return {};
  if (path.trait_segments == 0 || path.trait_segments + 1 != count) {
    return member_of(lowering.lower_qualified(path, count - 1), path);
  }
  const std::optional<TraitRef> trait = lowering.lower_qualifier(path);
  if (!trait) return {};
  return {.member = &path.segments.back(), .self_type = trait->self(), .trait = trait};
}

/// For a path that goes on after `start`.
ValuePath resolve_member(const ast::Path& path, const Resolution& start, const NameContext& context,
                         TypeLowering& lowering) {
  const std::size_t count = path.segments.size();
  const auto* trait = start.item<TraitDef>();
  if (trait == nullptr || start.last + 2 != count || !context.infer) {
    return member_after(path, start, lowering);
  }
  const ast::PathSegment& segment = path.segments[start.last];
  lowering.reject_bindings(segment);
  const Type self = context.infer(path.span);
  return {.member = &path.segments.back(),
          .self_type = self,
          .trait = lowering.lower_trait_ref(*trait, self, segment, Omitted::Inferred)};
}

ValuePath instance_of(const Def& def, const ast::PathSegment& segment, TypeLowering& lowering) {
  lowering.reject_bindings(segment);
  LoweredArgs lowered = lowering.lower_args(def, {}, segment, Omitted::Inferred);
  return {.item = {&def, std::move(lowered.args)}, .regions = std::move(lowered.regions)};
}

const CaseDef* struct_body(Type type) {
  const auto* adt = type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
  return adt != nullptr && !adt->is_enum ? adt->cases[0] : nullptr;
}

ValuePath resolve_self_constructor(const ast::Path& path, Type self, const NameContext& context,
                                   Diagnostics& diagnostics) {
  if (self->is(TypeKind::Error)) return {};
  const CaseDef* body = struct_body(self);
  if (body == nullptr || body->style == CaseDef::Style::Named) {
    diagnostics.error(codes::kNotAValue, path.span, "`Self` is a value only for a tuple or unit struct, not for `{}`",
                      to_string(self));
    return {};
  }
  if (!std::ranges::all_of(body->fields, [&](auto& field) { return is_visible(field.visible_in, *context.scope); })) {
    diagnostics.error(codes::kPrivateItem, path.span, "the constructor of `{}` is private", body->name);
    return {};
  }
  return {.item = {body, self->args}, .regions = self->regions};
}

/// Whether the path ends in a case of `self`, whose arguments are decided before it.
bool repeats_enum_args(const ast::Path& path, const Resolution& start, Type self) {
  const auto* adt = self != nullptr && self->is(TypeKind::Adt) ? self->def->as<AdtDef>() : nullptr;
  if (adt == nullptr || !adt->is_enum || adt->find_case(path.segments.back().name.text) == nullptr) return false;
  return start.item<AdtDef>() == nullptr || path.segments[start.last].args;
}

/// Whether the path is `Self::Name`, for an associated type that the `impl` defines.
bool names_own_alias(const ast::Path& path, const Resolution& start, Queries& queries) {
  const auto* impl = start.kind == Kind::SelfType && path.segments.size() == 2 ? start.def->as<ImplDef>() : nullptr;
  const Def* member = impl != nullptr ? impl->find_member(path.segments[1].name.text) : nullptr;
  if (member == nullptr || member->kind != DefKind::Alias) return false;
  const Type self = queries.type_of(*impl);
  return !self->is(TypeKind::Adt) || struct_body(self) != nullptr ||
         self->def->as<AdtDef>()->find_case(member->name) == nullptr;
}

}  // namespace

ValuePath resolve_value(const ast::Path& path, const NameContext& context, const LocalNames& locals, Queries& queries) {
  TypeLowering lowering(queries, context);
  if (path.self_type != nullptr) return resolve_qualified(path, lowering);
  const std::size_t count = path.segments.size();
  const Resolution start = queries.paths.resolve(path, count, PathRole::Value, context, locals);
  if (start.kind == Kind::Error) return {};
  if (start.last + 1 < count) {
    ValuePath member = resolve_member(path, start, context, lowering);
    if (repeats_enum_args(path, start, member.self_type)) queries.paths.reject_args(path.segments.back());
    return member;
  }

  const ast::PathSegment& segment = path.segments.back();
  if (start.kind == Kind::Item) return instance_of(*start.def, segment, lowering);
  queries.paths.reject_args(segment);
  if (start.kind == Kind::SelfType) {
    return resolve_self_constructor(path, queries.type_of(*start.def), context, queries.diagnostics);
  }
  const Type value = lowering.lower_const_generic(start);
  return {.const_arg = value->has_error ? nullptr : value};
}

ValuePath resolve_struct(const ast::Path& path, const NameContext& context, Queries& queries) {
  TypeLowering lowering(queries, context);
  if (path.self_type != nullptr) return resolve_qualified(path, lowering);
  const std::size_t count = path.segments.size();
  const Resolution start = queries.paths.resolve(path, count, PathRole::Struct, context);
  if (start.kind == Kind::Error) return {};
  if (start.last + 1 < count && !names_own_alias(path, start, queries)) {
    const std::optional<ast::GenericArgs>& args = path.segments[start.last].args;
    if (start.item<AdtDef>() != nullptr && args && !args->lifetimes.empty()) {
      queries.diagnostics
          .error(codes::kUnexpectedGenericArgs, args->span,
                 "Rust takes no lifetime arguments before a case with braces")
          .help("write the arguments after the case");
      return {};
    }
    return member_after(path, start, lowering);
  }
  if (start.item<CaseDef>() != nullptr) return instance_of(*start.def, path.segments.back(), lowering);

  const Type type = lowering.lower_resolved(path, count, start, Omitted::Inferred);
  if (const CaseDef* body = struct_body(type)) return {.item = {body, type->args}, .regions = type->regions};
  if (!type->has_error) {
    const ast::Name& name = path.segments.back().name;
    queries.diagnostics.error(codes::kNotAStruct, name.span, "expected a struct or a case of an enum, found the {}",
                              describe_resolution(start, name));
  }
  return {};
}

}  // namespace polyc::declare
