// The part of `TypeLowering` that finds the trait behind `T::Name`. It lowers only the bounds that could declare the
// name, and not their bindings, since any other bound may itself mention `T::Name`.
#include <algorithm>
#include <string>

#include "base/support/suggest.h"
#include "front/declare/codes.h"
#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"
#include "front/declare/survey.h"
#include "front/declare/type_lowering.h"

namespace polyc::declare {
namespace {

using Kind = Resolution::Kind;

const Def* find_alias(const std::vector<const Def*>& members, std::string_view name) {
  const auto found = std::ranges::find_if(
      members, [&](const Def* member) { return member->kind == DefKind::Alias && member->name == name; });
  return found != members.end() ? *found : nullptr;
}

bool may_declare(const TraitDef& trait, std::string_view name, Queries& queries) {
  return std::ranges::any_of(queries.ancestors(trait),
                             [&](const TraitDef* each) { return find_alias(each->members, name) != nullptr; });
}

void add_projection(Type projection, TypeList& found) {
  if (std::ranges::count(found, projection->erased, &TypeNode::erased) == 0) found.push_back(projection);
}

/// Whether some `args` turn `pattern` into `type`. Fills in those that it meets.
bool matches(Type pattern, Type type, TypeList& args) {
  if (pattern->is(TypeKind::Param)) {
    Type& arg = args[pattern->number];
    if (arg == nullptr) arg = type;
    return arg->erased == type->erased;
  }
  return pattern->kind == type->kind && pattern->def == type->def && pattern->number == type->number &&
         pattern->is_mutable == type->is_mutable &&
         std::ranges::equal(pattern->args, type->args,
                            [&](Type left, Type right) { return matches(left, right, args); });
}

void survey_alias(Queries& queries, const ast::Name& name, const Def* alias) {
  if (Survey* survey = queries.names.survey; survey != nullptr && alias != nullptr) {
    survey->uses.push_back({name, {.def = alias}});
  }
}

}  // namespace

void TypeLowering::offer_associated(Type base, const Resolution* start, const ast::Name& base_name) {
  for (const auto& [name, members] : queries_.definitions.trait_members) {
    const Def* alias = find_alias(members, name);
    if (alias == nullptr) continue;
    const ast::PathSegment trial{{std::string(name)}};
    if (!lower_associated(base, start, base_name, trial)->has_error) {
      queries_.names.survey->offers.push_back({alias->name, {.def = alias}});
    }
  }
}

Type TypeLowering::lower_associated(Type base, const Resolution* start, const ast::Name& base_name,
                                    const ast::PathSegment& segment) {
  const ast::Name& name = segment.name;
  if (base->has_error) return types_.error();
  if (is_at_cursor(queries_.names.survey, name)) offer_associated(base, start, base_name);
  queries_.paths.reject_args(segment);
  const Kind kind = start != nullptr ? start->kind : Kind::Error;
  const auto* impl = kind == Kind::SelfType ? start->def->as<ImplDef>() : nullptr;
  const auto* adt = base->is(TypeKind::Adt) ? base->def->as<AdtDef>() : nullptr;
  const bool names_case = adt != nullptr && adt->is_enum && adt->find_case(name.text) != nullptr;
  if (names_case && impl != nullptr && impl->trait != nullptr && may_declare(*impl->trait, name.text, queries_)) {
    diagnostics_
        .error(codes::kCaseOrAssociatedType, base_name.span.to(name.span),
               "`Self::{}` is both a case and an associated type", name.text)
        .help(fmt::format("name the trait: `<Self as {}>::{}`", impl->trait->name, name.text));
  }
  if (impl != nullptr && impl->item->as<ast::Impl>()->trait) {
    // The `impl`'s own answer has the lifetimes that a projection would lose.
    if (const Def* own = find_alias(impl->members, name.text)) {
      survey_alias(queries_, name, own);
      return queries_.type_of(*own);
    }
    if (impl->trait == nullptr) return types_.error();
  }

  TypeList found;
  const bool is_replaced = kind == Kind::VariantGeneric || kind == Kind::Repeated;
  if (impl != nullptr && impl->trait != nullptr && may_declare(*impl->trait, name.text, queries_)) {
    find_projections(queries_.trait_of(*impl), name.text, found);
  } else if (is_replaced && !find_through_bounds(base, base_name.text, name.text, found)) {
    return types_.error();
  }
  if (found.empty() && base->is(TypeKind::Param)) {
    if (!find_through_bounds(base, base->def->name, name.text, found)) return types_.error();
  } else if (found.empty() && is_replaced) {
    find_through_impls(base, name.text, found);
  } else if (found.empty() && (impl == nullptr || impl->trait == nullptr)) {
    if (names_case) {
      diagnostics_.error(codes::kNotAType, name.span, "expected a type, found the case `{}::{}`", adt->name, name.text);
    } else if (!queries_.definitions.broken_members.contains(name.text)) {
      diagnostics_
          .error(codes::kUnqualifiedAssociatedType, name.span, "ambiguous associated type `{}` of `{}`", name.text,
                 to_string(base))
          .help(base->is_float() && name.text == "consts"
                    ? fmt::format("the constants are in the module `core::{}::consts`", to_string(base))
                    : fmt::format("name its trait: `<{} as Trait>::{}`", to_string(base), name.text));
    }
    return types_.error();
  }
  return unquantified(choose_projection(found, name, to_string(base)), name);
}

Type TypeLowering::unquantified(Type projection, const ast::Name& name) {
  if (binder_size(projection) == 0) return projection;
  if (context_.infer) {
    return map_regions(types_, projection,
                       [](Region region) { return region.kind == Region::Kind::Bound ? Region{} : region; });
  }
  diagnostics_
      .error(codes::kQuantifiedAssociatedType, name.span, "`{}` is another type for each lifetime of its bound",
             name.text)
      .help(fmt::format("say which is meant: `<Type as Trait<'a>>::{}`", name.text));
  return types_.error();
}

Type TypeLowering::project(const TraitRef& trait, const ast::Name& name) {
  const Def* alias = find_alias(trait.trait->members, name.text);
  if (alias == nullptr) return choose_projection({}, name, trait.trait->name);
  survey_alias(queries_, name, alias);
  return make_named(types_, TypeKind::Projection, *alias, trait.args, trait.regions);
}

void TypeLowering::find_projections(const TraitRef& trait, std::string_view name, TypeList& found) {
  const TraitDef& def = *trait.trait;
  if (const Def* alias = find_alias(def.members, name)) {
    add_projection(make_named(types_, TypeKind::Projection, *alias, trait.args, trait.regions), found);
  }
  for (const WrittenBound& bound : bounds_on(def, "Self")) {
    const TraitDef* super = queries_.trait_named(bound);
    if (super == nullptr || !may_declare(*super, name, queries_)) continue;
    if (std::ranges::count(queries_.ancestors(*super), &def) != 0) continue;
    const std::optional<TraitRef> lowered = queries_.trait_ref(bound, def.generics.identity[0], 0);
    if (!lowered) {
      found.push_back(types_.error());
      continue;
    }
    find_projections(Substitution{types_, trait.args, trait.regions}(*lowered), name, found);
  }
}

bool TypeLowering::find_through_bounds(Type base, std::string_view subject, std::string_view name, TypeList& found) {
  if (context_.owner == nullptr) return true;
  const Def& item = enclosing_item(*context_.owner);
  const auto* trait = subject == "Self" ? base->def->parent->as<TraitDef>() : nullptr;
  if (trait != nullptr) find_projections({trait, trait->generics.identity, identity_regions(*trait)}, name, found);
  bool has_broken_bound = false;
  for (const WrittenBound& bound : bounds_on(item, subject)) {
    if (!bound.syntax->lifetime.text.empty() || bound.syntax->is_relaxed) continue;
    const TraitDef* named = queries_.trait_named(bound);
    has_broken_bound = has_broken_bound || named == nullptr;
    if (named == nullptr || bound.owner == trait || !may_declare(*named, name, queries_)) continue;
    const std::optional<TraitRef> lowered = queries_.trait_ref(bound, base, context_.variant);
    if (!lowered) return false;
    find_projections(*lowered, name, found);
  }
  return !found.empty() || !has_broken_bound;
}

void TypeLowering::find_through_impls(Type base, std::string_view name, TypeList& found) {
  // Whether a blanket `impl` applies takes the trait solver, so it counts only where no other does.
  TypeList through_blankets;
  const auto members = queries_.definitions.trait_members.find(name);
  if (members == queries_.definitions.trait_members.end()) return;
  for (const Def* member : members->second) {
    if (member->kind != DefKind::Alias) continue;
    for (const ImplDef* impl : queries_.definitions.impls[member->parent->as<TraitDef>()]) {
      const Type pattern = queries_.type_of(*impl);
      TypeList args(impl->generics.params.size());
      if (!matches(pattern, base, args) || std::ranges::count(args, nullptr) != 0) continue;
      TraitRef trait = Substitution{types_, args, {}}(queries_.trait_of(*impl));
      trait.args[0] = base;
      add_projection(make_named(types_, TypeKind::Projection, *member, trait.args, trait.regions),
                     pattern->is(TypeKind::Param) ? through_blankets : found);
    }
  }
  if (found.empty()) found = std::move(through_blankets);
}

Type TypeLowering::choose_projection(const TypeList& found, const ast::Name& name, std::string_view base) {
  if (found.size() == 1) {
    const Def* trait = found[0]->has_error ? nullptr : found[0]->def->parent;
    if (trait != nullptr && !trait->is_library && !is_visible(trait->visible_in, *context_.scope)) {
      diagnostics_.error(codes::kPrivateMember, name.span, "the associated type `{}` is private", name.text)
          .label(trait->span, "its trait is declared here with no `pub`");
    }
    survey_alias(queries_, name, found[0]->def);
    return found[0];
  }
  if (std::ranges::any_of(found, &TypeNode::has_error) || queries_.definitions.broken_members.contains(name.text)) {
    return types_.error();
  }
  if (found.empty()) {
    diagnostics_.error(codes::kUnknownAssociatedType, name.span, "`{}` has no associated type `{}`", base, name.text);
    return types_.error();
  }
  std::vector<std::string> traits;
  for (const Type projection : found) {
    traits.push_back(to_string(TraitRef{projection->def->parent->as<TraitDef>(), projection->args}));
  }
  diagnostics_
      .error(codes::kAmbiguousAssociatedType, name.span, "the associated type `{}` of `{}` is ambiguous", name.text,
             base)
      .note(fmt::format("it is declared by {}", quoted_list(traits)))
      .help(fmt::format("name the trait: `<{} as {}>::{}`", to_string(found[0]->args[0]), traits[0], name.text));
  return types_.error();
}

}  // namespace polyc::declare
