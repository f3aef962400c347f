// The memory of a `polyc.Scalar`: a `poly::Scalar` whose size isn't known until run time.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>

#include "poly/host/buffer.h"
#include "streams.h"

namespace polyc::python {

class DeviceValue {
 public:
  DeviceValue(int device, std::size_t size) : bytes_(device_at(device), size) {}

  /// On `stream`, or if that is `None`, after all that has used the value.
  void write(const nb::bytes& value, nb::handle stream) {
    if (value.size() != bytes_.size()) throw poly::Error("a scalar can't change its size");
    if (stream.is_none()) {
      const nb::gil_scoped_release unlocked;
      memory().backend->store(memory(), value.data(), value.size());
      return;
    }
    const poly::Stream chosen = stream_on(bytes_.device(), to_stream(stream));
    const nb::gil_scoped_release unlocked;
    chosen.queue().store(memory(), value.data(), value.size());
  }

  nb::bytes read() const {
    std::vector<std::byte> value;
    {
      const nb::gil_scoped_release unlocked;
      bytes_.device().synchronize();
      value = bytes_.to_host();
    }
    return nb::bytes(value.data(), value.size());
  }

  poly::detail::Memory memory() const { return bytes_.span().memory(); }

 private:
  poly::Buffer<std::byte> bytes_;
};

}  // namespace polyc::python
