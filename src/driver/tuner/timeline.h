#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "poly/host/device.h"

namespace polyc::jit {

/// What a search does on a stream beside launching.
class Timeline {
 public:
  static std::unique_ptr<Timeline> of(const poly::Stream& stream);

  Timeline() = default;
  virtual ~Timeline() = default;
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  /// Within the device, in the order of the stream.
  virtual void copy(void* target, const void* source, std::size_t size) = 0;
  /// Waits for what `launch` puts on the stream, and gives the milliseconds that it took. Throws its fault.
  virtual double time(const std::function<void()>& launch) = 0;
};

}  // namespace polyc::jit
