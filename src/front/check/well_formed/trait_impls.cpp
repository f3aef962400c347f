// Compares an `impl` with its trait.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/model/members.h"
#include "base/support/suggest.h"
#include "front/check/implied.h"
#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/syntax/items.h"

namespace polyc::well_formed {
namespace {

bool is_required(const Def& member) {
  if (const auto* function = member.as<FnDef>()) return function->syntax->body == nullptr && !function->is_intrinsic;
  const auto* constant = member.as<ConstDef>();
  return constant == nullptr || constant->value == nullptr;
}

std::span<const ParamDef* const> own_params(const Def& def) {
  return std::span(def.generics.params).subspan(def.generics.parent_count);
}

class FunctionComparison {
 public:
  FunctionComparison(const FnDef& own, const FnDef& declared, Traits& traits)
      : own_(own),
        declared_(declared),
        traits_(traits),
        items_(traits.items()),
        args_(items_.trait_of(*own.parent->as<ImplDef>()).args) {
    for (const ParamDef* param : own_params(own)) args_.push_back(param->type);
  }

  void run() {
    if (!compare_shape() || !compare_generics()) return;
    for (VariantIndex variant = 0; variant < own_.body_count(); ++variant) {
      const Diagnostics::VariantScope scope(items_.diagnostics(), items_.variant_context(own_, variant));
      compare_types(variant);
      compare_bounds(variant);
    }
  }

 private:
  Diagnostic& report(Code code, Span at, std::string_view message) {
    Diagnostic& error = items_.diagnostics().error(code, at, "`{}` doesn't match the trait `{}`: {}", own_.name,
                                                   declared_.parent->name, message);
    if (!declared_.is_library) error.label(declared_.span, "declared here");
    return error;
  }

  bool compare_shape() {
    const std::size_t count = declared_.syntax->params.size();
    if (own_.has_self && !declared_.has_self) {
      report(codes::kReceiverOnlyInImpl, own_.span, "it has `self`, which the trait's function hasn't");
    } else if (!own_.has_self && declared_.has_self) {
      report(codes::kReceiverOnlyInTrait, own_.span, "it lacks `self`");
    } else if (own_.syntax->params.size() != count) {
      report(codes::kParameterCount, own_.span,
             fmt::format("it has {}, not {}", counted(own_.syntax->params.size(), "parameter"), count));
    } else if (own_.is_unsafe != declared_.is_unsafe) {
      report(codes::kMemberMismatch, own_.span, own_.is_unsafe ? "it is `unsafe`" : "it lacks `unsafe`");
    } else if (own_.syntax->abi != declared_.syntax->abi) {
      report(codes::kMemberMismatch, own_.span, "it has another calling convention");
    } else if (own_.variants != declared_.variants) {
      report(codes::kMemberMismatch, own_.span,
             declared_.is_poly()
                 ? fmt::format("its variants must be {}, in this order", quoted_list(declared_.variants))
                 : "it is a `poly fn`");
    } else {
      return true;
    }
    return false;
  }

  bool compare_generics() {
    const auto own = own_params(own_);
    const auto declared = own_params(declared_);
    if (own.size() != declared.size()) {
      report(codes::kGenericCount, own_.span,
             fmt::format("it has {}, not {}", counted(own.size(), "generic parameter"), declared.size()));
      return false;
    }
    for (std::size_t index = 0; index < own.size(); ++index) {
      const ParamDef& param = *own[index];
      if (param.is_const != declared[index]->is_const || param.is_impl_trait != declared[index]->is_impl_trait ||
          (param.is_const && items_.type_of(param) != items_.type_of(*declared[index]))) {
        report(codes::kMemberMismatch, param.span, fmt::format("`{}` is another kind of parameter", param.name));
        return false;
      }
      if (declared[index]->may_be_unsized && !param.may_be_unsized) {
        report(codes::kStricterBound, param.span, fmt::format("`{}` must be `?Sized`", param.name));
      }
    }
    return true;
  }

  void compare_types(VariantIndex variant) {
    const Signature& own = items_.signature(own_, variant);
    const Signature& declared = items_.signature(declared_, variant);
    const auto compare = [&](Type mine, Type theirs, Span at) {
      const Type found = traits_.normalize(mine, {&own_, variant});
      const Type expected = traits_.normalize(items_.types().substitute(theirs, args_), {&own_, variant});
      if (found == expected || found->has_error || expected->has_error || lacks_alias(expected)) return true;
      report(codes::kMemberMismatch, at,
             fmt::format("expected `{}`, found `{}`", to_string(expected), to_string(found)));
      return false;
    };
    for (std::size_t index = 0; index < own.params.size(); ++index) {
      if (!compare(own.params[index], declared.params[index], own_.syntax->params[index].type->span)) return;
    }
    compare(own.result, declared.result, own_.syntax->result != nullptr ? own_.syntax->result->span : own_.span);
  }

  /// Whether `type` may be stuck on an associated type that is missing, which is another mistake.
  static bool lacks_alias(Type type) { return type->has_projection && !type->has_param; }

  void compare_bounds(VariantIndex variant) {
    const Environment granted{&own_, variant, &declared_};
    const std::size_t inherited = items_.predicates(*own_.parent).bounds.size();
    for (const Bound& bound : std::span(items_.predicates(own_, variant).bounds).subspan(inherited)) {
      if (std::ranges::any_of(bound.trait.args, &TypeNode::has_error)) continue;
      const auto differs = [&](const ProjectionBound& each) {
        return !each.type->has_error &&
               traits_.normalize(each.projection, granted) != traits_.normalize(each.type, granted);
      };
      if (traits_.holds(bound.trait, granted) && std::ranges::none_of(bound.projections, differs)) continue;
      report(codes::kStricterBound, bound.span,
             fmt::format("the trait's bounds don't imply this `{}: {}`", to_string(bound.trait.self()),
                         to_string(bound.trait)));
    }
  }

  const FnDef& own_;
  const FnDef& declared_;
  Traits& traits_;
  Items& items_;
  TypeList args_;  ///< For the trait's function, in terms of the `impl`'s.
};

void compare_constant(const Def& own, const Def& declared, const TypeList& args, Traits& traits) {
  Items& items = traits.items();
  const Type found = traits.normalize(items.type_of(own), {&own});
  const Type expected = traits.normalize(items.types().substitute(items.type_of(declared), args), {&own});
  if (found == expected || found->has_error || expected->has_error) return;
  items.diagnostics().error(codes::kMemberMismatch, own.span,
                            "`{}` doesn't match the trait `{}`: expected `{}`, found `{}`", own.name,
                            declared.parent->name, to_string(expected), to_string(found));
}

void check_alias_bounds(const Def& own, const AliasDef& declared, const TypeList& args, Traits& traits) {
  ItemObligations obligations(traits, {&own});
  const ast::Type* written = own.item->as<ast::Alias>()->type;
  for (const Bound& bound : traits.items().alias_bounds(declared)) {
    Diagnostic* error = obligations.require(substitute(bound, args, traits.items().types()),
                                            written != nullptr ? written->span : own.span);
    if (error != nullptr && !declared.is_library) error->label(bound.span, "required by this bound");
  }
}

void report_extra(const Def& member, const TraitDef& trait, Items& items) {
  if (items.is_broken_member(member.name)) return;
  Diagnostic& error = items.diagnostics().error(codes::kNotInTrait, member.span, "the trait `{}` has no {} `{}`",
                                                trait.name, describe(member), member.name);
  std::vector<std::string> names;
  for (const Def* each : trait.members) {
    if (each->kind == member.kind && items.is_visible(each->visible_in, *member.scope)) names.push_back(each->name);
  }
  if (const auto close = closest_name(member.name, names)) {
    error.fix(fmt::format("did you mean `{}`?", *close), member.span, *close);
  }
}

void check_members(const ImplDef& impl, const TypeList& args, Traits& traits) {
  Items& items = traits.items();
  const TraitDef& trait = *impl.trait;
  for (const Def* member : impl.members) {
    const Def* declared = find_like(trait.members, *member);
    if (declared == nullptr || !items.is_visible(declared->visible_in, *impl.scope)) {
      report_extra(*member, trait, items);
    } else if (const auto* function = member->as<FnDef>()) {
      FunctionComparison(*function, *declared->as<FnDef>(), traits).run();
    } else if (const auto* alias = declared->as<AliasDef>()) {
      if (check_associated_type(*member->as<AliasDef>(), *alias, traits))
        check_alias_bounds(*member, *alias, args, traits);
    } else {
      compare_constant(*member, *declared, args, traits);
    }
  }
  const auto is_nameless = [](const ast::Item* item) { return item->is<ast::Error>() && item->name.text.empty(); };
  if (std::ranges::any_of(impl.item->as<ast::Impl>()->items, is_nameless)) return;
  std::vector<std::string> missing;
  for (const Def* declared : trait.members) {
    if (is_required(*declared) && find_like(impl.members, *declared) == nullptr &&
        !items.is_broken_member(declared->name)) {
      missing.push_back(declared->name);
    }
  }
  if (missing.empty()) return;
  items.diagnostics().error(codes::kMissingMember, header_span(impl), "this `impl` of `{}` lacks {}", trait.name,
                            quoted_list(missing));
}

}  // namespace

void check_against_trait(const ImplDef& impl, Traits& traits) {
  Items& items = traits.items();
  const TypeList& args = items.trait_of(impl).args;
  ItemObligations obligations(traits, {&impl});
  obligations.require_predicates(*impl.trait, args, impl.span);
  for (const Bound& bound : items.supertraits(*impl.trait)) {
    if (Diagnostic* error = obligations.require(substitute(bound, args, items.types()), self_span(impl, items))) {
      error->note(fmt::format("`{}` is a supertrait of `{}`", bound.trait.trait->name, impl.trait->name));
    }
  }
  if (!impl.is_derived) check_members(impl, args, traits);
}

void check_implied_bounds(const ImplDef& impl, Traits& traits) {
  Items& items = traits.items();
  TypeList args = items.trait_of(impl).args;
  std::ranges::transform(args, args.begin(), &TypeNode::erased);
  std::vector<Bound> implied;
  for (const Bound& bound : items.supertraits(*impl.trait)) elaborate(items, bound, args, implied);
  for (const Def* member : impl.trait->members) {
    const auto* alias = member->as<AliasDef>();
    if (alias == nullptr || !alias->item->as<ast::Alias>()->generics.clauses.empty()) continue;
    for (const Bound& bound : items.alias_bounds(*alias)) elaborate(items, bound, args, implied);
  }
  ItemObligations obligations(traits, {&impl});
  for (const Bound& bound : implied) {
    if (Diagnostic* error = obligations.require(bound, self_span(impl, items))) {
      error->note(fmt::format("`{}` implies it, through supertraits", impl.trait->name));
      return;
    }
  }
}

}  // namespace polyc::well_formed
