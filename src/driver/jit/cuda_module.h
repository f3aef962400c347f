// The calls of CUDA's driver that load and launch code. Nothing is unloaded, since a graph may launch it at any time.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "driver/jit/back_ends.h"
#include "poly/entry/table.h"

namespace polyc::jit {

void* primary_context(int device);

/// Gives a `CUfunction` for each symbol, in the device's primary context. It may be called during a capture.
std::vector<void*> load_on_cuda(const CudaImage& image, int device);

/// Where the device has a variable of the module that holds this `CUfunction`.
std::span<std::byte> find_variable(void* function, const char* name, int device);

/// A `poly::Kernel::launch_on_cuda`, where `call.code` is a `CUfunction`.
const char* launch_loaded_on_cuda(poly::Grid grid, poly::Call call);

/// Nothing if there is no driver.
std::optional<int> driver_major_version();

}  // namespace polyc::jit
