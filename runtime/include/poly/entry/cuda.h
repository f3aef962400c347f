// How STEM.poly.cu launches a kernel. Only that file includes this one.
#pragma once

#include <cuda_runtime.h>

#include "poly/device/strict.h"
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

/// Is never launched. It is compiled with the flags of the file's kernels.
[[maybe_unused]] __global__ void check_flags() { device::refuse_fast_math(); }

/// Null, or why this card must not run `kernel`. Code for sm_6x and before lacks the guard of `prepare_to_end`.
inline const char* why_unsafe(const void* kernel) {
  constexpr int kArchitectures[] = {__CUDA_ARCH_LIST__};
  if constexpr (kArchitectures[0] < 700) {
    cudaFuncAttributes code{};
    if (const char* failure = failure_of(cudaFuncGetAttributes(&code, kernel))) return failure;
    if (code.ptxVersion < 70 && code.binaryVersion >= 75) {
      return "its code is for an architecture before sm_70, which this card may run wrongly; compile it with "
             "-arch=sm_70 or later";
    }
  }
  return nullptr;
}

template <class Function, class General>
const char* launch(Grid grid, Call call, Function* compact, General* general, Function* even = nullptr,
                   Function* narrow = nullptr, Function* wide = nullptr) {
  const auto untyped = [](auto* instance) { return reinterpret_cast<const void*>(instance); };
  const void* const instances[] = {untyped(compact), untyped(general), untyped(even), untyped(narrow), untyped(wide)};
  const void* const special = instances[static_cast<int>(call.layout)];
  const void* const kernel = special != nullptr ? special : instances[0];
  cudaFuncAttributes attributes{};
  if (grid.blocks == 0) return failure_of(cudaFuncGetAttributes(&attributes, kernel));
  if (const char* reason = why_unsafe(kernel)) return reason;
  if (grid.multiprocessors != 0) {
    int resident = 0;
    const auto threads = static_cast<int>(grid.threads);
    if (const char* failure =
            failure_of(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, grid.shared_bytes))) {
      return failure;
    }
    grid.fit(resident, [&](unsigned bytes) {
      const auto most = static_cast<int>(bytes);
      return failure_of(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most)) == nullptr;
    });
  }
  cudaLaunchConfig_t config{
      dim3(grid.blocks), dim3(grid.threads), grid.shared_bytes, static_cast<cudaStream_t>(grid.stream), nullptr, 0};
  cudaLaunchAttribute attribute{};
  if (grid.has_attribute() && failure_of(cudaFuncGetAttributes(&attributes, kernel)) == nullptr &&
      attributes.ptxVersion >= Grid::kFirstWithClusters) {
    if (grid.may_start_early) {
      attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attribute.val.programmaticStreamSerializationAllowed = 1;
    } else {
      attribute.id = cudaLaunchAttributeClusterDimension;
      attribute.val.clusterDim = {grid.blocks_in_cluster, 1, 1};
      config.gridDim.x *= grid.blocks_in_cluster;
    }
    config.attrs = &attribute;
    config.numAttrs = 1;
  }
  const char* failure = failure_of(cudaLaunchKernelExC(&config, kernel, call.slots));
  if (failure == nullptr) return nullptr;
  if (failure_of(cudaFuncGetAttributes(&attributes, kernel)) == nullptr) *grid.locals = attributes.localSizeBytes;
  return failure;
}

}  // namespace
}  // namespace poly::entry
