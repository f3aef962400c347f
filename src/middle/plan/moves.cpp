#include "middle/plan/moves.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "middle/analysis/costs.h"
#include "middle/cut/waiting.h"
#include "middle/plan/callees.h"
#include "middle/plan/element_use.h"
#include "middle/plan/joins.h"
#include "poly/device/launch.h"

namespace polyc::middle::plan {
namespace {

using poly::device::kVectorSize;
using poly::device::natural_alignment;

/// With more work than so many times what its memory takes, a kernel has better uses for registers, and for shared
/// memory.
constexpr double kMostWorkToHold = 4;
constexpr double kMostWorkForLines = 10;
/// Of one argument, over a thread's cells.
constexpr std::uint64_t kMostHeldWords = 48;
/// A block may declare no more shared memory.
constexpr std::uint64_t kMostLineBytes = 48 << 10;
/// What reductions of so many bytes take of it, at most.
constexpr std::uint64_t kMostJoinedBytes = 32;
constexpr std::uint64_t kRoomForJoins = 4 << 10;
/// The cache serves a few loads of each line as fast as memory can fill it.
constexpr std::uint64_t kMostDirectLoads = 4;
constexpr std::uint64_t kSectorSize = 32;

bool is_per_cell(const ir::KernelParam& param) { return properties_of(param.kind).is_per_cell(); }

/// Whether a thread runs a few cells in order, and nothing depends on which those are.
bool has_plain_threads(const ir::Kernel& kernel, const ir::Entry& entry) {
  return (entry.shape == ir::EntryShape::OneCell || entry.shape == ir::EntryShape::Packed) &&
         kernel.combined.buffers.empty() && kernel.key == nullptr && !calls_cuda(kernel) &&
         !cut::may_wait_for_other_cells(*kernel.function);
}

void choose_held(const ir::Kernel& kernel, ir::Entry& entry) {
  for (std::size_t i = 0; i < kernel.params.size(); ++i) {
    const std::size_t number = kernel.argument_number(i);
    if (number >= std::numeric_limits<std::uint64_t>::digits) break;
    const ir::KernelParam& param = kernel.params[i];
    if (is_per_cell(param) && size_of(param.element) != 0) {
      const std::uint64_t size = size_of(param.element);
      const std::uint64_t words = size / natural_alignment(align_of(param.element)) * kernel.plan.cells;
      const bool gains = param.element->is(TypeKind::Array) || (size <= kVectorSize && entry.walking.may_reorder);
      entry.params[i].is_held = (gains || entry.params[i].is_packed) && words <= kMostHeldWords;
      if (entry.params[i].is_held) entry.walking.held |= std::uint64_t{1} << number;
    }
  }
}

/// Lines move all of an element, so they pay only if the cell touches most of its sectors anyway.
void choose_lines_of(const ir::Kernel& kernel, std::size_t index, ir::EntryParam& reach) {
  const std::uint64_t size = size_of(kernel.params[index].element);
  const std::uint64_t word = natural_alignment(size);
  const ElementUse use = guess_element_use(*kernel.function, static_cast<ir::LocalId>(index + 1));
  if (!use.is_sure || 4 * ((use.read | use.written).count() + kSectorSize) < 3 * size) return;
  reach.stores_lines = use.written.count() > word;
  reach.loads_lines = reach.stores_lines ? use.read.any() || use.written.count() < size
                                         : use.written.none() && use.read.count() > kMostDirectLoads * word;
}

/// Stores gain the most, and so have the first claim on shared memory.
void choose_lines(const ir::Kernel& kernel, ir::Entry& entry) {
  const auto appends = [](const ir::KernelParam& param) { return properties_of(param.kind).is_appended(); };
  if (joined_bytes(kernel) > kMostJoinedBytes || std::ranges::any_of(kernel.params, appends)) return;
  std::uint64_t room = kMostLineBytes - (kernel.has_joins() ? kRoomForJoins : 0);
  for (const bool is_written : {true, false}) {
    for (std::size_t i = 0; i < kernel.params.size(); ++i) {
      const ir::KernelParam& param = kernel.params[i];
      if (!is_per_cell(param) || properties_of(param.kind).is_written() != is_written) continue;
      const std::uint64_t size = size_of(param.element);
      const std::uint64_t align = align_of(param.element);
      if (size == 0 || size > ElementUse::kMostBytes || align > 2 * kVectorSize) continue;
      const std::uint64_t bytes = std::uint64_t{kernel.plan.block} * poly::device::line_pitch(size, align);
      if (bytes > room) continue;
      choose_lines_of(kernel, i, entry.params[i]);
      if (entry.params[i].loads_lines || entry.params[i].stores_lines) room -= bytes;
    }
  }
}

}  // namespace

void shape_moves(const ir::Kernel& kernel, ir::Entry& entry) {
  if (std::ranges::none_of(kernel.params, is_per_cell) || !has_plain_threads(kernel, entry)) return;
  const bool is_packed = entry.shape == ir::EntryShape::Packed;
  const double work = Costs().of(*kernel.function).alike;
  const auto is_lighter_than = [&](double times) { return entry.is_small && work <= times * memory_cost(kernel); };
  if (!is_packed && is_lighter_than(kMostWorkForLines) && kernel.plan.block % Plan::kWarp == 0)
    choose_lines(kernel, entry);
  if (kernel.has_joins()) return;
  const auto is_row = [](const ir::KernelParam& param) { return properties_of(param.kind).is_row(); };
  // Rows lie in the order of their cells.
  entry.walking = {.cells = kernel.plan.cells, .may_reorder = std::ranges::none_of(kernel.params, is_row)};
  if (is_packed || is_lighter_than(kMostWorkToHold)) choose_held(kernel, entry);
}

std::vector<std::string> describe_moves(const ir::Kernel& kernel) {
  const ir::Entry& entry = kernel.entry.value();
  std::vector<std::string> facts;
  for (std::size_t i = 0; i < kernel.params.size(); ++i) {
    const ir::EntryParam& reach = entry.params[i];
    if (!reach.loads_lines && !reach.stores_lines) continue;
    const char* how = !reach.stores_lines ? "loaded" : reach.loads_lines ? "loaded and stored" : "stored";
    facts.push_back(fmt::format("`{}` is {} as whole lines, through shared memory", kernel.params[i].name, how));
  }
  for (std::size_t i = 0; i < kernel.params.size(); ++i) {
    const ir::KernelParam& param = kernel.params[i];
    if (!is_per_cell(param) || !param.element->is(TypeKind::Array) || entry.params[i].is_held) continue;
    facts.push_back(fmt::format("`{}` is copied for a launch in which its last axis is strided", param.name));
  }
  return facts;
}

}  // namespace polyc::middle::plan
