// A binding lets the driver launch the kernels of one Poly file through their stubs, as a user's program does.
#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <utility>

#include "../call.h"
#include "poly/poly.h"

inline poly::Device device_of(const Call& call) { return call.way == 0 ? poly::Device::cpu() : poly::Device::cuda(); }
inline poly::Space space_of(const Call& call) { return poly::Space(call.width, call.height); }

template <class T>
poly::Span<T> span_of(const Call& call, int index) {
  return {device_of(call), call.data<T>(index), call.length<T>(index)};
}

template <class Action>
const char* failure_in(const Action& action) {
  static std::string failure;
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    failure = error.what();
    return failure.c_str();
  }
}

template <class... T, std::size_t... kIndex, class Kernel, class... Values>
void run_indexed(std::index_sequence<kIndex...> /*indices*/, const Kernel& kernel, const Call& call, Values... values) {
  kernel.run(device_of(call), space_of(call), values..., span_of<T>(call, kIndex)...);
}

/// Runs a kernel on `values`, followed by the call's buffers, whose elements are `T`.
template <class... T, class Kernel, class... Values>
const char* run(const Kernel& kernel, const Call& call, Values... values) {
  return failure_in([&] { run_indexed<T...>(std::index_sequence_for<T...>{}, kernel, call, values...); });
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each library has one binding, which includes this once.
ENTRY(synchronize) {
  return failure_in([&] { device_of(call).synchronize(); });
}
