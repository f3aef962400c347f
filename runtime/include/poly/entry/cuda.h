// How STEM.poly.cu launches a kernel. Only that file includes this one.
#pragma once

#include <cuda_runtime.h>

#include "poly/entry/table.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): weak, so that one of the program's copies stays.
extern "C" bool poly_cuda_is_usable() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
  static_cast<void>(cudaGetLastError());
  return false;
}

namespace poly::entry {
// Each shared library may have its own copy of the CUDA runtime, which knows only that library's kernels.
namespace {

/// Null for success. A failure is ours to report, so it doesn't stay as the thread's last error.
inline const char* failure_of(cudaError_t status) {
  if (status == cudaSuccess) return nullptr;
  static_cast<void>(cudaGetLastError());
  return cudaGetErrorString(status);
}

template <class Function>
const char* launch(Grid grid, Call call, Function* compact, Function* general) {
  const auto* kernel = reinterpret_cast<const void*>(call.layout == device::Layout::Compact ? compact : general);
  const char* failure = failure_of(cudaLaunchKernel(kernel, dim3(grid.blocks), dim3(grid.threads), call.slots, 0,
                                                    static_cast<cudaStream_t>(grid.stream)));
  if (failure == nullptr) return nullptr;
  cudaFuncAttributes attributes{};
  if (failure_of(cudaFuncGetAttributes(&attributes, kernel)) == nullptr) *grid.locals = attributes.localSizeBytes;
  return failure;
}

}  // namespace
}  // namespace poly::entry
