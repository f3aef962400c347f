#include "middle/plan/tiles.h"

#include <fmt/core.h>

#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/ir/calls.h"
#include "middle/analysis/costs.h"
#include "middle/plan/callees.h"

namespace polyc::middle::plan {
namespace {

// Measured on Hopper.
constexpr std::uint32_t kLongestColumn = 8;
constexpr std::uint32_t kBlockAlongZ = 128;
/// In instructions, as the model counts them before neighbours share any.
constexpr double kMostWorkOfColumn = 4096;

/// In expressions, over a column. nvcc takes minutes over more.
constexpr std::size_t kLongestCode = 49152;

std::uint32_t best_column(const ir::Function& interior) {
  const double work = Costs().of(interior).mixed;
  std::uint32_t cells = kLongestColumn;
  while (cells > 1 && cells * work > kMostWorkOfColumn) cells /= 2;
  return cells;
}

}  // namespace

void shape_tiles(ir::Kernel& kernel, ir::Entry& entry) {
  Plan& plan = kernel.plan;
  if (!kernel.interior || !kernel.interior->column_axis() || kernel.has_joins() || calls_cuda(kernel)) return;
  using enum ir::EntryShape;
  if (entry.shape != OneCell && entry.shape != Packed && entry.shape != InTurn) return;
  if (!std::has_single_bit(plan.block) || !std::has_single_bit(plan.cells)) return;
  const ir::Function& interior = *kernel.interior->function;
  const std::uint32_t cells = kernel.asked.cells || kernel.is_plan_given ? plan.cells : best_column(interior);
  if (!ir::fits_inlined(interior, kLongestCode / cells)) return;
  plan.cells = cells;
  if (!kernel.asked.block && !kernel.is_plan_given && kernel.interior->column_axis() == 2U) plan.block = kBlockAlongZ;
  entry.shape = Tiled;
}

std::string describe_stencil(const ir::Kernel& kernel) {
  if (!kernel.interior) return "";
  if (kernel.cut) return "on the CPU, its interior has a copy of its own";
  if (kernel.entry.value().shape != ir::EntryShape::Tiled) return "its interior has a copy of its own";
  return fmt::format("its interior has a copy of its own, which a GPU runs in tiles, with columns along {}",
                     "xyz"[kernel.interior->column_axis().value()]);
}

}  // namespace polyc::middle::plan
