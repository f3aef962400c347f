// All that follows from some bounds, with its regions.
#pragma once

#include "front/declare/items.h"

namespace polyc::borrow {

/// `predicates`, and what their traits' supertraits and lifetime bounds add.
Predicates elaborated(Items& items, Predicates predicates);

/// The same, for what a trait says of its associated type.
Predicates elaborated(Items& items, const AliasDef& alias);

}  // namespace polyc::borrow
