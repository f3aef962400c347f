// An argument without its type, and the checks that make a launch safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "poly/entry/table.h"
#include "poly/host/overlap.h"
#include "poly/host/view.h"

namespace poly {

class Argument {
 public:
  template <class T>
  Argument(const Span<T>& span) : memory_(span.memory()) {}

  template <class T>
  Argument(const View<T>& view) : memory_(view.memory()) {
    if (view.has_shape()) arrangement_ = view.arrangement();
  }

  explicit Argument(const detail::Memory& memory, std::optional<detail::Arrangement> arrangement = std::nullopt)
      : memory_(memory), arrangement_(arrangement) {}

  /// For a parameter that is passed by value. `value` is copied by the time the launch returns.
  static Argument value(const void* value) { return Argument(detail::Memory{nullptr, const_cast<void*>(value), 1}); }

  /// Throws `Error` unless the argument suits `param` in a launch of `cells` over `space` on `device`.
  void bind(const Kernel& kernel, const Param& param, Device device, const Space& space, std::size_t cells) {
    kernel_ = &kernel;
    param_ = &param;
    kind_ = &properties_of(param.kind);
    if (!kind_->is_buffer()) return;
    check_memory(device);
    data_ = memory_.data;
    if (arrangement_) {
      bind_view(*arrangement_, space);
    } else {
      bind_run(space, cells);
    }
    if (footprint_.element_size == 0) return;
    const auto kind = kind_->is_written() ? detail::Use::Kind::Write : detail::Use::Kind::Read;
    use_ = {memory_.allocation, footprint_.start, footprint_.last() + 1, kind};
  }

  /// Throws `Error` if one of two bound arguments is written where the other lies.
  void check_apart_from(const Argument& other) const {
    if (use_.start < other.use_.end && other.use_.start < use_.end) check_interleaved_with(other);
  }

  /// Appends the addresses of its slots, which point into this argument. Returns their end.
  void** add_slots(void** slots) {
    for (const Slot slot : kind_->slots) {
      switch (slot) {
        case Slot::Value:
          if (param_->size != 0) *slots++ = memory_.data;
          break;
        case Slot::Pointer: *slots++ = static_cast<void*>(&data_); break;
        case Slot::Strides: *slots++ = &strides_; break;
        case Slot::Length:
        case Slot::RowLength: *slots++ = &length_; break;
      }
    }
    return slots;
  }

  /// Of the slice that a cell gets, or of all the rows together.
  std::size_t length() const { return kind_->is_per_cell() ? 0 : memory_.length; }
  std::size_t table_bytes() const { return kind_->extent == Extent::AnyLength ? memory_.length * param_->size : 0; }
  const detail::Memory& memory() const { return memory_; }
  bool is_strided() const { return is_strided_; }
  bool is_naturally_aligned() const {
    return !kind_->is_buffer() ||
           (reinterpret_cast<std::uintptr_t>(data_) & (device::natural_alignment(param_->size) - 1)) == 0;
  }
  bool is_packable() const {
    return !kind_->is_per_cell() ||
           (!is_strided_ && reinterpret_cast<std::uintptr_t>(data_) % device::kVectorSize == 0);
  }

  /// Where its elements lie, if each has that many bytes. A view must be within its memory.
  detail::Footprint footprint(std::size_t element_size) const {
    const auto start = reinterpret_cast<std::uintptr_t>(memory_.data);
    if (!arrangement_) return {start, memory_.length * element_size, {}, {}};
    const detail::Arrangement& view = *arrangement_;
    if (view.shape.empty()) return {};
    detail::Footprint bytes{start + view.offset * element_size, element_size, {}, {}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      bytes.counts[axis] = view.shape.extents()[axis] - 1;
      if (bytes.counts[axis] == 0) continue;
      bytes.steps[axis] = detail::magnitude(view.strides[axis]) * element_size;
      if (view.strides[axis] < 0) bytes.start -= bytes.steps[axis] * bytes.counts[axis];
    }
    return bytes;
  }

  /// Puts what the launch does with its memory in front of `others`. The list points into this argument.
  const detail::Use* add_use(const detail::Use* others) {
    if (footprint_.element_size == 0) return others;
    use_.next = others;
    return &use_;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw Error(std::string("kernel `") + kernel_->name + "`: `" + param_->name + "` " + reason);
  }

  [[noreturn]] void refuse_length(const std::string& need) const {
    refuse("has length " + std::to_string(memory_.length) + ", but " + need);
  }

  [[gnu::noinline]] void check_interleaved_with(const Argument& other) const {
    if ((!kind_->is_written() && !other.kind_->is_written()) || !detail::may_overlap(footprint_, other.footprint_))
      return;
    refuse(std::string("overlaps `") + other.param_->name + "`, and the kernel writes " +
           (kind_->is_written() && other.kind_->is_written() ? "both" : "one of them"));
  }

  void check_memory(Device device) const {
    if (Device(*memory_.backend) != device) {
      refuse("is on the device " + memory_.backend->name() + ", but the launch is on " + device.name());
    }
    if (!detail::product_fits(memory_.length, param_->size)) refuse_length("its size in bytes overflows");
    if (memory_.length == 0) return;
    if (memory_.data == nullptr) refuse_length("its pointer is null");
    if (!memory_.is_reachable) refuse("points to memory that is not on the device " + device.name());
    if ((reinterpret_cast<std::uintptr_t>(memory_.data) & (param_->align - 1)) != 0) {
      refuse("is misaligned: its elements need an alignment of " + std::to_string(param_->align) + " bytes");
    }
  }

  void bind_run(const Space& space, std::size_t cells) {
    length_ = memory_.length;
    switch (kind_->extent) {
      case Extent::OneElement:
        if (length_ != 1) refuse_length("a scalar is one element");
        break;
      case Extent::PerCell:
        if (length_ != cells) refuse_length("the space has " + std::to_string(cells) + " cells");
        break;
      case Extent::Rows:
        if ((cells == 0 ? length_ : length_ % cells) != 0) {
          refuse_length("its rows need a multiple of the space's " + std::to_string(cells) + " cells");
        }
        if (cells != 0) length_ /= cells;
        break;
      case Extent::Nothing:
      case Extent::Value:
      case Extent::AnyLength: break;
    }
    set_strides(detail::contiguous_strides(space));
    footprint_ = footprint(param_->size);
  }

  void bind_view(const detail::Arrangement& view, const Space& space) {
    if (!kind_->is_per_cell()) refuse("is a view, which only a per-cell parameter takes");
    if (view.shape != space) {
      refuse("has the shape " + view.shape.to_string() + ", but the space is " + space.to_string());
    }
    if (!view.is_within(memory_.length)) refuse_length("its shape and strides reach outside that");
    if (space.empty()) return;

    data_ = static_cast<char*>(data_) + view.offset * param_->size;
    set_strides(view.strides);
    footprint_ = footprint(param_->size);
    const Strides contiguous = detail::contiguous_strides(space);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      is_strided_ = is_strided_ || (space.extents()[axis] != 1 && view.strides[axis] != contiguous[axis]);
    }
    if (is_strided_ && kind_->is_written() && detail::may_overlap_itself(footprint_)) {
      refuse("overlaps itself, and the kernel writes it");
    }
  }

  void set_strides(const Strides& strides) { strides_ = {strides[0], strides[1], strides[2]}; }

  detail::Memory memory_;
  std::optional<detail::Arrangement> arrangement_;

  // The rest is set by `bind`.
  const Kernel* kernel_ = nullptr;
  const Param* param_ = nullptr;
  const ParamProperties* kind_ = nullptr;
  void* data_ = nullptr;
  device::usize length_ = 0;
  device::Strides strides_{};
  bool is_strided_ = false;
  detail::Footprint footprint_;
  detail::Use use_;
};

}  // namespace poly
