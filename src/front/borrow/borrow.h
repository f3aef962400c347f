#pragma once

#include <span>
#include <unordered_set>

#include "base/ir/ir.h"

namespace polyc {

class Traits;

/// Reports what breaks Rust's rules for lifetimes outside bodies. It passes over the items that have errors already.
/// Gives the items whose own types are ill-formed, and whose bodies would only repeat that.
std::unordered_set<const Def*> check_declared_lifetimes(Traits& traits, bool library_too);

/// Reports what breaks Rust's rules for initialisation, moves, mutability and borrows in one variant's generic IR,
/// and in the closures inside it, which are given inner ones first.
void check_borrows(Traits& traits, const ir::Function& function,
                   std::span<const std::unique_ptr<ir::Function>> closures);

/// The moves and assignments in the body of a promoted constant.
void check_promoted(Traits& traits, const ir::Function& promoted);

}  // namespace polyc
