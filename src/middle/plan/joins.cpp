#include "middle/plan/joins.h"

#include <algorithm>
#include <bit>

#include "middle/cut/waiting.h"
#include "middle/plan/callees.h"

namespace polyc::middle::plan {
namespace {

constexpr std::uint64_t kLargeJoins = 256;
/// Of the values that a thread holds, and of its elements of one argument, in bytes.
constexpr std::uint64_t kMostHeld = 128;
constexpr std::uint64_t kMostLoaded = 64;
/// In instructions of a thread. With more, a small launch would wait long for its few threads.
constexpr double kMostWork = 640;
/// What a block's joins take of its shared memory. With more, a multiprocessor would hold few blocks.
constexpr std::uint64_t kMostShared = 36 << 10;

}  // namespace

std::uint64_t joined_bytes(const ir::Kernel& kernel) {
  std::uint64_t bytes = 0;
  for (const ir::KernelParam& param : kernel.params) bytes += param.joining ? size_of(param.joining->value) : 0;
  return bytes;
}

bool has_large_joins(const ir::Kernel& kernel) { return joined_bytes(kernel) > kLargeJoins; }

std::uint32_t cells_for_joins(const ir::Kernel& kernel, std::uint32_t cells, double work, double loads) {
  std::uint64_t moved = 1;
  bool writes = false;
  bool appends = false;
  for (const ir::KernelParam& param : kernel.params) {
    const poly::ParamProperties& kind = properties_of(param.kind);
    if (kind.is_row() || kind.is_unchecked()) return cells;
    if (kind.is_per_cell()) moved = std::max(moved, size_of(param.element));
    writes |= kind.is_per_cell() && kind.is_written();
    appends |= kind.is_appended();
  }
  // More cells share the cost of joining. The cache makes up for loads that aren't side by side, but less so for
  // stores.
  const std::uint64_t most_moved = writes ? (appends ? kMostLoaded / 2 : 0) : kMostLoaded;
  const double most_loads = appends ? Plan::kMaxCells : Plan::kMaxCells / 2;
  const double by_cost =
      std::min(kMostWork / std::max(work, 1.0), loads == 0 ? Plan::kMaxCells : most_loads / std::max(loads, 1.0));
  const std::uint64_t wanted =
      calls_cuda(kernel) ? 0 : std::min(most_moved / moved, static_cast<std::uint64_t>(by_cost));
  const std::uint64_t most = std::max<std::uint64_t>(kMostHeld / joined_bytes(kernel), 1);
  return static_cast<std::uint32_t>(std::bit_floor(std::min(std::max<std::uint64_t>(wanted, cells), most)));
}

void shape_joins(const ir::Kernel& kernel, ir::Entry& entry) {
  const Plan& plan = kernel.plan;
  if (!kernel.has_joins() || (entry.shape != ir::EntryShape::OneCell && entry.shape != ir::EntryShape::Packed)) return;
  if (!std::has_single_bit(plan.block) || plan.block < Plan::kWarp || !std::has_single_bit(plan.cells)) return;
  // A block's threads wait for each other, and for earlier blocks.
  if (calls_cuda(kernel) || cut::may_wait_for_other_cells(*kernel.function)) return;

  std::uint64_t shared = 0;
  std::uint64_t appendings = 0;
  for (const ir::KernelParam& param : kernel.params) {
    if (!param.joining) continue;
    const bool appends = properties_of(param.kind).is_appended();
    appendings += appends ? 1 : 0;
    shared += plan.block / Plan::kWarp * (appends ? sizeof(std::uint64_t) : size_of(param.joining->value));
  }
  entry.joins_in_block = shared <= kMostShared;
  if (entry.joins_in_block && appendings != 0) {
    entry.stage_bytes = static_cast<std::uint32_t>((kMostShared - shared) / appendings);
  }
}

}  // namespace polyc::middle::plan
