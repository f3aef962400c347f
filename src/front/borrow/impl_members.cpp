#include "front/borrow/impl_members.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/support/suggest.h"
#include "front/borrow/codes.h"
#include "front/borrow/declaration_check.h"
#include "front/declare/substitute.h"

namespace polyc::borrow {
namespace {

/// The bounds that `function` adds to those of its trait or `impl`.
Predicates own_predicates(Items& items, const FnDef& function, VariantIndex variant) {
  const Predicates& inherited = items.predicates(*function.parent);
  const Predicates& all = items.predicates(function, variant);
  const auto bounds = all.bounds | std::views::drop(inherited.bounds.size());
  const auto outlives = all.outlives | std::views::drop(inherited.outlives.size());
  return {{bounds.begin(), bounds.end()}, {outlives.begin(), outlives.end()}};
}

}  // namespace

void compare_functions(Traits& traits, RegionShapes& shapes, const FnDef& own, const FnDef& declared,
                       VariantIndex variant) {
  Items& items = traits.items();
  const std::string mismatch = fmt::format("`{}` doesn't match the trait `{}`", own.name, declared.parent->name);
  const std::vector<std::uint32_t> own_early = items.own_lifetimes(own).early;
  const std::vector<std::uint32_t> declared_early = items.own_lifetimes(declared).early;
  if (own_early.size() != declared_early.size()) {
    items.diagnostics()
        .error(codes::kLifetimesUnlikeTrait, own.span, "{}: it has {}, not {}", mismatch,
               counted(own_early.size(), "early-bound lifetime"), declared_early.size())
        .note("a lifetime is early-bound if a bound names it, or if the result does and no parameter's type");
    return;
  }

  // The universal regions are the `impl`'s lifetimes, and then those of the trait's function.
  const auto& impl = *own.parent->as<ImplDef>();
  const Signature& promised = items.signature(declared, variant);
  TraitRef seen = items.trait_of(impl);
  std::vector<std::string> names = impl.generics.lifetimes;
  for (std::size_t index = seen.regions.size(); index < promised.region_count; ++index) {
    seen.regions.push_back({Region::Kind::Param, static_cast<std::uint32_t>(names.size())});
    names.push_back(index < declared.generics.lifetimes.size() ? declared.generics.lifetimes[index] : "'_");
  }
  seen.args.insert(seen.args.end(), own.generics.identity.begin() + own.generics.parent_count,
                   own.generics.identity.end());
  const declare::Substitution in_impl{items.types(), seen.args, seen.regions};

  DeclarationCheck check(traits, {&own, variant, &declared}, shapes, names, names.size());
  Relator& relator = check.relator();
  Predicates granted = items.predicates(impl);
  const Predicates declared_bounds = own_predicates(items, declared, variant);
  for (const Bound& bound : declared_bounds.bounds) granted.bounds.push_back(in_impl(bound));
  for (const Outlives& bound : declared_bounds.outlives) granted.outlives.push_back(in_impl(bound));
  relator.assume(std::move(granted));
  relator.assume_header(impl);
  for (const Type param : promised.params) relator.assume_well_formed(in_impl(param));
  relator.assume_well_formed(in_impl(promised.result));

  // Its late-bound lifetimes stay open, to be whatever suits.
  Substitution chosen = relator.identity();
  chosen.lifetimes.resize(impl.generics.lifetimes.size());
  chosen.lifetimes.resize(own.generics.lifetimes.size());
  for (std::size_t i = 0; i < own_early.size(); ++i) {
    chosen.lifetimes[own_early[i]] = relator.identity().lifetimes[seen.regions[declared_early[i]].index];
  }
  const Predicates asked = own_predicates(items, own, variant);
  const auto require = [&](const auto& bound) {
    check.expect(bound.span, codes::kStricterBound, mismatch + ": the trait's bounds don't imply this one");
    relator.require(bound, chosen);
  };
  std::ranges::for_each(asked.bounds, require);
  std::ranges::for_each(asked.outlives, require);

  check.expect(own.span, codes::kMemberMismatch,
               mismatch + ": it asks a parameter to live longer, or its result borrows from more");
  const Signature& given = items.signature(own, variant);
  const auto expected = [&](Type type) { return relator.instantiate(in_impl(type), relator.identity()); };
  for (std::size_t i = 0; i < given.params.size(); ++i) {
    relator.flow(expected(promised.params[i]), relator.instantiate(given.params[i], chosen));
    relator.require_implied(given.params[i], chosen);
  }
  relator.flow(relator.instantiate(given.result, chosen), expected(promised.result));
  relator.require_implied(given.result, chosen);
  check.finish();
}

}  // namespace polyc::borrow
