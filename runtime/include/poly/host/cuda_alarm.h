#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <new>

#include "poly/host/cuda_context.h"

namespace poly::detail {

/// A word of the host's memory that a cell sets, so that a launch can hear from it with one load.
class CudaAlarm {
 public:
  /// The page is the runtime's and not CUDA's, so that it can still be read after a `cudaDeviceReset`.
  explicit CudaAlarm(const CudaContext& context) : context_(context) {
    constexpr unsigned kPortableAndMapped = 3;
    const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* const page = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) throw std::bad_alloc();
    // After a fork, a write would otherwise give this process a copy, which the GPU doesn't see.
    madvise(page, size, MADV_DONTFORK);
    word_ = new (page) std::atomic<device::u32>(0);
    const OutsideCapture scope(context.handle());
    cuda().register_host_memory(page, size, kPortableAndMapped);
    cuda().get_mapped_address(&remote_, page, 0);
  }

  device::u32* remote() const { return static_cast<device::u32*>(remote_); }
  bool is_raised() const { return word_->load(std::memory_order_acquire) != 0; }
  void set(bool is_raised) { word_->store(is_raised ? 1 : 0); }

  /// False once the context has been reset, which leaves all the runtime's pointers and streams dangling.
  bool is_mapped() const {
    constexpr CudaDriver::Status kInvalidValue = 1;
    constexpr CudaDriver::Status kDestroyedContext = 709;
    try {
      const OutsideCapture scope(context_.handle());
      void* address = nullptr;
      const CudaDriver::Status status = cuda().get_mapped_address.unchecked(&address, word_, 0);
      return status != kInvalidValue && status != kDestroyedContext;
    } catch (const Error&) {
      return false;
    }
  }

 private:
  const CudaContext& context_;
  std::atomic<device::u32>* word_ = nullptr;
  void* remote_ = nullptr;
};

}  // namespace poly::detail
