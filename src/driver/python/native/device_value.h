// The memory of a `polyc.Scalar`: a `poly::Scalar` whose size isn't known until run time.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <optional>

#include "driver/python/native/streams.h"
#include "poly/host/buffer.h"

namespace polyc::python {

class DeviceValue {
 public:
  DeviceValue(int device, const nb::bytes& value);
  ~DeviceValue();
  DeviceValue(const DeviceValue&) = delete;
  DeviceValue& operator=(const DeviceValue&) = delete;

  /// On `stream`. If that is `None`: in the graph that is being captured, or else after all that has used the value.
  void write(const nb::bytes& value, nb::handle stream);
  nb::bytes read() const;

  poly::detail::Memory memory() const { return bytes_.span().memory(); }

  /// That of the last launch or write that had one. It may be gone. Guarded by the GIL.
  std::optional<StreamHandle> last_stream;

 private:
  poly::Buffer<std::byte> bytes_;
};

}  // namespace polyc::python
