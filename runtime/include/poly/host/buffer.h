#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "poly/host/span.h"

namespace poly {

/// Elements that live on a device. It can be moved but not copied, and a const buffer can only be read. A CUDA graph
/// that has captured a use of the elements keeps them alive.
template <class T>
class Buffer {
 public:
  using value_type = T;

  /// Zeroed. Throws `Error` if the device has no room.
  Buffer(Device device, std::size_t length) {
    if (!detail::product_fits(length, sizeof(T))) {
      throw Error("the size of a buffer of " + std::to_string(length) + " elements overflows");
    }
    allocation_ = std::make_shared<detail::Allocation>(device.backend(), length * sizeof(T));
    memory_ = {&device.backend(), allocation_->data(), length, allocation_.get(), true};
  }

  /// A copy of a `std::vector` or any other contiguous range.
  template <class Range, detail::IfRangeOf<Range, T> = true>
  Buffer(Device device, const Range& values) : Buffer(device, std::size(values)) {
    upload(std::data(values));
  }

  Buffer(Device device, std::initializer_list<T> values) : Buffer(device, values.size()) { upload(values.begin()); }

  template <class Bool, std::enable_if_t<std::is_same_v<Bool, bool> && std::is_same_v<Bool, T>, bool> = true>
  Buffer(Device device, const std::vector<Bool>& values) : Buffer(device, values.size()) {
    upload(std::vector<unsigned char>(values.begin(), values.end()).data());
  }

  Buffer(Buffer&& other) noexcept
      : allocation_(std::move(other.allocation_)), memory_(std::exchange(other.memory_, {other.memory_.backend})) {}

  Buffer& operator=(Buffer&& other) noexcept {
    Buffer taken(std::move(other));
    std::swap(allocation_, taken.allocation_);
    std::swap(memory_, taken.memory_);
    return *this;
  }

  Span<T> span() { return Span<T>(memory_); }
  Span<const T> span() const { return Span<const T>(memory_); }

  // The rest are as `Span`'s.
  Device device() const { return span().device(); }
  T* data() { return span().data(); }
  const T* data() const { return span().data(); }
  std::size_t size() const { return memory_.length; }
  bool empty() const { return size() == 0; }
  Span<T> subspan(std::size_t offset, std::size_t length) { return span().subspan(offset, length); }
  Span<const T> subspan(std::size_t offset, std::size_t length) const { return span().subspan(offset, length); }
  Span<T> subspan(std::size_t offset) { return span().subspan(offset); }
  Span<const T> subspan(std::size_t offset) const { return span().subspan(offset); }
  Span<T> element(std::size_t index) { return span().element(index); }
  Span<const T> element(std::size_t index) const { return span().element(index); }
  std::vector<T> to_host() const { return span().to_host(); }
  std::vector<T> to_host(const Stream& stream) const { return span().to_host(stream); }

  template <class Range, detail::IfRangeOf<Range, T> = true>
  void copy_from(const Range& values) {
    span().copy_from(values);
  }

 private:
  void upload(const void* values) { memory_.backend->upload(memory_.data, values, size() * sizeof(T)); }

  std::shared_ptr<detail::Allocation> allocation_;
  detail::Memory memory_;
};

template <class Range>
Buffer(Device, const Range&) -> Buffer<std::decay_t<decltype(*std::data(std::declval<const Range&>()))>>;

/// One value on a device, which changes between launches, or replays of a graph, with no wait.
/// It goes wherever a buffer of one element does, so a kernel can write it too.
template <class T>
class Scalar {
 public:
  explicit Scalar(Device device, const T& value = T{}) : buffer_(device, std::initializer_list<T>{value}) {}

  /// After the work that is on `stream` now, and before what comes later.
  void write(const Stream& stream, const T& value) {
    if (stream.device() != device()) {
      throw Error("the scalar is on " + device().name() + ", but the stream is on " + stream.device().name());
    }
    stream.queue().store(span().memory(), &value, sizeof value);
  }

  /// After all that has used the scalar, and before all that will. It is never a part of a graph. If a graph or one of
  /// the user's own streams uses the scalar, this waits for the device; pass the stream to avoid that.
  void write(const T& value) { device().backend().store(span().memory(), &value, sizeof value); }

  /// Waits, and throws a `Fault`, as `Buffer::to_host` does.
  T to_host() const { return buffer_.to_host()[0]; }
  T to_host(const Stream& stream) const { return buffer_.to_host(stream)[0]; }

  Device device() const { return buffer_.device(); }
  T* data() { return buffer_.data(); }
  const T* data() const { return buffer_.data(); }
  Span<T> span() { return buffer_.span(); }
  Span<const T> span() const { return buffer_.span(); }

 private:
  Buffer<T> buffer_;
};

}  // namespace poly
