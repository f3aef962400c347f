#pragma once

#include <cstddef>
#include <unordered_set>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::ir {

/// Whether the library calls `function` only under `is_on_cpu`, for a result that a GPU gets in another way.
bool is_only_for_cpu(const Function& function);

/// For a GPU, what `is_only_for_cpu` is taken to have no body.
enum class CodeFor : bool { Any, Gpu };

/// The concrete function `root` and all that it reaches, each after those that it calls. Skips what is in `visited`,
/// and adds the rest to it.
std::vector<const Function*> callees_first(const Function& root, std::unordered_set<const Function*>& visited,
                                           CodeFor device = CodeFor::Any);

/// Whether `root` has at most `limit` expressions once every call in it is inlined, on a GPU.
bool fits_inlined(const Function& root, std::size_t limit);

}  // namespace polyc::ir
