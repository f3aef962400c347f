// What a launch takes that has integers on the device beside it: rows with offsets, elements with a count, and a space
// with a limit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "poly/host/overlap.h"
#include "poly/host/space.h"
#include "poly/host/span.h"

namespace poly {
namespace detail {

/// Integers of 32 or 64 bits, without their type.
struct IntegerMemory {
  Memory memory;
  unsigned char size = 0;  ///< Of one.
  bool is_signed = false;

  device::Integers on_device() const { return {memory.data, size, is_signed}; }
  Footprint footprint() const { return {reinterpret_cast<std::uintptr_t>(memory.data), memory.length * size, {}, {}}; }
};

template <class Owner>
IntegerMemory integers_in(Owner& owner) {
  using Integer = ElementOf<Owner&>;
  static_assert(std::is_integral_v<Integer> && (sizeof(Integer) == 4 || sizeof(Integer) == 8),
                "offsets and limits are integers of 32 or 64 bits");
  return {owner.span().memory(), sizeof(Integer), std::is_signed_v<Integer>};
}

}  // namespace detail

/// The argument of a `#[row]` parameter.
template <class T>
class Rows {
 public:
  /// All of one length, and end to end.
  template <class Owner, detail::IfHolds<Owner, T> = true>
  Rows(Owner&& values) : values_(values) {}  // NOLINT(bugprone-forwarding-reference-overload): it has no `span()`.
  Rows(Device device, T* data, std::size_t length) : values_(device, data, length) {}

  /// Ragged: a cell's row is from `offsets[cell]` up to `offsets[cell + 1]`.
  template <class Offsets, class = detail::ElementOf<Offsets>>
  Rows(Span<T> values, const Offsets& offsets) : values_(values), offsets_(detail::integers_in(offsets)) {}

  template <class Mutable, std::enable_if_t<std::is_same_v<const Mutable, T>, bool> = true>
  Rows(const Rows<Mutable>& other) : values_(other.values()), offsets_(other.offsets()) {}

  const Span<T>& values() const { return values_; }
  const std::optional<detail::IntegerMemory>& offsets() const { return offsets_; }

 private:
  Span<T> values_;
  std::optional<detail::IntegerMemory> offsets_;
};

template <class Owner, class Offsets>
Rows(Owner&&, const Offsets&) -> Rows<detail::ElementOf<Owner>>;

/// Room for elements, and a `usize` in which a kernel says how many it has left there.
template <class T>
class Counted {
 public:
  template <class Count, class Integer = detail::ElementOf<Count>>
  Counted(Span<T> elements, Count&& count) : elements_(elements), count_(detail::integers_in(count)) {
    static_assert(sizeof(Integer) == sizeof(device::usize) && !std::is_const_v<Integer>,
                  "a count has 64 bits, and is written");
  }

  const Span<T>& elements() const { return elements_; }
  const detail::IntegerMemory& count() const { return count_; }

 private:
  Span<T> elements_;
  detail::IntegerMemory count_;
};

template <class Owner, class Count>
Counted(Owner&&, Count&&) -> Counted<detail::ElementOf<Owner>>;

/// The cells that a launch runs: a whole space, or what `limit` leaves of one.
class Cells {
 public:
  Cells(std::size_t width, std::size_t height = 1, std::size_t depth = 1) : space_(width, height, depth) {}
  Cells(const Space& space, const std::optional<detail::IntegerMemory>& limit = std::nullopt)
      : space_(space), limit_(limit) {}

  const Space& space() const { return space_; }
  const std::optional<detail::IntegerMemory>& limit() const { return limit_; }

 private:
  Space space_;
  std::optional<detail::IntegerMemory> limit_;
};

/// As many of the first cells of `space` as `count` says when the launch runs, or all if it has fewer. `count` is one
/// integer on the device, such as a `Scalar<std::uint64_t>`.
template <class Count>
Cells limit(const Space& space, const Count& count) {
  return {space, detail::integers_in(count)};
}

}  // namespace poly
