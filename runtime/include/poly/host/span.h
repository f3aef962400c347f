#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "poly/host/device.h"

namespace poly {

template <class T>
class Span;

namespace detail {

template <class Owner>
using ElementOf = typename decltype(std::declval<Owner>().span())::element_type;

/// For a buffer, scalar or span whose elements can be used as `T`.
template <class Owner, class T>
using IfHolds =
    std::enable_if_t<std::is_same_v<ElementOf<Owner>, T> || std::is_same_v<const ElementOf<Owner>, T>, bool>;

/// For a contiguous range on the host.
template <class Range, class T>
using IfRangeOf =
    std::enable_if_t<std::is_same_v<std::decay_t<decltype(*std::data(std::declval<const Range&>()))>, T>, bool>;

}  // namespace detail

/// Contiguous elements on a device, owned by someone else. A `Span<const T>` can only be read.
template <class T>
class Span {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  static_assert(std::is_trivially_copyable_v<T>, "a device holds only plain data");

  /// Wraps memory of the user's, which must outlast the launches that use it.
  Span(Device device, T* data, std::size_t length)
      : memory_{&device.backend(), const_cast<value_type*>(data), length, nullptr,
                length == 0 || device.backend().can_reach(data)} {}

  /// All of a `Buffer`, a `Scalar` or another span.
  template <class Owner, detail::IfHolds<Owner, T> = true>
  Span(Owner&& owner) : memory_(owner.span().memory()) {}  // NOLINT(bugprone-forwarding-reference-overload): it copies.

  explicit Span(const detail::Memory& memory) : memory_(memory) {}

  Device device() const { return Device(*memory_.backend); }
  /// An address on the device. The runtime must then assume that other code writes the elements, unless they are const.
  T* data() const {
    if (!std::is_const_v<T> && memory_.allocation != nullptr) memory_.allocation->expose();
    return static_cast<T*>(memory_.data);
  }
  std::size_t size() const { return memory_.length; }
  bool empty() const { return size() == 0; }
  Span span() const { return Span(memory_); }

  Span subspan(std::size_t offset, std::size_t length) const {
    if (offset > size() || length > size() - offset) {
      throw Error(std::to_string(length) + " elements from " + std::to_string(offset) +
                  " are out of bounds for length " + std::to_string(size()));
    }
    detail::Memory part = memory_;
    part.data = static_cast<value_type*>(memory_.data) + offset;
    part.length = length;
    return Span(part);
  }

  Span subspan(std::size_t offset) const { return subspan(offset, offset < size() ? size() - offset : 0); }
  /// One element, which can serve as a `&Scalar<T>`.
  Span element(std::size_t index) const { return subspan(index, 1); }

  /// Waits for what writes the elements, throws a `Fault` that they could depend on, and copies.
  std::vector<value_type> to_host() const { return read_through(*memory_.backend); }

  /// The same, but waits for `stream` alone.
  std::vector<value_type> to_host(const Stream& stream) const {
    if (stream.device() != device()) {
      stream.synchronize();
      return to_host();
    }
    return read_through(stream.queue());
  }

  /// Waits for all work on the device, throws a `Fault` of this thread's or of the elements', and then overwrites them
  /// with as many from the host.
  template <class Range, detail::IfRangeOf<Range, T> = true>
  void copy_from(const Range& values) const {
    if (std::size(values) != size()) {
      throw Error("can't copy " + std::to_string(std::size(values)) + " elements into " + std::to_string(size()));
    }
    require_reachable();
    memory_.backend->write(memory_, std::data(values), size() * sizeof(T));
  }

  const detail::Memory& memory() const { return memory_; }

 private:
  void require_reachable() const {
    if (!memory_.is_reachable) throw Error("the span's memory is not on " + memory_.backend->name());
  }

  template <class Reader>
  std::vector<value_type> read_through(Reader& reader) const {
    require_reachable();
    constexpr bool kIsBool = std::is_same_v<value_type, bool>;  // A `std::vector<bool>` holds bits.
    std::vector<std::conditional_t<kIsBool, unsigned char, value_type>> values(size());
    reader.read(values.data(), memory_, size() * sizeof(T));
    if constexpr (kIsBool) {
      return std::vector<bool>(values.begin(), values.end());
    } else {
      return values;
    }
  }

  detail::Memory memory_;
};

}  // namespace poly
