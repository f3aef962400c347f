// The checks that `check_declarations` runs, each in a file of its own.
#pragma once

#include <span>
#include <vector>

#include "front/check/traits.h"
#include "front/check/well_formed/obligations.h"
#include "front/declare/items.h"

namespace polyc::well_formed {

/// From `impl` to the end of its `Self` type; the trait's name, if it is derived.
Span header_span(const ImplDef& impl);
/// Where the `Self` type is written; its declaration, if the `impl` is derived.
Span self_span(const ImplDef& impl, Items& items);

/// Sizes of fields, and unused parameters.
void check_adt(const AdtDef& adt, ItemObligations& obligations, Items& items);
/// That a `#[repr(transparent)]` type has at most one field that takes room. No type holds itself.
void check_transparent(const AdtDef& adt, Traits& traits);
/// Types that hold themselves. False if there is one.
bool check_finite(std::span<const Def* const> defs, Traits& traits);
/// That the fields have what a derive, or an `impl` of `Copy`, needs of them.
void check_fields_for(const ImplDef& impl, Traits& traits);

/// That the `impl` provides what its trait declares.
void check_against_trait(const ImplDef& impl, Traits& traits);
/// That the supertraits of what it must meet hold too. The `impl`s that prove those bounds may rest on this one.
void check_implied_bounds(const ImplDef& impl, Traits& traits);
/// That an `impl`'s associated type is finite, as visible as the `impl`, and asks for no more than `declared`. False if
/// not.
bool check_associated_type(const AliasDef& own, const AliasDef& declared, Traits& traits);
/// That the `impl` is this program's to write, and determines its own parameters. False if not.
bool check_impl_header(const ImplDef& impl, Items& items);
/// That no two `impl`s give one type the same trait, or the same inherent member.
void check_overlap(std::span<const ImplDef* const> impls, Traits& traits);

void check_kernel(const KernelDecl& kernel, Traits& traits);
/// That a reduction of this kind can join values of the type `data`.
void check_reduced(ParamKind kind, Type data, Span span, Traits& traits);
/// That other languages have the types of a foreign function, or of an export.
void check_shared_signature(const FnDef& function, Traits& traits);
void check_static(const ConstDef& constant, Traits& traits);
void check_test(const FnDef& test, Items& items);

}  // namespace polyc::well_formed
