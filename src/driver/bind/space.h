// A launch's space, and the shape that each argument must have in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "driver/bind/array.h"
#include "driver/jit/description.h"

namespace polyc::bind {

/// One for each parameter, as in a `Reading`. Nothing stands for an argument that has none yet, or needs none.
using Shapes = std::span<const std::optional<Shape>>;

/// A row argument that has offsets.
struct Ragged {
  std::size_t param = 0;
  std::uint64_t rows = 0;
};

/// The shape of the space: `asked`, or else that of the first per-cell argument, or else the number of the first ragged
/// rows, or else the shape of the first rows without their last axis. Nothing if there is none of these. Throws a
/// `Refusal` if a shape doesn't suit it.
std::optional<Shape> find_space(const jit::Overload& overload, Shapes shapes, std::span<const Ragged> ragged,
                                std::optional<Shape> asked);

/// For an argument that the host makes. Nothing for rows, unless other rows give their length, nor for a grid with
/// other axes than the space.
std::optional<Shape> shape_to_make(const jit::Overload& overload, std::size_t param, Shapes shapes, Shape space);

}  // namespace polyc::bind
