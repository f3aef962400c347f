#include "front/declare/derive.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/support/suggest.h"
#include "front/declare/codes.h"
#include "front/declare/substitute.h"

namespace polyc::declare {
namespace {

constexpr std::size_t kMaxTupleLength = 12;

struct Derivable {
  std::string_view name;
  Lang trait;
};

constexpr std::array kDerivable{
    Derivable{"Clone", Lang::Clone},           Derivable{"Copy", Lang::Copy},
    Derivable{"PartialEq", Lang::PartialEq},   Derivable{"Eq", Lang::Eq},
    Derivable{"PartialOrd", Lang::PartialOrd}, Derivable{"Ord", Lang::Ord},
    Derivable{"Default", Lang::Default},       Derivable{"Debug", Lang::Debug},
};

/// `adt` is null for a tuple of `length` elements.
struct DeriveTarget {
  const AdtDef* adt = nullptr;
  std::size_t length = 0;
};

void add_params(DeclaredImpl& impl, DeriveTarget subject, Queries& queries) {
  for (std::size_t index = 0; index < subject.length; ++index) {
    queries.definitions.add_param(impl, {std::string(1, static_cast<char>('A' + index)), impl.span}, queries.types);
  }
  if (subject.adt == nullptr) return;
  impl.generics.lifetimes = subject.adt->generics.lifetimes;
  for (const ParamDef* origin : subject.adt->generics.params) {
    DeclaredParam& param = queries.definitions.add_param(impl, {origin->name, origin->span}, queries.types);
    param.syntax = declared(*origin).syntax;
    param.is_const = origin->is_const;
    param.may_be_unsized = origin->may_be_unsized;
  }
}

void add_impl(Lang item, DeriveTarget subject, const AdtDef* with, std::optional<Span> span, Queries& queries) {
  const Def* found = queries.names.lang_item(item);
  if (found == nullptr) return;
  const auto& trait = *found->as<TraitDef>();
  Definitions& definitions = queries.definitions;
  const AdtDef* adt = subject.adt;
  auto& impl = definitions.make<DeclaredImpl>({adt != nullptr ? adt->name : "tuple", span.value_or(trait.span)},
                                              adt != nullptr ? adt->parent : trait.parent);
  if (adt != nullptr) impl.scope = adt->scope;
  impl.trait = &trait;
  impl.is_derived = true;
  impl.derived_for = adt;
  impl.derived_with = with;
  add_params(impl, subject, queries);
  definitions.items.push_back(&impl);
  definitions.impls[&trait].push_back(&impl);
  for (const Def* member : trait.members) {
    const auto* required = member->as<FnDef>();
    if (required == nullptr || required->syntax->body != nullptr || required->is_intrinsic) continue;
    auto& method = definitions.make<FnDef>({required->name, impl.span}, &impl);
    method.has_self = required->has_self;
    method.generics = inherited_generics(impl);
    impl.members.push_back(&method);
    definitions.items.push_back(&method);
  }
}

std::optional<Lang> find_derivable(const ast::Attribute& name, Diagnostics& diagnostics) {
  if (!name.is_bare_word()) {
    diagnostics.error(codes::kMalformedAttribute, name.span, "`#[derive]` takes only the names of traits");
    return std::nullopt;
  }
  std::string_view last = name.text;
  if (last.starts_with("core::") || last.starts_with("std::")) last = last.substr(last.rfind(':') + 1);
  const auto* found = std::ranges::find(kDerivable, last, &Derivable::name);
  if (found != kDerivable.end()) return found->trait;
  std::vector<std::string> names;
  for (const Derivable& each : kDerivable) names.emplace_back(each.name);
  Diagnostic& error = diagnostics.error(codes::kUnknownAttribute, name.span, "Poly can't derive `{}`", name.text)
                          .note(fmt::format("it derives {}", quoted_list(names)));
  if (const auto close = closest_name(last, names))
    error.fix(fmt::format("did you mean `{}`?", *close), name.span, *close);
  return std::nullopt;
}

void check_default_case(const AdtDef& adt, std::optional<Span> derive, Diagnostics& diagnostics) {
  const CaseDef* first = nullptr;
  for (const CaseDef* each : adt.cases) {
    if (!each->is_default) continue;
    if (!derive) {
      diagnostics.error(codes::kDefaultCase, each->span, "`#[default]` needs `#[derive(Default)]` on the enum");
    } else if (first != nullptr) {
      diagnostics.error(codes::kDefaultCase, each->span, "only one case can be the `#[default]`")
          .label(first->span, "this one is already");
    } else if (each->style != CaseDef::Style::Unit) {
      diagnostics.error(codes::kDefaultCase, each->span, "only a case with no fields can be the `#[default]`");
    }
    first = each;
  }
  if (derive && first == nullptr) {
    diagnostics.error(codes::kDefaultCase, *derive, "`{}` can't derive `Default`: it has no `#[default]` case",
                      adt.name);
  }
}

void add_comparisons(const AdtDef& adt, Span span, Queries& queries) {
  if (adt.set != &adt) add_impl(Lang::PartialEq, {&adt}, adt.set, span, queries);
  for (const AdtDef* member : adt.set->members) {
    if (member != &adt) add_impl(Lang::PartialEq, {&adt}, member, span, queries);
  }
}

/// Adds the associated types of parameters, such as `T::Item`, that `type` holds.
void find_projections(Type type, TypeList& found) {
  if (!type->has_projection || !type->has_param) return;
  if (type->is(TypeKind::Projection)) {
    if (std::ranges::count(found, type) == 0) found.push_back(type);
    return;
  }
  for (const Type arg : type->args) find_projections(arg, found);
}

TraitRef with_self(const TraitDef& trait, Type self) { return {&trait, TypeList(trait.generics.params.size(), self)}; }

}  // namespace

void derive_impls(const AdtDef& adt, Queries& queries) {
  std::optional<Span> default_at;
  for (const ast::Attribute& attribute : adt.item->attributes) {
    if (attribute.text != "derive") continue;
    for (const ast::Attribute& name : attribute.args) {
      const std::optional<Lang> trait = find_derivable(name, queries.diagnostics);
      if (!trait) continue;
      add_impl(*trait, {&adt}, nullptr, name.span, queries);
      if (*trait == Lang::PartialEq && adt.set != nullptr) add_comparisons(adt, name.span, queries);
      if (*trait == Lang::Default) default_at = name.span;
    }
  }
  if (adt.is_enum) check_default_case(adt, default_at, queries.diagnostics);
  for (const AdtDef* member : adt.members) add_impl(Lang::From, {&adt}, member, member->span, queries);
}

void derive_tuple_impls(Queries& queries) {
  for (const Derivable& derivable : kDerivable) {
    for (std::size_t length = 0; length <= kMaxTupleLength; ++length) {
      add_impl(derivable.trait, {nullptr, length}, nullptr, std::nullopt, queries);
    }
  }
}

Type derived_self_type(const ImplDef& impl, Queries& queries) {
  const AdtDef* adt = declared(impl).derived_for;
  if (adt == nullptr) return queries.types.tuple(impl.generics.identity);
  return make_named(queries.types, TypeKind::Adt, *adt, impl.generics.identity, identity_regions(impl));
}

TraitRef derived_trait(const ImplDef& impl, Queries& queries) {
  TraitRef trait = with_self(*impl.trait, queries.type_of(impl));
  if (const AdtDef* with = declared(impl).derived_with) trait.args[1] = queries.type_of(*with);
  return trait;
}

Predicates derived_predicates(const ImplDef& impl, Queries& queries) {
  Predicates all;
  if (impl.generics.params.empty() && impl.generics.lifetimes.empty()) return all;
  TypeList subjects;
  for (const ParamDef* param : impl.generics.params) {
    if (!param->is_const) subjects.push_back(param->type);
  }
  if (const AdtDef* adt = declared(impl).derived_for) {
    const std::vector<Region> regions = identity_regions(impl);
    const Substitution substitute{queries.types, impl.generics.identity, regions};
    const Predicates& own = queries.predicates(*adt, 0);
    for (const Bound& bound : own.bounds) all.bounds.push_back(substitute(bound));
    for (const Outlives& outlives : own.outlives) all.outlives.push_back(substitute(outlives));
    // The default case of an enum has no fields.
    if (adt->is_enum && impl.trait == queries.names.lang_item(Lang::Default)) return all;
    for (const CaseDef* each : own.bounds.empty() ? std::span<const CaseDef* const>() : std::span(adt->cases)) {
      for (const Type field : queries.field_types(*each)) find_projections(substitute(field), subjects);
    }
  }
  for (const Type subject : subjects) all.bounds.push_back({with_self(*impl.trait, subject), {}, impl.span});
  return all;
}

Signature derived_signature(const FnDef& method, Queries& queries) {
  const auto& impl = *method.parent->as<ImplDef>();
  Signature signature = queries.signature(*impl.trait->find_member(method.name)->as<FnDef>(), 0);
  // The method's elided lifetimes follow those of the `impl`.
  const auto shift = static_cast<std::uint32_t>(impl.generics.lifetimes.size());
  std::vector<Region> regions;
  for (std::uint32_t index = 0; index < signature.region_count; ++index) {
    regions.push_back({Region::Kind::Param, shift + index});
  }
  const Substitution substitute{queries.types, queries.trait_of(impl).args, regions};
  for (Type& param : signature.params) param = substitute(param);
  signature.result = substitute(signature.result);
  signature.region_count += shift;
  return signature;
}

}  // namespace polyc::declare
