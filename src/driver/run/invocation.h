#pragma once

#include <cstddef>
#include <vector>

#include "driver/jit/description.h"
#include "driver/run/binding.h"
#include "poly/host/argument.h"
#include "poly/host/buffer.h"
#include "poly/host/space.h"

namespace polyc::run {

/// A kernel's arguments on a device, to be launched any number of times.
class Invocation {
 public:
  /// `overload` must outlast it, as a `jit::Program`'s does.
  Invocation(const jit::Overload& overload, Binding binding, poly::Device device);

  std::size_t overload() const { return binding_.overload; }
  poly::Device device() const { return device_; }
  poly::Space space() const { return binding_.space; }

  /// They point into this object.
  std::vector<poly::Argument> arguments();
  /// `kernel` is this overload, compiled with any options. It doesn't wait.
  void launch(const poly::Kernel& kernel);
  /// What a parameter that the kernel writes holds now, up to its count if it has one.
  /// Waits for the device, and throws its `poly::Fault`.
  Elements result(std::size_t param) const;

 private:
  const jit::Overload* overload_;
  Binding binding_;
  poly::Device device_;
  std::vector<poly::Buffer<char>> buffers_;
  std::vector<poly::Buffer<char>> second_buffers_;
};

}  // namespace polyc::run
