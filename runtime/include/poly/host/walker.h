// Plans how a general launch walks its cells, and fills in the slots that tell the entry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "poly/entry/table.h"
#include "poly/host/divisor.h"
#include "poly/host/error.h"
#include "poly/host/walk_axes.h"

namespace poly::detail {

class Walker {
 public:
  /// Throws `Error` if the arguments' strides can't be followed together. A launch `is_partial` if it may run only
  /// the first of its cells.
  Walker(const Kernel& kernel, WalkedArgument* arguments, std::size_t cells, bool is_partial)
      : axes_(arguments), cells_(cells), keeps_order_(is_partial || kernel.prints) {
    if (axes_.find(cells)) return;
    throw Error(std::string("kernel `") + kernel.name + "`: the strides of its arguments don't fit " +
                std::to_string(device::kMaxAxes) + " common axes: pass a copy of one");
  }

  device::Walk& walk() { return walk_; }

  /// For the form of the kernel that is about to run. Returns the bytes of the copies that it needs.
  std::size_t prepare(const Kernel& form, bool is_on_gpu) {
    block_ = form.block;
    walking_ = form.walking;
    if (!is_on_gpu) walking_ = {0, walking_.may_reorder, 0};
    std::size_t bytes = 0;
    axes_.for_each_argument([&](const WalkedArgument& each) { bytes += room_for(each); });
    if (bytes == 0) plan(walking_);
    return bytes;
  }

  /// Calls `run_cells()` between calls of `run_pass()` that make those copies in `scratch`, and put them back.
  template <class RunPass, class RunCells>
  void run_on_copies(device::Launch& launch, void* scratch, const RunPass& run_pass, const RunCells& run_cells) {
    axes_.for_each_argument([&](WalkedArgument& each) {
      each.other_data = room_for(each) == 0 ? nullptr : scratch;
      scratch = static_cast<char*>(scratch) + room_for(each);
    });
    copy(launch, device::Pass::CopyIn, run_pass);
    exchange_copies();
    plan(walking_);
    run_cells();
    exchange_copies();
    copy(launch, device::Pass::CopyOut, run_pass);
  }

  /// Zero unless each block takes a patch.
  unsigned patches() const { return patches_; }
  unsigned shared_bytes() const { return shared_bytes_; }

 private:
  using Reach = device::Reach;

  static constexpr std::size_t kSector = 32;
  /// With shorter rows, a warp spans enough of them to use whole sectors of every argument.
  static constexpr std::size_t kLeastPatchWidth = 16;
  /// A smaller launch has too few patches to give a thread several rounds.
  static constexpr std::size_t kManyCells = std::size_t{1} << 20;
  static constexpr unsigned kMostRoundsShift = 2;
  static constexpr std::size_t kCpuWidth = 16;
  static constexpr std::size_t kCpuHeight = 64;
  static constexpr unsigned kWarpShift = 5;

  static unsigned shift_to_cover(std::size_t count) { return count <= 1 ? 0 : 64 - __builtin_clzll(count - 1); }
  static std::size_t rounded(std::size_t bytes, std::size_t align) { return (bytes + align - 1) / align * align; }

  bool is_held(const WalkedArgument& each) const { return each.number < 64 && (walking_.held >> each.number & 1) != 0; }

  /// A thread gathers an element's parts itself if they are single words, evenly spaced.
  std::size_t room_for(const WalkedArgument& each) const {
    const device::Strides::Parts& parts = each.slot.parts;
    const bool is_gathered = is_held(each) && parts.counts[1] == 1 && parts.size == word_of(each);
    return !each.is_scattered() || is_gathered ? 0 : rounded(cells_ * each.size, device::kMostAlign);
  }

  static std::size_t word_of(const WalkedArgument& each) { return device::natural_alignment(each.align); }

  template <class RunPass>
  void copy(device::Launch& launch, device::Pass pass, const RunPass& run_pass) {
    bool has_any = false;
    axes_.for_each_argument([&](WalkedArgument& each) {
      each.slot.copy = pass == device::Pass::CopyIn || each.is_written ? each.other_data : nullptr;
      has_any = has_any || each.slot.copy != nullptr;
    });
    if (!has_any) return;
    plan({});
    launch.pass = pass;
    run_pass();
    launch.pass = device::Pass::Run;
  }

  void exchange_copies() {
    axes_.for_each_argument([&](WalkedArgument& each) {
      if (each.other_data == nullptr) return;
      std::swap(*each.data, each.other_data);
      each.is_replaced = !each.is_replaced;
    });
  }

  void plan(const Walking& walking) {
    axes_.find(cells_);
    walk_ = {};
    walk_.is_narrow = cells_ < device::kCompactLimit;
    patches_ = shared_bytes_ = 0;
    axes_.for_each_argument([&](WalkedArgument& each) {
      each.slot.reach = Reach::Each;
      each.slot.word_step = each.is_scattered() ? each.slot.parts.steps[0] : word_of(each);
    });
    if (walking.may_reorder && !keeps_order_) {
      axes_.sort();
      walking.cells != 0 ? choose_patch() : split_for_cache();
    }
    if (walking.cells != 0) choose_vectors();

    walk_.rank = static_cast<device::u32>(axes_.rank());
    walk_.width = axes_.extent(0);
    walk_.height = axes_.extent(1);
    for (std::size_t axis = 0; axis + 1 < axes_.rank(); ++axis)
      walk_.by_extent[axis] = make_divisor(axes_.extent(axis));
    axes_.weigh(axes_.cell_steps(), walk_.cell_weights);
    axes_.for_each_argument([&](WalkedArgument& each) { axes_.weigh(each.steps, each.slot.weights); });
    if (walking.cells > 1 && cells_ != 0) plan_hops();
  }

  /// Unless the walk is narrow, a thread's cells stay in one row.
  void plan_hops() {
    const device::u32 gap = 1U << walk_.gap_shift;
    walk_.hop_limit = walk_.is_narrow ? static_cast<device::u32>(walk_.width) : ~0U;
    walk_.hop_x = gap % walk_.hop_limit;
    const auto hop_of = [&](const device::u64* weights) {
      return gap * weights[0] + gap / walk_.hop_limit * weights[1];
    };
    walk_.cell_hop = hop_of(walk_.cell_weights);
    axes_.for_each_argument([&](WalkedArgument& each) { each.slot.hop = hop_of(each.slot.weights); });
  }

  /// Along which the argument runs through each sector, if that isn't the first. Otherwise 0.
  std::size_t fastest_axis(const WalkedArgument& each) const {
    std::size_t best = 0;
    for (std::size_t axis = 1; axis < axes_.rank(); ++axis) {
      const std::size_t step = magnitude_of(each.steps[axis]);
      if (step != 0 && step < std::min(kSector, magnitude_of(each.steps[best]))) best = axis;
    }
    return best;
  }

  /// Along which lanes should load the argument into shared memory, or 0 if they shouldn't.
  std::size_t axis_to_stage(const WalkedArgument& each) const {
    const bool may_stage =
        is_held(each) && !each.is_written && !each.is_scattered() && each.size <= device::kVectorSize;
    return may_stage ? fastest_axis(each) : 0;
  }

  /// On the CPU, it comes back to an argument's lines while they are in the cache. They leave soonest where the
  /// extents are round, since they then share a few sets.
  void split_for_cache() {
    std::size_t second = 0;
    axes_.for_each_argument([&](const WalkedArgument& each) { second = second != 0 ? second : fastest_axis(each); });
    if (second == 0) return;
    axes_.move(second, 1);
    const std::size_t rank = axes_.rank();
    axes_.split(0, kCpuWidth);
    if (axes_.rank() == rank) return;
    axes_.move(rank, 2);
    axes_.split(1, kCpuHeight);
    if (axes_.rank() == rank + 2) axes_.move(rank + 1, 3);
  }

  void choose_patch() {
    const std::size_t per_round = std::size_t{block_} * walking_.cells;
    if (!walk_.is_narrow || axes_.extent(0) < kLeastPatchWidth || (per_round & (per_round - 1)) != 0) return;
    std::size_t second = 0;
    axes_.for_each_argument([&](const WalkedArgument& each) { second = second != 0 ? second : axis_to_stage(each); });
    if (second == 0) return;
    axes_.move(second, 1);
    for (unsigned rounds = cells_ < kManyCells ? 1 : 1 << kMostRoundsShift; rounds != 0; rounds /= 2) {
      if (fit_patch(rounds)) return;
    }
  }

  /// It is as square as the extents allow.
  bool fit_patch(unsigned rounds) {
    const unsigned area = shift_to_cover(std::size_t{block_} * walking_.cells * rounds);
    const unsigned widest = shift_to_cover(axes_.extent(0));
    const unsigned tallest = std::min(shift_to_cover(axes_.extent(1)), shift_to_cover(block_));
    if (area > widest + tallest) return false;
    const unsigned width = std::min(widest, area - std::min(tallest, area / 2));
    const unsigned height = area - width;
    if (width < shift_to_cover(walking_.cells)) return false;

    // The lanes that fill a column then meet different banks.
    const auto pitch_of = [&](const WalkedArgument& each) {
      return (std::size_t{1} << width) +
             (std::max<std::size_t>(4 / each.size, 1) << (kWarpShift - std::min(height, kWarpShift)));
    };
    const auto bytes_of = [&](const WalkedArgument& each) {
      return axis_to_stage(each) == 1 ? rounded(pitch_of(each) * each.size << height, device::kVectorSize) : 0;
    };
    std::size_t bytes = 0;
    axes_.for_each_argument([&](const WalkedArgument& each) { bytes += bytes_of(each); });
    if (bytes > device::kMostStaged) return false;
    axes_.for_each_argument([&](WalkedArgument& each) {
      if (bytes_of(each) == 0) return;
      each.slot.reach = Reach::Staged;
      each.slot.stage_pitch = static_cast<device::u16>(pitch_of(each));
      each.slot.stage_start = shared_bytes_;
      shared_bytes_ += static_cast<unsigned>(bytes_of(each));
    });

    device::Walk::Patch& patch = walk_.patch;
    patch.width_shift = static_cast<device::u8>(width);
    patch.height_shift = static_cast<device::u8>(height);
    patch.rounds = static_cast<device::u8>(rounds);
    patch.across = static_cast<device::u32>(((axes_.extent(0) - 1) >> width) + 1);
    patch.down = static_cast<device::u32>(((axes_.extent(1) - 1) >> height) + 1);
    patch.by_across = make_divisor(patch.across);
    patch.by_down = make_divisor(patch.down);
    patches_ = patch.across * patch.down * static_cast<unsigned>(cells_ / axes_.extent(0) / axes_.extent(1));
    return true;
  }

  /// Whether the elements of every thread's cells lie side by side, and are aligned as a whole.
  bool has_vectors(const WalkedArgument& each) const {
    const std::size_t cells = walking_.cells;
    std::size_t axis = 0;
    std::size_t run = 1;
    // In a patch, threads start anew in each row.
    const std::size_t most = patches_ != 0 ? 1 : axes_.rank();
    while (axis < most && each.steps[axis] == run * each.size) run *= axes_.extent(axis++);
    if (patches_ != 0 ? axis == 0 && cells > 1 : axis < most && run % cells != 0) return false;
    auto bits = reinterpret_cast<std::uintptr_t>(*each.data);
    for (; axis < axes_.rank(); ++axis) bits |= each.steps[axis];
    return !each.is_scattered() && bits % device::natural_alignment(each.size * cells) == 0;
  }

  /// Stores that are neither vectors nor side by side would each fill a little of many sectors. So without vectors,
  /// neighbouring cells go to neighbouring lanes.
  void choose_vectors() {
    bool has_any = false;
    bool suits_stores = true;
    axes_.for_each_argument([&](const WalkedArgument& each) {
      const bool is_vector = is_held(each) && has_vectors(each);
      has_any = has_any || is_vector;
      suits_stores = suits_stores && (is_vector || !each.is_written);
    });
    if (walking_.cells > 1 && !(has_any && suits_stores) && block_ % (1U << kWarpShift) == 0) {
      const unsigned room = patches_ != 0 ? walk_.patch.width_shift - shift_to_cover(walking_.cells) : kWarpShift;
      walk_.gap_shift = static_cast<device::u8>(std::min(room, kWarpShift));
      return;
    }
    axes_.for_each_argument([&](WalkedArgument& each) {
      if (each.slot.reach == Reach::Each && is_held(each) && has_vectors(each)) each.slot.reach = Reach::Vector;
    });
  }

  WalkAxes axes_;
  std::size_t cells_;
  bool keeps_order_;
  unsigned block_ = 0;
  Walking walking_;
  device::Walk walk_{};
  unsigned patches_ = 0;
  unsigned shared_bytes_ = 0;
};

}  // namespace poly::detail
