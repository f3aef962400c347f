// What the associated types of an `impl` must satisfy, apart from their trait's bounds.
#include <algorithm>
#include <span>
#include <unordered_set>

#include "front/check/implied.h"
#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/declare/privacy.h"
#include "front/declare/scope.h"
#include "front/syntax/items.h"

namespace polyc::well_formed {
namespace {

/// Whether a normalised type has a projection that an `impl` decides, which it keeps only if that never ends.
bool is_endless(Type type, Environment environment, Traits& traits, std::unordered_set<Type>& seen) {
  if (!type->has_projection || !seen.insert(type).second) return false;
  if (type->is(TypeKind::Projection) && traits.find_impl({type->def->parent->as<TraitDef>(), type->args}, environment))
    return true;
  return std::ranges::any_of(type->args, [&](Type arg) { return is_endless(arg, environment, traits, seen); });
}

/// Where the trait and every type of the header can be named.
const Scope* reach_of(const ImplDef& impl, Items& items) {
  const Scope* reach = impl.trait->visible_in;
  for (const Type arg : items.trait_of(impl).args) {
    for (const Def* hidden = declare::find_private_type(arg, reach);
         hidden != nullptr && declare::is_at_least(reach, hidden->visible_in);
         hidden = declare::find_private_type(arg, reach)) {
      reach = hidden->visible_in;
    }
  }
  return reach;
}

void check_clauses(const AliasDef& own, Traits& traits) {
  Items& items = traits.items();
  const std::size_t inherited = items.predicates(*own.parent).bounds.size();
  for (const Bound& bound : std::span(items.predicates(own).bounds).subspan(inherited)) {
    if (std::ranges::none_of(bound.trait.args, &TypeNode::has_param) || traits.holds(bound.trait, {own.parent}))
      continue;
    items.diagnostics().error(codes::kStricterBound, bound.span, "the trait's `{}` doesn't ask for `{}: {}`", own.name,
                              to_string(bound.trait.self()), to_string(bound.trait));
  }
}

}  // namespace

bool check_associated_type(const AliasDef& own, const AliasDef& declared, Traits& traits) {
  Items& items = traits.items();
  const Type type = items.type_of(own);
  if (type->has_error) return true;
  if (declared.item->as<ast::Alias>()->generics.clauses.empty()) check_clauses(own, traits);

  if (const Def* hidden = declare::find_private_type(type, reach_of(*own.parent->as<ImplDef>(), items))) {
    items.diagnostics()
        .error(codes::kPrivateInInterface, own.span, "`{}` is the private type `{}`, in an `impl` that is more visible",
               own.name, hidden->name)
        .label(hidden->span, "make this as visible as the `impl`'s trait and type");
  }

  std::unordered_set<Type> seen;
  if (!is_endless(traits.normalize(type, {&own}), {&own}, traits, seen) ||
      !are_projections_sound(type->erased, {&own}, traits))
    return true;
  items.diagnostics().error(codes::kProofOverflow, own.item->as<ast::Alias>()->type->span,
                            "the associated type `{}` is defined in terms of itself", own.name);
  return false;
}

}  // namespace polyc::well_formed
