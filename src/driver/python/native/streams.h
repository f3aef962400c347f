// CUDA's devices and streams, and the life of arrays that a launch still uses. Only the waits release the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

#include "poly/host/device.h"

namespace polyc::python {

namespace nb = nanobind;

/// A `cudaStream_t`. Never 0, which DLPack forbids as ambiguous.
using StreamHandle = std::uintptr_t;
inline constexpr StreamHandle kLegacyStream = poly::detail::CudaStream::kLegacy;

/// From a number, or from the stream object of any framework.
StreamHandle to_stream(nb::handle stream);

/// Remembers that the device is in use, for `synchronize`.
poly::Device device_at(int ordinal);
poly::Stream stream_on(poly::Device device, StreamHandle stream);
/// That of this thread's CUDA context, or else the first.
int current_gpu();
int gpu_holding(const void* address);

poly::detail::CudaStream stream_at(int device, StreamHandle stream);
bool is_captured(int device, StreamHandle stream);
/// A stream of polyc's own, the same each time for one `stream`.
StreamHandle stand_in_for(int device, StreamHandle stream);
/// Has what comes to `later` from now on wait for what is on `earlier` now. The host doesn't wait.
void order_streams(int device, StreamHandle earlier, StreamHandle later);

/// Holds `owners` until the stream has done what is on it now.
void keep_until_done(int device, StreamHandle stream, nb::object owners);
/// Holds `owners` until the graph that the stream is captured in is gone.
void keep_with_graph(int device, StreamHandle stream, nb::object owners);
void release_finished();

/// These two throw a fault. The second waits for every GPU that is in use.
void synchronize_stream(int device, StreamHandle stream);
void synchronize();

}  // namespace polyc::python
