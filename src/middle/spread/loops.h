// Finds the loops of `poly::par`. `runtime/library/poly/par/loops.poly` says what may be relied on.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_set>
#include <vector>

#include "base/ir/module.h"

namespace polyc::middle::spread {

using Functions = std::unordered_set<const ir::Function*>;

/// Whether `function` is one of the library's two loops. Its parameters are a job and a count.
bool is_parallel_loop(const ir::Function& function);

/// The loops that a team of lanes can share out, and that the concrete or scheduled `kernel` reaches outside any other.
std::vector<ir::ParallelLoop> find_loops(const ir::Function& kernel);

Functions functions_of(std::span<const ir::ParallelLoop> loops);
/// The functions through which `kernel` reaches one of the `loops`, outside any other loop.
Functions holders_of(const ir::Function& kernel, const Functions& loops);

/// The parts of the place `job`, which is a loop's first argument.
ir::Expr source_of(const ir::ParallelLoop& loop, const ir::Expr& job);
ir::Expr operator_of(const ir::Expr& job);
/// The fields of `source` that are slices with an element for each item. Mutable ones come first.
std::vector<ir::Expr> rows_of(const ir::Expr& source);
/// Those of which each item is a chunk.
std::vector<ir::Expr> chunked_slices_of(const ir::Expr& source);

/// Gives the lightest loop the plan's `items`, and the others fewer, so that a lane spends about as long on each.
void share_items(std::vector<ir::ParallelLoop>& loops, std::uint32_t items);

/// What `join_together` and `each_together` take.
struct TileShape {
  std::uint32_t length = 1;  ///< Of a run of neighbours.
  std::uint32_t runs = 1;
  bool copies_rows = false;  ///< Items get copies of their elements, which move as vectors.
};

/// A copy is stored whole, also where no item changed it. So none is made of what `others_may_write` meanwhile.
TileShape shape_of(const ir::ParallelLoop& loop, bool others_may_write);

}  // namespace polyc::middle::spread
