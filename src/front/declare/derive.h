// The `impl`s that the compiler writes: for `#[derive]`, for tuples, and within an enumset.
#pragma once

#include "front/declare/queries.h"

namespace polyc::declare {

void derive_impls(const AdtDef& adt, Queries& queries);
void derive_tuple_impls(Queries& queries);

Type derived_self_type(const ImplDef& impl, Queries& queries);
TraitRef derived_trait(const ImplDef& impl, Queries& queries);
Predicates derived_predicates(const ImplDef& impl, Queries& queries);
Signature derived_signature(const FnDef& method, Queries& queries);

}  // namespace polyc::declare
