#include "middle/combine/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include "middle/analysis/costs.h"

namespace polyc::middle::combine {
namespace {

using ir::EntryShape;

/// In instructions: of a light cell, and of the work that repays a block's own updates of the buffers.
constexpr double kLightCost = 100;
constexpr double kRepayingWork = 1 << 20;
constexpr double kMostRepayingCells = 4096;

/// In bytes of shared memory. A block can have 48 KiB without asking the driver, but more than the second would leave
/// a multiprocessor too few warps for a kernel that has other work.
constexpr std::uint32_t kAllRoom = 47 << 10;
constexpr std::uint32_t kModestRoom = 17 << 10;
constexpr std::uint32_t kRoomBesideJoins = 9 << 10;
/// The sort of a larger tile leaves too little.
constexpr std::uint32_t kLargestTile = 4096;

bool can_last(const ir::Kernel& kernel, EntryShape shape) {
  const bool is_in_order = shape == EntryShape::OneCell || shape == EntryShape::InTurn || shape == EntryShape::Packed;
  return is_in_order && !kernel.has_joins();
}

/// A kernel that streams its results out is a tenth faster with many short blocks, which only copies would make costly.
bool gains_from_few_blocks(const ir::Kernel& kernel) {
  const auto is_output = [](const ir::KernelParam& param) {
    return properties_of(param.kind).is_written() && !properties_of(param.kind).is_atomic();
  };
  return std::ranges::none_of(kernel.params, is_output) ||
         !std::ranges::all_of(kernel.combined.buffers, &ir::CombinedBuffer::is_in_registers);
}

std::uint32_t repaying_cells(const ir::Kernel& kernel) {
  double updates = 0;
  for (const ir::CombinedBuffer& buffer : kernel.combined.buffers)
    updates += static_cast<double>(buffer.updates.size());
  const double for_one = std::min(kRepayingWork / std::max(kernel.combined.cost, 1.0), kMostRepayingCells);
  return std::max(static_cast<std::uint32_t>(for_one * updates), kernel.plan.block);
}

std::uint32_t room_for(const ir::Kernel& kernel, const ir::Entry& entry, bool may_widen) {
  if (kernel.has_joins()) return entry.joins_in_block ? kRoomBesideJoins : 0;
  if (entry.shape == EntryShape::Pooled || kernel.plan.tile > kLargestTile) return 0;
  return may_widen ? kAllRoom : kModestRoom;
}

/// In shared memory, one instruction counts all the lanes that come to an element. They take turns at any other update
/// of a 32-bit integer. The rest are loops, which whole warps repeat when they meet.
std::uint32_t most_copies_for(const ir::CombinedBuffer& buffer, Type element) {
  if (element->is_float() || size_of(element) != sizeof(std::uint32_t)) return poly::Combining::kWidest;
  return buffer.only_counts ? 1 : Plan::kWarp;
}

/// The planner counts an update as a costly access, which on chip it is not.
std::uint32_t neighbours_for(const ir::Kernel& kernel, EntryShape shape, bool is_light) {
  if (shape == EntryShape::Packed) return kernel.plan.cells;
  return shape == EntryShape::OneCell && is_light && !kernel.asked.cells ? cells_in_vector(kernel) : 1;
}

}  // namespace

void shape_combining(const ir::Kernel& kernel, ir::Entry& entry) {
  const ir::Combined& combined = kernel.combined;
  if (combined.buffers.empty() || kernel.plan.block % Plan::kWarp != 0 || kernel.together != nullptr) return;
  poly::Combining combining = {.is_light = combined.cost <= kLightCost && !combined.has_loops};
  combining.may_widen = combining.is_light && can_last(kernel, entry.shape) && !kernel.asked.block &&
                        std::has_single_bit(kernel.plan.block) && gains_from_few_blocks(kernel);
  combining.room = room_for(kernel, entry, combining.may_widen);
  for (const ir::CombinedBuffer& buffer : combined.buffers) {
    const auto argument = kernel.argument_number(buffer.param);
    if (!buffer.is_in_registers && (combining.room == 0 || argument >= std::numeric_limits<std::uint64_t>::digits))
      continue;
    entry.combined.push_back(buffer);
    combining.has_registers |= buffer.is_in_registers;
    if (buffer.is_in_registers) continue;
    combining.copied |= std::uint64_t{1} << argument;
    combining.most_copies =
        std::max(combining.most_copies, most_copies_for(buffer, kernel.params[buffer.param].element));
  }
  if (entry.combined.empty()) return;
  if (can_last(kernel, entry.shape)) {
    combining.neighbours = neighbours_for(kernel, entry.shape, combining.is_light);
    combining.repaying_cells = repaying_cells(kernel);
    entry.shape = EntryShape::Lasting;
  }
  entry.combining = combining;
}

std::vector<std::string> describe_atomics(const ir::Kernel& kernel) {
  const ir::Entry& entry = kernel.entry.value();
  std::vector<std::string> verdicts;
  for (const ir::CombinedBuffer& buffer : kernel.combined.buffers) {
    const ir::KernelParam& param = kernel.params[buffer.param];
    std::string where = "in each thread's registers";
    if (std::ranges::count(entry.combined, buffer.param, &ir::CombinedBuffer::param) == 0) {
      where = "on the CPU alone, because this plan's blocks can't";
    } else if (!buffer.is_in_registers) {
      where = fmt::format("in each block's shared memory, if it has at most {} elements",
                          entry.combining.room / size_of(param.element) - 1);
    }
    verdicts.push_back(fmt::format("`{}` is combined {}", param.name, where));
  }
  verdicts.insert(verdicts.end(), kernel.combined.verdicts.begin(), kernel.combined.verdicts.end());
  return verdicts;
}

}  // namespace polyc::middle::combine
