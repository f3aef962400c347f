// Compares concrete IR by what it does. Spans, and the names of constants, don't count.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/ir/ir.h"

namespace polyc::middle::merge {

/// All of a statement but the bodies of its arms. The origin is part of it.
bool same_head(const ir::Stmt& a, const ir::Stmt& b);
bool same_arm_values(const ir::Stmt& a, const ir::Stmt& b);
/// Whether two functions from one source may stand for each other.
bool same(const ir::Function& a, const ir::Function& b);

std::size_t hash_head(const ir::Stmt& stmt);
std::size_t hash_of(const ir::Function& function);

/// Identifies the function or closure in the source that `function` was made from, whatever the variant.
const void* source_of(const ir::Function& function);

/// The call that `stmt` assigns, or null.
const ir::Expr* call_in(const ir::Stmt& stmt);
/// Whether `place` is one part of a local, whatever the values of the others.
bool has_fixed_address(const ir::Expr& place);
/// Whether `stmt`, in a merged function, is a switch on its variant.
bool is_guard(const ir::Stmt& stmt);
/// Whether control never goes on from `stmt` to the statement after it.
bool is_exit(const ir::Stmt& stmt);
bool is_unreachable(const ir::Block& block);
/// The number of statements, at any depth.
std::uint64_t weight_of(const ir::Stmt& stmt);

/// The last arm of a `Switch` whose other arms have every value that can come.
ir::Arm unreachable_arm(const ir::Stmt& owner);

}  // namespace polyc::middle::merge
