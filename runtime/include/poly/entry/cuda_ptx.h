// How STEM.poly.cu launches kernels that call Rust, which it holds as PTX. Only that file includes this one.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <vector>

#include "poly/entry/cuda.h"

#if CUDART_VERSION < 12080
#error "Kernels that call Rust need CUDA 12.8 or later."
#endif

namespace poly::entry {
namespace {

extern const char kPtx[];
extern const char* const kPtxEntries[];  ///< Ends with null.

/// Loaded when it is first needed, for all devices, and kept: a graph may launch it at any time.
class PtxLibrary {
 public:
  static const PtxLibrary& instance() {
    static const PtxLibrary library;
    return library;
  }

  /// Null, or why there are no entries.
  const char* failure() const { return failure_; }
  const void* entry(std::size_t index) const { return entries_[index]; }

 private:
  PtxLibrary() {
    // Loading may allocate, which would otherwise spoil a capture that this launch is part of.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    failure_ = failure_of(cudaThreadExchangeStreamCaptureMode(&mode));
    if (failure_ != nullptr) return;
    failure_ = failure_of(load());
    static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode));  // A mode that was in force is valid.
  }

  cudaError_t load() {
    cudaLibrary_t library = nullptr;
    cudaError_t status = cudaLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0);
    for (const char* const* name = kPtxEntries; *name != nullptr && status == cudaSuccess; ++name) {
      status = cudaLibraryGetKernel(&entries_.emplace_back(), library, *name);
    }
    return status;
  }

  std::vector<cudaKernel_t> entries_;
  const char* failure_ = nullptr;
};

[[maybe_unused]] inline const char* launch_ptx(Grid grid, Call call, std::size_t kernel) {
  const PtxLibrary& library = PtxLibrary::instance();
  if (library.failure() != nullptr) return library.failure();
  return launch(grid, call, library.entry(2 * kernel), library.entry(2 * kernel + 1));
}

}  // namespace
}  // namespace poly::entry
