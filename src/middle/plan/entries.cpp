#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/ir/calls.h"
#include "middle/combine/shape.h"
#include "middle/passes.h"
#include "middle/plan/joins.h"
#include "middle/plan/moves.h"
#include "middle/plan/tiles.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

/// Larger elements gain nothing from being packed, and would take too many registers.
constexpr std::uint64_t kMaxPackSize = 128;
/// In expressions. Inlining all the calls of a larger kernel could keep the C++ compiler busy for long.
constexpr std::size_t kMaxSmallKernel = 10000;
/// A block of this size can be launched whatever registers its threads take.
constexpr std::uint32_t kSmallBlock = 256;

ir::EntryShape shape_for(const ir::Kernel& kernel) {
  if (kernel.plan.items != 0) return ir::EntryShape::Spread;
  if (kernel.plan.phases == Phases::Refill) return ir::EntryShape::Refilled;
  if (kernel.plan.phases == Phases::Pool) return ir::EntryShape::Pooled;
  if (kernel.plan.tile != 0) return kernel.hint_words != 0 ? ir::EntryShape::Hinted : ir::EntryShape::Regrouped;
  if (kernel.plan.cells == 1) return ir::EntryShape::OneCell;
  return kernel.can_copy_code ? ir::EntryShape::Packed : ir::EntryShape::InTurn;
}

ir::EntryParam entry_param(const ir::KernelParam& param, const ir::Entry& entry, const Plan& plan) {
  const poly::ParamProperties& kind = properties_of(param.kind);
  if (!kind.is_buffer() || size_of(param.element) == 0) return {};
  const std::uint64_t size = size_of(param.element);
  const std::uint32_t cells = entry.shape == ir::EntryShape::Packed ? plan.cells : entry.combining.neighbours;
  return {.is_packed = cells > 1 && kind.is_per_cell() && size * cells <= kMaxPackSize,
          // Only where it says something new, since nvcc then no longer marks the pointer's loads as read-only.
          .is_aligned = size % (2 * align_of(param.element)) == 0};
}

/// `cut_kernels` may have taken away the tile, or the phases, that the key was for.
void drop_unused_key(ir::Kernel& kernel, ir::Module& module) {
  if (kernel.key == nullptr || kernel.plan.tile != 0 || kernel.plan.sort != Sort::Tile || kernel.plan.items != 0)
    return;
  kernel.key = nullptr;
  remove_unused_items(module);
  if (std::exchange(kernel.hint_words, 0) == 0) return;
  kernel.hint_verdict = "not used, because the plan has no tile, and doesn't sort the whole launch";
}

/// The copy was made before the updates were marked.
void drop_interior_of_combined(ir::Kernel& kernel, ir::Module& module) {
  if (!kernel.interior || kernel.combined.buffers.empty()) return;
  kernel.interior.reset();
  remove_unused_items(module);
}

}  // namespace

void shape_entries(ir::Module& module) {
  for (ir::Kernel* each : module.kernels_and_twins()) {
    ir::Kernel& kernel = *each;
    drop_unused_key(kernel, module);
    ir::Entry& entry = kernel.entry.emplace(ir::Entry{.shape = shape_for(kernel)});
    plan::shape_joins(kernel, entry);
    combine::shape_combining(kernel, entry);
    drop_interior_of_combined(kernel, module);
    plan::shape_tiles(kernel, entry);
    for (const ir::KernelParam& param : kernel.params) entry.params.push_back(entry_param(param, entry, kernel.plan));
    // Given a bound, ptxas may spill in order to fit more blocks on a multiprocessor, which only a sort repays.
    entry.has_launch_bounds =
        kernel.plan.tile != 0 || kernel.plan.block > kSmallBlock || entry.combining.may_widen || kernel.plan.items != 0;
    entry.is_small = ir::fits_inlined(*kernel.function, kMaxSmallKernel);
    plan::shape_moves(kernel, entry);
  }
}

}  // namespace polyc::middle
