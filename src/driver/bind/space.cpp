#include "driver/bind/space.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

namespace polyc::bind {
namespace {

using poly::Extent;

Shape without_leading_ones(Shape shape) {
  while (!shape.empty() && shape.front() == 1) shape = shape.subspan(1);
  return shape;
}

bool has_same_lines(const poly::Space& a, const poly::Space& b) {
  return a.height() == b.height() && a.depth() == b.depth();
}

bool is_flat(const poly::Space& space) { return has_same_lines(space, {1}); }

/// Equal counts are not enough, since a transposed array has one too, unless either of the two is flat.
bool fills(Shape shape, const poly::Space& space) {
  return space_of(shape) == space || ((shape.size() <= 1 || is_flat(space)) && count_of(shape) == space.size());
}

/// Whether the first axes are the space and the rest are a row, or else the rows lie end to end along the last.
/// The runtime checks that those are of one length.
bool has_rows_for(Shape shape, const poly::Space& space) {
  for (std::size_t axes = 0; axes <= shape.size(); ++axes) {
    if (fills(without_leading_ones(shape.first(axes)), space)) return true;
  }
  return shape.size() <= 1 || has_same_lines(space_of(shape), space);
}

/// The first argument of that extent that has at least `axes` axes.
std::optional<std::size_t> first_of(const jit::Overload& overload, Shapes shapes, Extent extent, std::size_t axes = 0) {
  for (std::size_t param = 0; param < shapes.size(); ++param) {
    const bool has_axes = shapes[param] && shapes[param]->size() >= axes;
    if (has_axes && overload.params[param].properties().extent == extent) return param;
  }
  return std::nullopt;
}

struct FoundSpace {
  Shape shape;
  const jit::Parameter* source = nullptr;  ///< Null if it was asked for.

  std::string describe() const {
    return "the space has the shape " + npy::to_string(shape) +
           (source == nullptr ? "" : ", from `" + source->name + "`");
  }

  /// Why an argument can't have the shape `own`, if it can't.
  std::optional<std::string> objection(const jit::Parameter& param, Shape own, bool is_ragged) const {
    switch (param.properties().extent) {
      case Extent::Value:
      case Extent::OneElement:
        if (count_of(own) != 1) return "it takes one value";
        break;
      case Extent::PerCell:
        if (source == nullptr ? fills(own, space_of(shape))
                              : std::ranges::equal(without_leading_ones(own), without_leading_ones(shape))) {
          break;
        }
        return describe();
      case Extent::Rows:
        if (is_ragged && own.size() != 1) return "ragged rows lie end to end along one axis";
        if (!is_ragged && !has_rows_for(own, space_of(shape))) return "it needs a row for each cell, and " + describe();
        break;
      case Extent::Shaped:
        if (own.size() != param.axes)
          return fmt::format("it is a grid of {} {}", param.axes, param.axes == 1 ? "axis" : "axes");
        break;
      case Extent::AnyLength:
      case Extent::Nothing: break;
    }
    return std::nullopt;
  }
};

std::optional<FoundSpace> infer_space(const jit::Overload& overload, Shapes shapes, std::span<const Ragged> ragged) {
  if (const auto cells = first_of(overload, shapes, Extent::PerCell)) {
    return FoundSpace{*shapes[*cells], &overload.params[*cells]};
  }
  if (!ragged.empty()) return FoundSpace{{&ragged[0].rows, 1}, &overload.params[ragged[0].param]};
  const auto rows = first_of(overload, shapes, Extent::Rows, 2);
  if (!rows) return std::nullopt;
  return FoundSpace{shapes[*rows]->first(shapes[*rows]->size() - 1), &overload.params[*rows]};
}

}  // namespace

std::optional<Shape> find_space(const jit::Overload& overload, Shapes shapes, std::span<const Ragged> ragged,
                                std::optional<Shape> asked) {
  const std::optional<FoundSpace> space = asked ? FoundSpace{*asked} : infer_space(overload, shapes, ragged);
  if (!space) return std::nullopt;
  for (std::size_t param = 0; param < shapes.size(); ++param) {
    if (!shapes[param]) continue;
    const bool is_ragged = std::ranges::count(ragged, param, &Ragged::param) != 0;
    if (const auto objection = space->objection(overload.params[param], *shapes[param], is_ragged)) {
      throw Refusal{fmt::format("has the shape {}, but {}", npy::to_string(*shapes[param]), *objection), false, param};
    }
  }
  return space->shape;
}

std::optional<Shape> shape_to_make(const jit::Overload& overload, std::size_t param, Shapes shapes, Shape space) {
  switch (overload.params[param].properties().extent) {
    case Extent::PerCell:
    case Extent::AnyLength: return space;
    case Extent::Shaped: return space.size() == overload.params[param].axes ? std::optional(space) : std::nullopt;
    case Extent::Rows: {
      const auto like = first_of(overload, shapes, Extent::Rows);
      return like ? shapes[*like] : std::nullopt;
    }
    case Extent::Value:
    case Extent::OneElement:
    case Extent::Nothing: break;
  }
  return Shape();
}

}  // namespace polyc::bind
