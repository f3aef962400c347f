#include "front/declare/paths.h"

#include <algorithm>
#include <utility>

#include "front/declare/attributes.h"
#include "front/declare/codes.h"
#include "front/declare/survey.h"

namespace polyc::declare {
namespace {

using Kind = Resolution::Kind;

bool contains(Span outer, Span inner) {
  return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

std::optional<Resolution> find_variant_generic(const FnDef& function, const ast::Name& name, Namespace space) {
  if (!function.is_poly()) return std::nullopt;
  const ast::Function& syntax = *function.syntax;
  // The variants' own arguments don't see them.
  if (contains(syntax.variants.front().span.to(syntax.variants.back().span), name.span)) return std::nullopt;
  for (std::size_t index = 0; index < syntax.variant_generics.size(); ++index) {
    const ast::GenericParam& param = syntax.variant_generics[index];
    if (param.name.text == name.text &&
        (param.kind == ast::GenericParam::Kind::Const) == (space == Namespace::Values)) {
      return Resolution{.kind = Kind::VariantGeneric, .def = &function, .index = index};
    }
  }
  return std::nullopt;
}

std::optional<Resolution> find_repeated(const DeclaredImpl& impl, const ast::Name& name, Namespace space) {
  const ast::Attribute* list = impl.for_each != nullptr ? find_attribute(impl.for_each->args, name.text) : nullptr;
  if (list == nullptr) return std::nullopt;
  const ast::Attribute& value = list->args[0].args[impl.position];
  if ((value.kind == ast::Attribute::Kind::Integer) != (space == Namespace::Values)) return std::nullopt;
  return Resolution{.kind = Kind::Repeated, .def = &impl, .value = &value};
}

/// Looks among what `def` itself declares.
std::optional<Resolution> find_own_generic(const Def& def, const ast::Name& name, Namespace space) {
  const Generics& generics = def.generics;
  for (std::size_t index = generics.parent_count; index < generics.params.size(); ++index) {
    const ParamDef& param = *generics.params[index];
    if (param.name == name.text && param.is_const == (space == Namespace::Values)) {
      return Resolution{.kind = Kind::Param, .def = &param};
    }
  }
  if (name.text == "Self" && (def.kind == DefKind::Impl || def.kind == DefKind::Adt)) {
    return Resolution{.kind = Kind::SelfType, .def = &def};
  }
  if (const auto* function = def.as<FnDef>()) return find_variant_generic(*function, name, space);
  if (const auto* impl = def.as<ImplDef>()) return find_repeated(declared(*impl), name, space);
  return std::nullopt;
}

void add_generic_names(const Def& item, Namespace space, std::vector<std::string>& names) {
  const bool wants_const = space == Namespace::Values;
  for (const ParamDef* param : item.generics.params) {
    if (param->is_const == wants_const && !param->is_impl_trait) names.push_back(param->name);
  }
  const auto* function = item.as<FnDef>();
  if (function == nullptr || function->syntax == nullptr) return;
  for (const ast::GenericParam& param : function->syntax->variant_generics) {
    if ((param.kind == ast::GenericParam::Kind::Const) == wants_const) names.push_back(param.name.text);
  }
}

void survey_generic(Survey* survey, const ast::Name& name, const Resolution& found) {
  if (survey == nullptr || found.kind == Kind::Repeated) return;
  const auto kind = found.kind == Kind::VariantGeneric ? Referent::Kind::VariantGeneric : Referent::Kind::Item;
  survey->uses.push_back({name, {kind, found.def, static_cast<std::uint32_t>(found.index)}});
}

void offer_generics(Survey& survey, const Def& item, Namespace space) {
  for (const ParamDef* param : item.generics.params) {
    if (param->is_impl_trait || (param->is_const && space == Namespace::Types)) continue;
    survey.offers.push_back({param->name, {.def = param}});
  }
  const auto* function = item.as<FnDef>();
  if (function == nullptr || function->syntax == nullptr) return;
  std::uint32_t index = 0;
  for (const ast::GenericParam& param : function->syntax->variant_generics) {
    survey.offers.push_back({param.name.text, {Referent::Kind::VariantGeneric, function, index++}});
  }
}

}  // namespace

std::string describe_resolution(const Resolution& resolution, const ast::Name& name) {
  if (resolution.kind == Kind::Item) return fmt::format("{} `{}`", describe(*resolution.def), name.text);
  const bool is_param = resolution.kind == Kind::Param || resolution.kind == Kind::VariantGeneric;
  return fmt::format("{} `{}`", is_param ? "generic parameter" : "type", name.text);
}

bool is_in_unnamed_const(const Def* owner) {
  while (owner != nullptr && owner->kind == DefKind::Closure) owner = owner->parent;
  return owner != nullptr && is_unnamed_const(*owner);
}

std::optional<Paths::Generic> Paths::find_generic(const ast::Name& name, Namespace space, const NameContext& context) {
  const Def* def = context.owner != nullptr ? &enclosing_item(*context.owner) : nullptr;
  bool is_outer = false;
  for (const Scope* scope = context.scope; scope != nullptr && def != nullptr; scope = scope->outer()) {
    for (; def->kind != DefKind::Module && def->scope == scope; def = def->parent) {
      if (const auto found = find_own_generic(*def, name, space)) return Generic{*found, is_outer};
      is_outer = is_outer || !is_member(*def);
    }
    if (def->kind == DefKind::Module || names_.find_in(*scope, name.text, space)) break;
  }
  return std::nullopt;
}

Resolution Paths::check_generic(const Generic& generic, const ast::Name& name, const NameContext& context) {
  const Resolution& found = generic.resolution;
  if (generic.is_of_outer_item && found.kind != Kind::Repeated) {
    diagnostics_.error(codes::kOuterGeneric, name.span, "can't use `{}` of the outer item in a nested item", name.text)
        .note("an item inside a function is independent of it")
        .help(name.text == "Self" ? "write the type's name" : "give the nested item a generic parameter of its own");
    return {};
  }
  const bool is_generic =
      found.kind == Kind::Param || (found.kind == Kind::SelfType && !found.def->generics.params.empty());
  if (is_generic && is_in_unnamed_const(context.owner)) {
    diagnostics_
        .error(codes::kGenericInConstant, name.span, "the generic `{}` can't be used in a constant expression",
               name.text)
        .note(
            "an array's length or a const argument may be a const parameter alone, as in `[T; N]`, but may not "
            "compute with one");
    return {};
  }
  return found;
}

Resolution Paths::resolve(const ast::Path& path, std::size_t count, PathRole role, const NameContext& context,
                          const LocalNames& locals) {
  if (count == 0) return {};
  const Namespace space = role == PathRole::Value ? Namespace::Values : Namespace::Types;
  const Namespace first_space = count == 1 ? space : Namespace::Types;
  const ast::Name& first = path.segments[0].name;
  if (!path.is_global) {
    if (const auto generic = find_generic(first, first_space, context)) {
      survey_generic(names_.survey, first, generic->resolution);
      return check_generic(*generic, first, context);
    }
    if (is_at_cursor(names_.survey, first) && context.owner != nullptr) {
      offer_generics(*names_.survey, enclosing_item(*context.owner), space);
    }
  }
  names_.survey_path(path, count, space, *context.scope);
  const Walk walked = names_.walk(path, count, space, *context.scope);
  if (!walked.entry) {
    if (walked.last == 0 && report_special(first, first_space, context)) return {};
    std::vector<std::string> in_view;
    if (count == 1 && locals) in_view = locals();
    if (walked.last == 0 && context.owner != nullptr) {
      add_generic_names(enclosing_item(*context.owner), first_space, in_view);
    }
    names_.report_missing(path, count, walked, role, *context.scope, std::move(in_view));
    return {};
  }
  names_.report_access(path, walked);
  for (std::size_t index = 0; index < walked.last; ++index) reject_args(path.segments[index]);
  const ScopeEntry& entry = *walked.entry;
  if (entry.is_error() || entry.rival != nullptr || walked.private_at == walked.last) return {};
  return {.kind = entry.def != nullptr ? Kind::Item : Kind::Primitive,
          .def = entry.def,
          .type = entry.primitive,
          .last = walked.last};
}

const TraitDef* Paths::resolve_trait(const ast::Path& path, std::size_t count, const NameContext& context) {
  const Resolution found = resolve(path, count, PathRole::Trait, context);
  if (found.kind == Kind::Error) return nullptr;
  const auto* trait = found.item<TraitDef>();
  if (trait != nullptr && found.last + 1 == count) return trait;
  const ast::Name& name = path.segments[count - 1].name;
  diagnostics_
      .error(codes::kNotATrait, name.span, "expected a trait, found {}",
             found.last + 1 == count ? "the " + describe_resolution(found, name) : fmt::format("`{}`", name.text))
      .caret("not a trait");
  return nullptr;
}

bool Paths::report_special(const ast::Name& name, Namespace space, const NameContext& context) {
  const Namespace other = space == Namespace::Types ? Namespace::Values : Namespace::Types;
  if (const auto generic = find_generic(name, other, context)) {
    const bool wants_type = space == Namespace::Types;
    diagnostics_.error(wants_type ? codes::kNotAType : codes::kNotAValue, name.span, "expected a {}, found the {} `{}`",
                       wants_type ? "type" : "value", wants_type ? "const parameter" : "type parameter", name.text);
    return true;
  }
  if (name.text == "Self") {
    diagnostics_.error(codes::kSelfTypeOutsideImpl, name.span,
                       "`Self` exists only in an `impl`, a trait or the definition of a type");
    return true;
  }
  if (space == Namespace::Types) return false;
  if (context.owner != nullptr && report_outer_local(name, *context.owner)) return true;
  if (name.text != "self") return false;
  diagnostics_.error(codes::kSelfValueOutsideMethod, name.span,
                     "`self` exists only in a method with a `self` parameter");
  return true;
}

bool Paths::report_outer_local(const ast::Name& name, const Def& owner) {
  const Def* inner = &owner;
  while (inner->kind == DefKind::Closure) inner = inner->parent;
  const Def* function = inner->parent;
  while (function != nullptr && function->kind != DefKind::Fn) function = function->parent;
  if (function == nullptr || function->item == nullptr) return false;

  if (bindings_.empty()) {
    for (const ast::Pattern& pattern : program_.patterns) {
      if (const auto* binding = pattern.as<ast::NamePattern>())
        bindings_[binding->name.text].push_back(binding->name.span);
    }
  }
  const Span extent = inner->item != nullptr ? inner->item->span : inner->span;
  const Span before{extent.file, function->item->span.begin, extent.begin};
  const std::vector<Span>& spans = bindings_[name.text];
  const auto bound = std::find_if(spans.rbegin(), spans.rend(), [&](Span span) { return contains(before, span); });
  if (bound == spans.rend()) return false;
  if (inner->kind == DefKind::Fn) {
    diagnostics_
        .error(codes::kLocalInNestedFunction, name.span, "a nested function can't capture the variable `{}`", name.text)
        .help("pass it as an argument, or use a closure");
  } else {
    diagnostics_.error(codes::kLocalInConstant, name.span, "the variable `{}` is not a constant", name.text)
        .caret("a constant is needed here")
        .label(*bound, "this is known only at run time");
  }
  return true;
}

void Paths::reject_args(const ast::PathSegment& segment) {
  if (!segment.args) return;
  const ast::GenericArgs& args = *segment.args;
  if (args.args.empty() && args.lifetimes.empty() && args.bindings.empty()) return;
  diagnostics_.error(codes::kUnexpectedGenericArgs, args.span, "`{}` takes no generic arguments", segment.name.text);
}

}  // namespace polyc::declare
