#include "front/borrow/elaborate.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"

namespace polyc::borrow {
namespace {

/// Checking has reported an item with anything like as many.
constexpr std::size_t kMaxElaborated = 4'096;

}  // namespace

Predicates elaborated(Items& items, Predicates predicates) {
  std::vector<Bound>& bounds = predicates.bounds;
  for (std::size_t next = 0; next < bounds.size() && bounds.size() < kMaxElaborated; ++next) {
    const Bound bound = bounds[next];
    const declare::Substitution substitute{items.types(), bound.trait.args, bound.trait.regions,
                                           declare::binder_size(bound)};
    const Predicates& promised = items.promises(*bound.trait.trait);
    for (const Outlives& outlives : promised.outlives) predicates.outlives.push_back(substitute(outlives));
    for (const Bound& super : promised.bounds) {
      Bound implied = substitute(super);
      implied.span = bound.span;
      const bool is_new = std::ranges::count(bounds, implied.trait, &Bound::trait) == 0;
      if (is_new || !implied.projections.empty()) bounds.push_back(std::move(implied));
    }
  }
  return predicates;
}

Predicates elaborated(Items& items, const AliasDef& alias) {
  Predicates predicates = items.promises(alias);
  for (const Outlives& outlives : items.predicates(alias).outlives) {
    if (outlives.type == items.type_of(alias)) predicates.outlives.push_back(outlives);
  }
  return elaborated(items, std::move(predicates));
}

}  // namespace polyc::borrow
