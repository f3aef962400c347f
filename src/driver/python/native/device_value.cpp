#include "driver/python/native/device_value.h"

#include <new>
#include <span>
#include <utility>
#include <vector>

#include "driver/python/native/order.h"
#include "driver/python/native/unlocked.h"

namespace polyc::python {
namespace {

std::optional<StreamHandle> current_capture(poly::Device device) {
  if (!device.is_cuda()) return std::nullopt;
  Order order(device.ordinal(), nb::handle());
  order.choose_stream();
  return order.is_in_graph() ? std::optional(order.stream()) : std::nullopt;
}

}  // namespace

DeviceValue::DeviceValue(int device, const nb::bytes& value)
    : bytes_(device_at(device), std::span(static_cast<const std::byte*>(value.data()), value.size())) {}

DeviceValue::~DeviceValue() {
  // Freeing waits for the device, and a program that ends after Ctrl-C may have left it a kernel that never ends.
  if (Py_IsInitialized() == 0) new (std::nothrow) poly::Buffer<std::byte>(std::move(bytes_));
}

void DeviceValue::write(const nb::bytes& value, nb::handle stream) {
  const std::span bytes(value.c_str(), value.size());
  if (bytes.size() != bytes_.size()) throw poly::Error("a scalar can't change its size");
  const std::optional<StreamHandle> chosen = stream.is_none() ? current_capture(bytes_.device()) : to_stream(stream);
  if (chosen) last_stream = chosen;
  const Unlocked unlocked;
  if (chosen) {
    stream_on(bytes_.device(), *chosen).queue().store(memory(), bytes.data(), bytes.size());
  } else {
    memory().backend->store(memory(), bytes.data(), bytes.size());
  }
}

nb::bytes DeviceValue::read() const {
  std::vector<std::byte> value;
  {
    const Unlocked unlocked;
    bytes_.device().synchronize();
    value = bytes_.to_host();
  }
  return nb::bytes(value.data(), value.size());
}

}  // namespace polyc::python
