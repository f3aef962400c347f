#include <algorithm>
#include <vector>

#include "base/model/foreign.h"
#include "front/check/well_formed.h"
#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/check/well_formed/param_set.h"
#include "front/declare/attributes.h"
#include "front/declare/definitions.h"
#include "front/syntax/items.h"

namespace polyc {
namespace well_formed {
namespace {

bool is_in_trait(const Def& def) { return declare::is_member(def) && def.parent->kind == DefKind::Trait; }

bool is_in_trait_impl(const Def& def) {
  const auto* impl = def.parent->as<ImplDef>();
  return impl != nullptr && declare::is_member(def) && impl->item->as<ast::Impl>()->trait;
}

bool is_concrete(const Bound& bound) {
  return std::ranges::none_of(bound.trait.args, &TypeNode::has_param) &&
         std::ranges::none_of(bound.projections, [](const ProjectionBound& each) { return each.type->has_param; });
}

void check_bound(const Bound& bound, ItemObligations& obligations) {
  obligations.require_predicates(*bound.trait.trait, bound.trait.args, bound.span);
  // A bound on concrete types, such as a variant generic, is a fact or a mistake: no caller could make it true.
  if (is_concrete(bound)) obligations.require_unassumed(bound, bound.span);
}

void check_bounds(const Def& def, VariantIndex variant, ItemObligations& obligations, Items& items) {
  const auto is_own = [&](const Bound& bound) {
    const Span item = def.item->span;
    return bound.span != def.span && bound.span.file == item.file && bound.span.begin >= item.begin &&
           bound.span.end <= item.end;
  };
  const auto check_all = [&](const std::vector<Bound>& bounds) {
    for (const Bound& bound : bounds) {
      if (is_own(bound)) check_bound(bound, obligations);
    }
  };
  check_all(items.predicates(def, variant).bounds);
  if (const auto* trait = def.as<TraitDef>()) check_all(items.supertraits(*trait));
  if (const auto* alias = def.as<AliasDef>()) check_all(items.alias_bounds(*alias));
}

void check_receiver(const FnDef& function, Type receiver, Items& items) {
  if (!is_in_trait(function) && function.parent->kind != DefKind::Impl) return;
  const Type self = is_in_trait(function) ? function.generics.identity[0] : items.type_of(*function.parent)->erased;
  if (receiver->has_error || self->has_error || receiver == self) return;
  if (receiver->is(TypeKind::Ref) && receiver->pointee() == self) return;
  items.diagnostics()
      .error(codes::kReceiverType, function.syntax->params[0].type->span, "`self` can't have the type `{}`",
             to_string(receiver))
      .note("its type is `Self`, `&Self` or `&mut Self`");
}

void check_bodiless_params(const ast::Function& function, Diagnostics& diagnostics) {
  for (const ast::Param& param : function.params) {
    const ast::Pattern& pattern = *param.pattern;
    const auto* name = pattern.as<ast::NamePattern>();
    const bool is_name = name != nullptr && !name->is_ref && name->subpattern == nullptr;
    if (is_name ? !name->is_mutable : pattern.is<ast::WildcardPattern>() || pattern.is<ast::Error>()) continue;
    diagnostics
        .error(is_name ? codes::kMutWithoutBody : codes::kPatternWithoutBody, pattern.span,
               "a function with no body has only names for its parameters, and no patterns")
        .help(is_name ? "remove `mut`; an `impl` can add it" : "write a name, or `_`");
  }
}

/// A default that doesn't depend on other parameters must meet the bounds on its own.
void check_default(const ParamDef& param, ItemObligations& obligations, Items& items) {
  const Type value = param.is_const ? nullptr : items.default_of(param);
  if (value == nullptr || value->has_param) return;
  if (!param.may_be_unsized) obligations.require_sized(value, param.span, "the default");
  TypeList args = param.parent->generics.identity;
  args[param.type->number] = value;
  for (const Bound& bound : items.predicates(*param.parent).bounds) {
    const Bound given = substitute(bound, args, items.types());
    if (std::ranges::any_of(bound.trait.args, &TypeNode::has_param) && is_concrete(given))
      obligations.require_unassumed(given, bound.span);
  }
}

void check_function(const FnDef& function, VariantIndex variant, ItemObligations& obligations, Items& items) {
  const ast::Function& syntax = *function.syntax;
  const Signature& signature = items.signature(function, variant);
  if (function.has_self) check_receiver(function, signature.params[0]->erased, items);
  if (function.is_const && (is_in_trait(function) || is_in_trait_impl(function))) {
    items.diagnostics().error(codes::kConstInTrait, function.span, "a trait's function can't be `const`");
  }
  if (syntax.body == nullptr) {
    if (is_in_trait(function)) check_bodiless_params(syntax, items.diagnostics());
    if (is_in_trait(function) || function.is_intrinsic || as_foreign(&function) != nullptr) return;
    items.diagnostics().error(codes::kMissingDefinition, function.span, "the function `{}` needs a body",
                              function.name);
    return;
  }
  for (std::size_t index = 0; index < syntax.params.size(); ++index) {
    obligations.require_sized(signature.params[index], syntax.params[index].type->span, "a parameter");
  }
  if (syntax.result != nullptr) obligations.require_sized(signature.result, syntax.result->span, "a result");
}

void check_constant(const ConstDef& constant, ItemObligations& obligations, Traits& traits) {
  if (constant.value == nullptr && !is_in_trait(constant)) {
    traits.items().diagnostics().error(codes::kMissingDefinition, constant.span, "the constant `{}` needs a value",
                                       constant.name);
  }
  if (constant.value != nullptr)
    obligations.require_sized(traits.items().type_of(constant), constant.span, "a constant");
  if (!constant.is_static) return;
  check_static(constant, traits);
  if (Diagnostic* error = obligations.require(
          {{&traits.items().lang_trait(Lang::Sync), {traits.items().type_of(constant)}}}, constant.span)) {
    error->note("every cell shares a static");
  }
}

/// As in Rust, its lifetimes and constants may go unused.
void check_free_alias(const AliasDef& alias, Items& items) {
  const Type type = items.type_of(alias);
  if (type->has_error) return;
  ParamSet used(alias);
  used.add(type, declare::Occurring::Any);
  for (const ParamDef* param : alias.generics.params) {
    if (param->is_const || used.has_param(param->type->number)) continue;
    items.diagnostics()
        .error(codes::kUnusedAliasParam, param->span, "the parameter `{}` is never used", param->name)
        .help(fmt::format("remove it, or use it in the definition of `{}`", alias.name));
  }
}

void check_item(const Def& def, VariantIndex variant, Traits& traits) {
  Items& items = traits.items();
  const std::vector<WrittenType> written = items.written_types(def, variant);
  // As in Rust, a free alias is checked where it is used.
  if (def.kind == DefKind::Alias && !is_in_trait(def) && !is_in_trait_impl(def)) {
    if (def.parent->kind != DefKind::Impl) return check_free_alias(*def.as<AliasDef>(), items);
    items.diagnostics().error(codes::kRefused, def.span, "only a trait and its `impl`s can have an associated type");
    return;
  }
  ItemObligations obligations(traits, {&def, variant});
  for (const WrittenType& each : written) obligations.check_type(each.type, each.span);
  check_bounds(def, variant, obligations, items);
  if (def.kind == DefKind::Adt || def.kind == DefKind::Trait) {
    for (const ParamDef* param : def.generics.params) check_default(*param, obligations, items);
  }
  if (const auto* function = def.as<FnDef>()) check_function(*function, variant, obligations, items);
  if (const auto* constant = def.as<ConstDef>()) check_constant(*constant, obligations, traits);
  if (const auto* adt = def.as<AdtDef>()) check_adt(*adt, obligations, items);
}

void check_impls(std::span<const Def* const> defs, Traits& traits) {
  std::vector<const ImplDef*> valid;
  for (const Def* def : defs) {
    const auto* impl = def->as<ImplDef>();
    if (impl == nullptr || !check_impl_header(*impl, traits.items())) continue;
    valid.push_back(impl);
    if (impl->trait == nullptr) continue;
    check_against_trait(*impl, traits);
    check_fields_for(*impl, traits);
  }
  check_overlap(valid, traits);
  // Last, since a bound that another `impl` misses is that one's mistake.
  for (const ImplDef* impl : valid) {
    if (impl->trait != nullptr && !traits.items().diagnostics().has_errors()) check_implied_bounds(*impl, traits);
  }
}

}  // namespace
}  // namespace well_formed

void check_declarations(Traits& traits, bool library_too) {
  Items& items = traits.items();
  std::span<const Def* const> defs = items.defs();
  if (!library_too) defs = {std::ranges::partition_point(defs, &Def::is_library), defs.end()};

  const bool is_finite = well_formed::check_finite(defs, traits);
  for (const Def* def : defs) {
    if (def->item == nullptr || def->kind == DefKind::Module) continue;
    const auto* function = def->as<FnDef>();
    const VariantIndex count = function != nullptr ? function->body_count() : 1;
    for (VariantIndex variant = 0; variant < count; ++variant) well_formed::check_item(*def, variant, traits);
    if (is_finite && def->kind == DefKind::Adt) well_formed::check_transparent(*def->as<AdtDef>(), traits);
    if (is_finite && function != nullptr && (as_foreign(def) != nullptr || declare::is_exported(*def->item))) {
      well_formed::check_shared_signature(*function, traits);
    }
  }
  well_formed::check_impls(defs, traits);
  for (const KernelDecl& kernel : items.kernels()) {
    if (is_finite) well_formed::check_kernel(kernel, traits);
  }
  for (const TestDecl& test : items.tests()) well_formed::check_test(*test.function, items);
}

}  // namespace polyc
