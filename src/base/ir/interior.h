// A stencil's copy for the cells that reach past no edge.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::ir {

/// `coordinate + margin < extent`, and the extent is at most `poly::device::Interior::kLongest`.
struct InteriorBound {
  std::optional<std::uint32_t> axis;  ///< Of the space, from x. Without one, the coordinate is 0.
  /// Counts the space's width, height and depth, and then the axes of each grid among the kernel's arguments.
  std::size_t extent = 0;
  std::uint32_t margin = 0;
};

/// The entry calls `function` only for cells within all of these, and the range analysis assumes them.
struct Interior {
  static constexpr std::uint32_t kSpaceAxes = 3;

  const Function* function = nullptr;  ///< Takes what the kernel's does.
  std::array<std::uint32_t, kSpaceAxes> from = {};
  std::vector<InteriorBound> bounds;

  /// The slowest axis along which a cell reads its neighbours' elements.
  std::optional<std::uint32_t> column_axis() const {
    for (std::uint32_t axis = kSpaceAxes; axis-- > 1;) {
      if (from[axis] != 0) return axis;
      for (const InteriorBound& bound : bounds) {
        if (bound.axis == axis && bound.margin != 0) return axis;
      }
    }
    return std::nullopt;
  }
};

}  // namespace polyc::ir
