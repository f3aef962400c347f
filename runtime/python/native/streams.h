// Order between CUDA streams, and the life of arrays that a launch still uses. All but `synchronize` keep the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

#include "poly/host/device.h"

namespace polyc::python {

namespace nb = nanobind;

/// A `cudaStream_t`. Never 0, which DLPack forbids as ambiguous.
using StreamHandle = std::uintptr_t;
inline constexpr StreamHandle kLegacyStream = 1;

/// From a number, or from the stream object of any framework.
StreamHandle to_stream(nb::handle stream);

/// Remembers that the device is in use, for `synchronize`.
poly::Device device_at(int ordinal);
/// On the CPU, each thread has a stream of its own, so that it gets only its own faults.
poly::Stream stream_on(poly::Device device, StreamHandle stream);
int gpu_holding(const void* address);

/// Has what comes to `later` from now on wait for what is on `earlier` now. The host doesn't wait.
void order_streams(int device, StreamHandle earlier, StreamHandle later);

/// Holds `owners` until the stream has done what is on it now.
void keep_until_done(int device, StreamHandle stream, nb::object owners);
void release_finished();

/// Waits for every GPU that is in use, and throws the first fault.
void synchronize();

}  // namespace polyc::python
