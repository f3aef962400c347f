#pragma once

#include "front/check/body.h"

namespace polyc {

class Traits;
struct VariantFacts;

/// Reports each `match` and `polymatch value` under `root` that misses a value, each refutable pattern where an
/// irrefutable one must stand (the owner's parameters too), and each empty range pattern. `body` has no errors.
/// Notes in `facts` which arms a value can reach.
void check_exhaustiveness(Traits& traits, const Body& body, const ast::Expr& root, VariantFacts& facts);

}  // namespace polyc
