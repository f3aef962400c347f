#pragma once

#include <span>

#include "middle/merge/variant_body.h"

namespace polyc::middle::merge {

/// A constant that differs by variant, such as a variant generic, needs a guard wherever a temporary takes it. Where
/// that happens more than once, the variants now set one local at their start instead. `function` has the variants'
/// locals.
void hoist_variant_constants(std::span<VariantBody> variants, const ir::Function& function);

}  // namespace polyc::middle::merge
