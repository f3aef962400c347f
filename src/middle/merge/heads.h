#pragma once

#include <span>

#include "middle/merge/variant_body.h"

namespace polyc::middle::merge {

/// Rewrites each variant, keeping its meaning, so that a branch or loop that several variants have has one head in all
/// of them, and what is inside it can be shared. So it is with a division of floats. `function` has the variants'
/// locals.
void reconcile_heads(std::span<VariantBody> variants, ir::Function& function, Types& types);

}  // namespace polyc::middle::merge
