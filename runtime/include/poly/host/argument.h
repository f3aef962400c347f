// An argument without its type, and the checks that make a launch safe.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

#include "poly/entry/table.h"
#include "poly/host/bound_memory.h"
#include "poly/host/grid.h"
#include "poly/host/overlap.h"
#include "poly/host/pairs.h"
#include "poly/host/view.h"
#include "poly/host/walk_axes.h"

namespace poly {

class Argument {
 public:
  template <class T>
  Argument(const Span<T>& span) : memory_(span.memory()) {}

  template <class T>
  Argument(const View<T>& view) : memory_(view.memory()) {
    if (view.has_shape()) arrangement_ = view.arrangement();
  }

  template <class T>
  Argument(const Rows<T>& rows) : memory_(rows.values().memory()), second_(rows.offsets()) {}

  template <class T>
  Argument(const Counted<T>& counted) : memory_(counted.elements().memory()), second_(counted.count()) {}

  explicit Argument(const detail::Memory& memory) : memory_(memory) {}
  Argument(const detail::Memory& memory, const detail::Arrangement& arrangement)
      : memory_(memory), arrangement_(arrangement) {}

  /// For a parameter that is passed by value. `value` is copied by the time the launch returns.
  static Argument value(const void* value) { return Argument(detail::Memory{nullptr, const_cast<void*>(value), 1}); }

  /// Gives it its offsets or its count, which has 64 bits.
  void set_second(const detail::IntegerMemory& second) { second_ = second; }

  /// Throws `Error` unless the argument suits `param` in a launch of `cells` over `space` on `device`.
  void bind(const Kernel& kernel, const Param& param, Device device, const Space& space, std::size_t cells) {
    param_ = &param;
    kind_ = &properties_of(param.kind);
    if (!kind_->is_buffer()) return;
    bound_.bind({&kernel, param.name}, memory_, device, arrangement_ ? arrangement_->unit : param.size,
                arrangement_ ? 1 : param.align);
    data_ = memory_.data;
    if (kind_->is_grid()) {
      bind_grid();
    } else if (arrangement_) {
      bind_view(*arrangement_, space);
    } else {
      bind_run(cells);
      bound_.place(memory_, param.size, kind_->is_written());
    }
    if (second_ || kind_->slots.second() == Second::Count) bind_second(kernel, device, cells);
  }

  /// Throws `Error` if one of two bound arguments is written where the other lies.
  void check_apart_from(const Argument& other) const {
    check_apart_from(other.bound_);
    if (other.bound_second_) check_apart_from(*other.bound_second_);
  }

  void check_apart_from(const detail::BoundMemory& other) const {
    bound_.check_apart_from(other);
    if (bound_second_) bound_second_->check_apart_from(other);
  }

  /// Appends the addresses of its slots, which point into this argument. Returns their end.
  void** add_slots(void** slots) {
    for (const Slot slot : kind_->slots) {
      switch (slot) {
        case Slot::Value:
          if (param_->size != 0) *slots++ = memory_.data;
          break;
        case Slot::Pointer: *slots++ = static_cast<void*>(&data_); break;
        case Slot::Strides: *slots++ = walked_ ? static_cast<void*>(&walked_->slot) : this; break;
        case Slot::Length:
        case Slot::RowLength: *slots++ = &length_; break;
        case Slot::Offsets: *slots++ = &integers_; break;
        case Slot::Count: *slots++ = static_cast<void*>(&integers_.data); break;
        case Slot::Axes: *slots++ = &grid_.value().axes; break;
        case Slot::Scratch: *slots++ = &join_.scratch; break;
      }
    }
    return slots;
  }

  /// Of the slice that a cell gets, or of all the rows together. A grid's is at least that of each axis.
  std::size_t length() const {
    if (grid_) return std::max(grid_->length, grid_->longest_axis);
    return kind_->is_per_cell() ? 0 : memory_.length;
  }
  /// The length of a cell's slice, or the value of an integer.
  std::size_t as_count() const {
    if (kind_->is_buffer()) return length_;
    std::size_t value = 0;
    std::memcpy(&value, memory_.data, param_->size);
    return value;
  }
  std::size_t table_bytes() const { return kind_->is_table() ? length_ * param_->size : 0; }
  const detail::Memory& memory() const { return memory_; }
  const std::optional<detail::IntegerMemory>& second() const { return second_; }
  /// Then `length()` says nothing of any one row.
  bool is_ragged() const { return second_ && kind_->is_row(); }
  bool writes_ragged_rows() const { return is_ragged() && kind_->is_written(); }
  /// Of a per-cell argument.
  bool is_strided() const { return is_strided_; }
  bool has_general_grid() const { return grid_ && !grid_->is_compact; }
  bool is_naturally_aligned() const {
    return !kind_->is_buffer() ||
           (reinterpret_cast<std::uintptr_t>(data_) & (device::natural_alignment(param_->size) - 1)) == 0;
  }
  /// Whether any slice that a cell gets of it starts at a multiple of a vector.
  bool starts_vectors() const {
    if (!kind_->is_row() && !kind_->is_table()) return true;
    const std::size_t row = kind_->is_row() ? length_ * param_->size : 0;
    return (reinterpret_cast<std::uintptr_t>(data_) | row) % device::kVectorSize == 0;
  }
  bool is_packable() const {
    return !kind_->is_per_cell() ||
           (!is_strided_ && reinterpret_cast<std::uintptr_t>(data_) % device::kVectorSize == 0);
  }

  /// Where its elements lie, if each has that many bytes. A view must be within its memory.
  detail::Footprint footprint(std::size_t element_size) const {
    if (arrangement_) return arrangement_->footprint(memory_.data);
    return {reinterpret_cast<std::uintptr_t>(memory_.data), memory_.length * element_size};
  }

  /// For a general launch, before `add_slots`. It puts itself in front of `others` if it has an element for each cell.
  detail::WalkedArgument* add_walked(detail::WalkedArgument* others, std::size_t number) {
    if (!kind_->is_per_cell()) return others;
    detail::WalkedArgument& walked = walked_.emplace(
        detail::WalkedArgument{number, param_->size, param_->align, kind_->is_written(), &data_, {}, others});
    device::Strides::Parts& parts = walked.slot.parts = {{0, 0}, {1, 1}, param_->size};
    if (!arrangement_) {
      walked.axes.merge_back({memory_.length, static_cast<std::ptrdiff_t>(param_->size)});
      return &walked;
    }
    const detail::Arrangement& view = *arrangement_;
    const auto in_bytes = [&](std::ptrdiff_t stride) { return static_cast<std::ptrdiff_t>(stride * view.unit); };
    for (const auto& [extent, stride] : view.axes) walked.axes.merge_back({extent, in_bytes(stride)});
    for (std::size_t axis = 0; axis < view.parts.size(); ++axis) {
      parts.steps[axis] = in_bytes(view.parts[axis].stride);
      parts.counts[axis] = static_cast<device::u32>(view.parts[axis].extent);
    }
    parts.size = view.part_size * view.unit;
    return &walked;
  }

  /// Puts it in front of `others` if it is atomic. The list points into this argument.
  const AtomicBuffer* add_atomic(const AtomicBuffer* others, std::size_t param) {
    if (!kind_->is_atomic()) return others;
    atomic_ = {param, memory_.length, param_->size, others};
    return &atomic_;
  }

  /// Puts what the launch does with its memory in front of `others`. The list points into this argument.
  const detail::Use* add_use(const detail::Use* others) {
    return bound_.add_use(bound_second_ ? bound_second_->add_use(others) : others);
  }

  /// Puts itself in front of `others`, if the launch joins its cells' values. The list points into this argument.
  Join* add_join(Join* others) {
    if (!kind_->is_joined()) return others;
    join_ = {param_->own_size, kind_->is_appended(), {}, others};
    return &join_;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const { bound_.refuse(reason); }
  [[noreturn]] void refuse_length(const std::string& need) const { bound_.refuse_length(need); }

  [[gnu::noinline]] void bind_second(const Kernel& kernel, Device device, std::size_t cells) {
    const Second role = kind_->slots.second();
    if (role == Second::None) refuse("takes one buffer, but has two");
    if (!second_) refuse("needs a count beside its buffer");
    const bool is_count = role == Second::Count;
    bound_second_.emplace().bind_integers(
        {&kernel, param_->name, prefix_for(role)}, *second_, device, is_count, is_count ? 1 : cells + 1, [&] {
          return is_count ? "it is one integer"
                          : "it needs one more than the space's " + std::to_string(cells) + " cells";
        });
    bound_.check_apart_from(*bound_second_);
    integers_ = second_->on_device();
  }

  void bind_run(std::size_t cells) {
    length_ = memory_.length;
    switch (kind_->extent) {
      case Extent::OneElement:
        if (length_ != 1) refuse_length("a scalar is one element");
        break;
      case Extent::PerCell:
        if (length_ != cells) refuse_length("the space has " + std::to_string(cells) + " cells");
        break;
      case Extent::Rows:
        if (is_ragged()) break;
        if ((cells == 0 ? length_ : length_ % cells) != 0) {
          refuse_length("its rows need a multiple of the space's " + std::to_string(cells) + " cells");
        }
        if (cells != 0) length_ /= cells;
        break;
      case Extent::Nothing:
      case Extent::Value:
      case Extent::Shaped:
      case Extent::AnyLength: break;
    }
  }

  [[gnu::noinline]] void bind_view(const detail::Arrangement& view, const Space& space) {
    if (!kind_->is_per_cell()) refuse("is a view, which only a per-cell parameter or a grid takes");
    if (view.fits_any_shape ? view.shape.size() != space.size() : view.shape != space) {
      refuse("has the shape " + view.shape.to_string() + ", but the space is " + space.to_string());
    }
    place_view(view);
  }

  [[gnu::noinline]] void bind_grid() {
    if (!arrangement_) {
      if (param_->axes != 1) refuse("has no shape, but is a grid: give it one, as with `poly::grid_of`");
      arrangement_ = detail::Arrangement{param_->size, 1, 0, memory_.length, false, {}, {}};
      arrangement_->axes.push_back({memory_.length, 1});
    }
    place_view(*arrangement_);
    grid_.emplace(*arrangement_, *param_, bound_);
    data_ = static_cast<char*>(memory_.data) + grid_->start;
    length_ = grid_->length;
    is_strided_ = false;
  }

  void place_view(const detail::Arrangement& view) {
    if (!view.is_within(memory_.length)) refuse_length("its shape and strides reach outside that");
    if (view.shape.empty()) return;

    data_ = static_cast<char*>(data_) + view.offset * view.unit;
    auto bits = reinterpret_cast<std::uintptr_t>(data_);
    std::size_t contiguous = view.part_size;
    view.for_each_step([&](const detail::Dimension& each) {
      bits |= detail::magnitude(each.stride) * view.unit;
      is_strided_ = is_strided_ || each.stride != static_cast<std::ptrdiff_t>(contiguous);
      contiguous *= each.extent;
    });
    bound_.check_aligned(bits, param_->align);
    const detail::Footprint bytes = footprint(param_->size);
    if (is_strided_ && kind_->is_written() && detail::may_overlap_itself(bytes)) {
      refuse("overlaps itself, and the kernel writes it");
    }
    bound_.place(memory_, bytes, kind_->is_written());
  }

  detail::Memory memory_;
  std::optional<detail::Arrangement> arrangement_;
  std::optional<detail::IntegerMemory> second_;

  // The rest is set by `bind`.
  const Param* param_ = nullptr;
  const ParamProperties* kind_ = nullptr;
  void* data_ = nullptr;
  device::usize length_ = 0;
  bool is_strided_ = false;
  Join join_;
  device::Integers integers_{};
  AtomicBuffer atomic_;
  detail::BoundMemory bound_;
  std::optional<detail::BoundMemory> bound_second_;
  std::optional<detail::BoundGrid> grid_;
  std::optional<detail::WalkedArgument> walked_;
};

}  // namespace poly
