// Where the elements of a strided argument lie.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "poly/device/strides.h"
#include "poly/host/overlap.h"
#include "poly/host/space.h"

namespace poly::detail {

struct Dimension {
  std::size_t extent;
  std::ptrdiff_t stride;

  /// Whether one axis could stand for this and `slower`.
  bool runs_into(const Dimension& slower) const {
    std::ptrdiff_t length = 0;
    return !__builtin_mul_overflow(stride, extent, &length) && length == slower.stride;
  }
};

/// The fastest comes first.
template <std::size_t kMost>
class Dimensions {
 public:
  std::size_t size() const { return size_; }
  const Dimension* begin() const { return items_.data(); }
  const Dimension* end() const { return begin() + size_; }
  Dimension& operator[](std::size_t axis) { return items_[axis]; }
  const Dimension& operator[](std::size_t axis) const { return items_[axis]; }

  /// False if there is no room.
  bool push_back(Dimension slower) {
    if (size_ == kMost) return false;
    items_[size_++] = slower;
    return true;
  }

  /// The same, but it adds no axis where the last one will do.
  bool merge_back(Dimension slower) {
    if (slower.extent == 1) return true;
    if (size_ == 0 || !items_[size_ - 1].runs_into(slower)) return push_back(slower);
    Dimension& last = items_[size_ - 1];
    return !__builtin_mul_overflow(last.extent, slower.extent, &last.extent);
  }

 private:
  std::array<Dimension, kMost> items_{};
  std::size_t size_ = 0;
};

using Axes = Dimensions<device::kMaxAxes>;

struct Arrangement {
  std::size_t unit = 1;       ///< The bytes in which all else here is counted, and the length of the memory.
  std::size_t part_size = 1;  ///< Of what lies together: an element, unless it has `parts`.
  std::size_t offset = 0;     ///< Of the first element.
  Space shape = 0;
  bool fits_any_shape = false;  ///< The host has matched it with the space, by its own rules.
  Axes axes;
  Dimensions<device::kMaxPartAxes> parts;

  bool is_scattered() const { return parts.size() != 0; }

  /// Makes each element an array of what it was. False if there is no room.
  bool widen_elements(Dimension slower) {
    if (is_scattered() || slower.stride != static_cast<std::ptrdiff_t>(part_size)) return parts.merge_back(slower);
    part_size *= slower.extent;
    return true;
  }

  /// How far the elements reach on either side of `offset`. False if that overflows.
  bool find_reach(std::size_t& before, std::size_t& after) const {
    before = 0;
    after = part_size;
    bool fits = true;
    for_each_step([&](const Dimension& each) {
      std::size_t& side = each.stride < 0 ? before : after;
      std::size_t distance = 0;
      fits = fits && !__builtin_mul_overflow(each.extent - 1, magnitude(each.stride), &distance) &&
             !__builtin_add_overflow(side, distance, &side);
    });
    return fits;
  }

  bool is_within(std::size_t length) const {
    if (offset > length || shape.empty()) return offset <= length;
    std::size_t before = 0;
    std::size_t after = 0;
    return find_reach(before, after) && before <= offset && after <= length - offset;
  }

  /// It must be within the memory that starts at `data`.
  Footprint footprint(const void* data) const {
    if (shape.empty()) return {};
    Footprint bytes{reinterpret_cast<std::uintptr_t>(data) + offset * unit, part_size * unit};
    for_each_step([&](const Dimension& each) {
      const std::uint64_t step = magnitude(each.stride) * unit;
      bytes.add(step, each.extent - 1);
      if (each.stride < 0) bytes.start -= step * (each.extent - 1);
    });
    return bytes;
  }

  /// Visits the axes that have more than one element, with those of the parts first.
  template <class Visit>
  void for_each_step(const Visit& visit) const {
    for (const Dimension& each : parts) visit(each);
    for (const Dimension& each : axes) {
      if (each.extent != 1) visit(each);
    }
  }
};

}  // namespace poly::detail
