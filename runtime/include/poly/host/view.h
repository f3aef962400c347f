#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "poly/host/arrangement.h"
#include "poly/host/space.h"
#include "poly/host/span.h"

namespace poly {
namespace detail {

/// Makes the elements of `view` those of `T`, by the last of NumPy's `axes`, if `T` is an array of `Unit`s.
template <class T, class Unit>
struct InnerAxes {
  static_assert(std::is_same_v<T, Unit> || std::is_same_v<Unit, std::byte>,
                "a view is made of its elements, of the items of their arrays, or of `std::byte`s");

  static bool take(Arrangement& view, std::vector<Dimension>& /*axes*/) {
    view.part_size = sizeof(T) / sizeof(Unit);
    return true;
  }
};

template <class Item, std::size_t kLength, class Unit>
struct InnerAxes<std::array<Item, kLength>, Unit> {
  static bool take(Arrangement& view, std::vector<Dimension>& axes) {
    if constexpr (std::is_same_v<std::array<Item, kLength>, Unit> || std::is_same_v<Unit, std::byte>) {
      view.part_size = sizeof(Item) * kLength / sizeof(Unit);
      return true;
    } else {
      if (!InnerAxes<Item, Unit>::take(view, axes) || axes.empty() || axes.back().extent != kLength) return false;
      const Dimension last = axes.back();
      axes.pop_back();
      return view.widen_elements(last);
    }
  }
};

}  // namespace detail

/// Elements with a shape and strides, for a grid, or for a per-cell parameter, whose shape must be the launch's space.
template <class T>
class View {
 public:
  /// A whole buffer or span, which fits any space of as many cells.
  template <class Owner, detail::IfHolds<Owner, T> = true>
  View(Owner&& owner)  // NOLINT(bugprone-forwarding-reference-overload): a view has no `span()`.
      : memory_(owner.span().memory()) {}

  /// All of `elements`, in order, with x running fastest.
  View(Span<T> elements, Space shape) : View(elements, shape, contiguous(elements, shape)) {}

  /// The element at (x, y, z) is `elements[offset + x * strides[0] + y * strides[1] + z * strides[2]]`.
  /// A launch refuses a view that reaches outside `elements`.
  View(Span<T> elements, Space shape, Strides strides, std::size_t offset = 0)
      : memory_(elements.memory()), arrangement_(three_axes(shape, strides, offset)) {}

  template <class Mutable, std::enable_if_t<std::is_same_v<const Mutable, T>, bool> = true>
  View(const View<Mutable>& other) : memory_(other.memory()) {
    if (other.has_shape()) arrangement_ = other.arrangement();
  }

  /// Up to eight axes, in NumPy's order: the last is x, and all before y are z. The strides and the offset count the
  /// elements of `owner`. Those are `T`s, or `std::byte`s, or the items of `T`'s arrays, whose axes then come last.
  template <class Owner>
  static View strided(Owner&& owner, const std::vector<std::size_t>& shape, const std::vector<std::ptrdiff_t>& strides,
                      std::size_t offset = 0) {
    using Unit = detail::ElementOf<Owner>;
    static_assert(std::is_const_v<T> || !std::is_const_v<Unit>, "a view of const memory has const elements");
    if (shape.size() != strides.size()) throw Error("a view needs a stride for each axis");
    std::vector<detail::Dimension> axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) axes.push_back({shape[axis], strides[axis]});
    detail::Arrangement view;
    view.unit = sizeof(Unit);
    view.offset = offset;
    if (!detail::InnerAxes<std::remove_const_t<T>, std::remove_const_t<Unit>>::take(view, axes)) {
      throw Error("a view's shape must end with that of its elements, of which at most two axes are strided");
    }
    while (axes.size() < 3) axes.insert(axes.begin(), {1, 0});
    for (; !axes.empty(); axes.pop_back()) {
      if (!view.axes.push_back(axes.back())) throw Error("a view has at most eight axes");
    }
    return View(owner.span().memory(), view);
  }

  Device device() const { return Device(*memory_.backend); }
  Space shape() const { return arrangement_ ? arrangement_->shape : Space(memory_.length); }
  Strides strides() const {
    const detail::Arrangement view = arrangement();
    return {view.axes[0].stride, view.axes[1].stride, view.axes[index(Axis::Z)].stride};
  }

  /// With two axes exchanged.
  View transposed(Axis a = Axis::X, Axis b = Axis::Y) const {
    detail::Arrangement view = arrangement();
    std::swap(view.axes[index(a)], view.axes[index(b)]);
    return View(memory_, view);
  }

  /// Every `step`th element from `begin` up to `end`, along `axis`.
  View sliced(Axis axis, std::size_t begin, std::size_t end, std::size_t step = 1) const {
    detail::Arrangement view = arrangement();
    detail::Dimension& along = view.axes[index(axis)];
    if (begin > end || end > along.extent || step == 0) {
      throw Error("can't slice " + std::to_string(begin) + ".." + std::to_string(end) + " by " + std::to_string(step) +
                  " from an axis of " + std::to_string(along.extent));
    }
    along.extent = begin == end ? 0 : (end - begin - 1) / step + 1;
    view.offset += distance(along, along.extent > 0 ? begin : 0);
    along.stride = static_cast<std::ptrdiff_t>(distance(along, along.extent > 1 ? step : 1));
    return View(memory_, view);
  }

  View reversed(Axis axis) const {
    if (shape().empty()) return *this;
    detail::Arrangement view = arrangement();
    detail::Dimension& along = view.axes[index(axis)];
    view.offset += distance(along, along.extent - 1);
    along.stride = static_cast<std::ptrdiff_t>(0 - distance(along, 1));
    return View(memory_, view);
  }

  /// Repeats the view along each axis where it has one element, to fill `space`.
  View<const T> broadcast(Space space) const {
    detail::Arrangement view = arrangement();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (view.shape.extents()[axis] == space.extents()[axis]) continue;
      if (view.shape.extents()[axis] != 1) {
        throw Error("can't broadcast a view of " + shape().to_string() + " to " + space.to_string());
      }
      view.axes[axis] = {space.extents()[axis], 0};
    }
    return View(memory_, view);
  }

  const detail::Memory& memory() const { return memory_; }
  detail::Arrangement arrangement() const { return arrangement_ ? *arrangement_ : three_axes(shape(), {1, 0, 0}, 0); }
  bool has_shape() const { return arrangement_.has_value(); }

 private:
  View(const detail::Memory& memory, const detail::Arrangement& view) : memory_(memory), arrangement_(view) {
    std::size_t depth = 1;
    for (std::size_t axis = 2; axis < view.axes.size(); ++axis) depth = Space(depth, view.axes[axis].extent).size();
    arrangement_->shape = {view.axes[0].extent, view.axes[1].extent, depth};
  }

  static Strides contiguous(Span<T> elements, Space shape) {
    if (shape.size() != elements.size()) {
      throw Error("a view of " + shape.to_string() + " can't be made of " + std::to_string(elements.size()) +
                  " elements");
    }
    return detail::contiguous_strides(shape);
  }

  static detail::Arrangement three_axes(Space shape, Strides strides, std::size_t offset) {
    detail::Arrangement view;
    view.unit = sizeof(T);
    view.offset = offset;
    view.shape = shape;
    for (std::size_t axis = 0; axis < 3; ++axis) view.axes.push_back({shape.extents()[axis], strides[axis]});
    return view;
  }

  std::size_t index(Axis axis) const {
    if (axis == Axis::Z && arrangement_ && arrangement_->axes.size() > 3) {
      throw Error("a view of more than three axes has no one axis z");
    }
    return static_cast<std::size_t>(axis);
  }

  /// Wraps around for a negative stride.
  static std::size_t distance(const detail::Dimension& along, std::size_t steps) {
    return steps * static_cast<std::size_t>(along.stride);
  }

  detail::Memory memory_;
  std::optional<detail::Arrangement> arrangement_;
};

template <class Owner>
View(Owner&&) -> View<detail::ElementOf<Owner>>;
template <class Owner>
View(Owner&&, Space) -> View<detail::ElementOf<Owner>>;
template <class Owner>
View(Owner&&, Space, Strides, std::size_t = 0) -> View<detail::ElementOf<Owner>>;

}  // namespace poly
