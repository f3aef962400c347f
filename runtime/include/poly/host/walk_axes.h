// The axes that the per-cell arguments of a general launch share, and the order in which it walks them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "poly/device/strides.h"
#include "poly/host/arrangement.h"

namespace poly::detail {

/// For each axis of a walk. They wrap around.
using Steps = std::array<std::uint64_t, device::kMaxAxes>;

inline std::size_t magnitude_of(std::uint64_t step) { return magnitude(static_cast<std::ptrdiff_t>(step)); }

/// A per-cell argument of a general launch. Its distances are in bytes.
struct WalkedArgument {
  std::size_t number = 0;  ///< Among all the arguments.
  std::size_t size = 0;
  std::size_t align = 0;
  bool is_written = false;
  void** data = nullptr;  ///< The slot of its first element.
  Axes axes;              ///< Its own, merged.
  WalkedArgument* next = nullptr;

  Steps steps{};
  device::Strides slot{};
  void* other_data = nullptr;  ///< Its copy, or while that stands in for it, its own elements.
  bool is_replaced = false;    ///< By that copy.

  bool is_scattered() const { return !is_replaced && slot.parts.size != size; }
};

class WalkAxes {
 public:
  explicit WalkAxes(WalkedArgument* arguments) : arguments_(arguments) {}

  std::size_t rank() const { return rank_; }
  std::size_t extent(std::size_t axis) const { return axis < rank_ ? extents_[axis] : 1; }
  const Steps& cell_steps() const { return cell_steps_; }

  template <class Visit>
  void for_each_argument(const Visit& visit) const {
    for (WalkedArgument* each = arguments_; each != nullptr; each = each->next) visit(*each);
  }

  /// In the order of the cells, it starts an axis wherever an argument does. False if no axes suit them all.
  bool find(std::size_t cells) {
    rank_ = 0;
    for (std::size_t done = 1; done < cells || rank_ == 0; done *= extents_[rank_++]) {
      if (rank_ == device::kMaxAxes) return false;
      std::size_t extent = cells / done;
      bool fits = true;
      for_each_argument([&](const WalkedArgument& each) { extent = std::min(extent, rest_of(each, done).extent); });
      for_each_argument([&](WalkedArgument& each) {
        const Dimension rest = rest_of(each, done);
        fits = fits && (cells <= 1 || rest.extent % extent == 0);
        each.steps[rank_] = each.is_replaced ? done * each.size : static_cast<std::uint64_t>(rest.stride);
      });
      if (!fits) return false;
      extents_[rank_] = extent;
      cell_steps_[rank_] = done;
    }
    return true;
  }

  /// Puts first the axis along which memory runs. What is written has the first say. An axis that then runs on from
  /// another is still not merged with it, since the cells' numbers don't.
  void sort() {
    for (std::size_t next = 1; next < rank_; ++next) {
      std::size_t place = next;
      for (std::size_t other = next; other-- > 0;) {
        const int order = compare(next, other);
        if (order > 0) break;
        if (order < 0) place = other;
      }
      move(next, place);
    }
  }

  /// To an earlier place.
  void move(std::size_t axis, std::size_t place) {
    const auto rotate = [&](auto& each) {
      for (std::size_t at = axis; at > place; --at) std::swap(each[at], each[at - 1]);
    };
    rotate(extents_);
    rotate(cell_steps_);
    for_each_argument([&](WalkedArgument& each) { rotate(each.steps); });
  }

  /// Leaves the axis so long, and adds a last one that goes from each such stretch to the next.
  void split(std::size_t axis, std::size_t extent) {
    if (rank_ == device::kMaxAxes || extents_[axis] % extent != 0 || extents_[axis] == extent) return;
    extents_[rank_] = std::exchange(extents_[axis], extent) / extent;
    cell_steps_[rank_] = cell_steps_[axis] * extent;
    for_each_argument([&](WalkedArgument& each) { each.steps[rank_] = each.steps[axis] * extent; });
    ++rank_;
  }

  void weigh(const Steps& steps, device::u64 (&weights)[device::kMaxAxes]) const {
    for (std::size_t axis = 0; axis < device::kMaxAxes; ++axis) {
      weights[axis] = axis >= rank_ ? 0 : steps[axis] - (axis == 0 ? 0 : extents_[axis - 1] * steps[axis - 1]);
    }
  }

 private:
  /// What is left of the argument's own axis, past the axes of the walk whose extents multiply to `done`.
  static Dimension rest_of(const WalkedArgument& argument, std::size_t done) {
    for (const Dimension& own : argument.axes) {
      if (done < own.extent) return {own.extent / done, own.stride * static_cast<std::ptrdiff_t>(done)};
      done /= std::max<std::size_t>(own.extent, 1);
    }
    return {1, static_cast<std::ptrdiff_t>(argument.size)};
  }

  /// Negative if memory runs faster along `a`, and zero if no argument says.
  int compare(std::size_t a, std::size_t b) const {
    for (const bool is_written : {true, false}) {
      for (const WalkedArgument* each = arguments_; each != nullptr; each = each->next) {
        const std::size_t along_a = magnitude_of(each->steps[a]);
        const std::size_t along_b = magnitude_of(each->steps[b]);
        if (each->is_written != is_written || along_a == 0 || along_b == 0 || along_a == along_b) continue;
        return along_a < along_b ? -1 : 1;
      }
    }
    return 0;
  }

  WalkedArgument* arguments_;
  std::size_t rank_ = 0;
  std::array<std::size_t, device::kMaxAxes> extents_{};
  Steps cell_steps_{};
};

}  // namespace poly::detail
