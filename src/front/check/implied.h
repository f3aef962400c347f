// What a bound or a type says beyond its own words.
#pragma once

#include <vector>

#include "front/check/traits.h"

namespace polyc {

/// Adds `bound` with `args` substituted, and all that it implies through supertraits, erased.
void elaborate(Items& items, const Bound& bound, const TypeList& args, std::vector<Bound>& implied);

/// Whether the trait of each projection in `type` holds. Normalising takes that on trust.
bool are_projections_sound(Type type, Environment environment, Traits& traits);

}  // namespace polyc
