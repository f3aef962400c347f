#pragma once

#include "front/borrow/shape.h"
#include "front/check/traits.h"

namespace polyc::borrow {

/// A caller knows only the trait's function, so that of an `impl` must ask no more of its lifetimes, and give no less.
/// The two agree in all else.
void compare_functions(Traits& traits, RegionShapes& shapes, const FnDef& own, const FnDef& declared,
                       VariantIndex variant);

}  // namespace polyc::borrow
