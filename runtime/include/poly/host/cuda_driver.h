// The few calls of CUDA's driver that the runtime makes. They are looked up at run time, so that a program needs no
// CUDA header to build and no driver to start.
#pragma once

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "poly/host/error.h"
#include "poly/host/made_once.h"

namespace poly::detail {

inline void* open_cuda_driver() { return dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL); }

class CudaDriver {
 public:
  using Status = int;
  static constexpr Status kOutOfMemory = 2;
  static constexpr Status kNotReady = 600;

  /// Calling one throws `Error` if it fails. A `CUdeviceptr` is passed as the pointer that it is.
  template <class... Args>
  struct Function {
    const char* name;
    Status (*unchecked)(Args...) = nullptr;

    void operator()(Args... args) const {
      const CudaDriver& driver = instance();
      driver.require_usable();
      driver.check(unchecked(args...), name);
    }
  };

  /// CUDA doesn't survive a fork, so the child of a process that has started it gets a driver with no device.
  POLY_EXPORT static const CudaDriver& instance() {
    static std::atomic<const CudaDriver*> current{nullptr};
    return made_once(current, [] {
      pthread_atfork(nullptr, nullptr, [] {
        if (current != nullptr && !current.load()->is_usable()) return;
        current = new CudaDriver("CUDA can't be used after a fork of a process that has started it");
      });
      return std::unique_ptr<const CudaDriver>(new CudaDriver);
    });
  }

  int device_count() const { return device_count_; }
  /// Why there is no device, if there is none.
  const std::string& failure() const { return failure_; }

  bool is_usable() const { return device_count_ != 0; }

  /// Comes before any lock, which in the child of a fork may be held for good.
  void require_usable() const {
    if (!is_usable()) fail();
  }

  int device_at(int ordinal) const {
    int device = 0;
    get_device(&device, ordinal);
    return device;
  }

  void* primary_context(int ordinal) const {
    void* context = nullptr;
    retain_primary_context(&context, device_at(ordinal));
    return context;
  }

  int attribute_of(int ordinal, int attribute) const {
    int value = 0;
    get_device_attribute(&value, attribute, device_at(ordinal));
    return value;
  }

  unsigned count_multiprocessors(int ordinal) const {
    constexpr int kMultiprocessorCount = 16;
    return static_cast<unsigned>(attribute_of(ordinal, kMultiprocessorCount));
  }

  void check(Status status, const char* call) const {
    if (status != 0) fail(status, call);
  }

  Function<int*, int> get_device{"cuDeviceGet"};
  Function<char*, int, int> get_device_name{"cuDeviceGetName"};
  Function<int*, int, int> get_device_attribute{"cuDeviceGetAttribute"};
  Function<void**, int> retain_primary_context{"cuDevicePrimaryCtxRetain"};
  Function<void**> get_context{"cuCtxGetCurrent"};
  Function<void*> push_context{"cuCtxPushCurrent_v2"};
  Function<void**> pop_context{"cuCtxPopCurrent_v2"};
  Function<int*> get_context_device{"cuCtxGetDevice"};
  Function<std::size_t*, int> get_limit{"cuCtxGetLimit"};
  Function<int, std::size_t> set_limit{"cuCtxSetLimit"};
  Function<> synchronize_context{"cuCtxSynchronize"};
  Function<int*> exchange_capture_mode{"cuThreadExchangeStreamCaptureMode"};
  Function<void**, unsigned> create_stream{"cuStreamCreate"};
  Function<void*> synchronize_stream{"cuStreamSynchronize"};
  Function<void*> query_stream{"cuStreamQuery"};
  Function<void*, void**> get_stream_context{"cuStreamGetCtx"};
  Function<void*, unsigned long long*> get_stream_id{"cuStreamGetId"};
  Function<void*, int*> is_capturing{"cuStreamIsCapturing"};
  Function<void*, int*, unsigned long long*, void**, void*, void*> get_capture{"cuStreamGetCaptureInfo_v2"};
  Function<void**, void*, void (*)(void*), unsigned, unsigned> create_user_object{"cuUserObjectCreate"};
  Function<void*, void*, unsigned, unsigned> retain_user_object{"cuGraphRetainUserObject"};
  Function<void**, unsigned> create_event{"cuEventCreate"};
  Function<void*> destroy_event{"cuEventDestroy_v2"};
  Function<void*, void*> record_event{"cuEventRecord"};
  Function<void*> query_event{"cuEventQuery"};
  Function<void*, void*, unsigned> wait_for_event{"cuStreamWaitEvent"};
  Function<std::size_t*, std::size_t*> get_free_memory{"cuMemGetInfo_v2"};
  Function<void*, std::size_t, unsigned> register_host_memory{"cuMemHostRegister_v2"};
  Function<void**, void*, unsigned> get_mapped_address{"cuMemHostGetDevicePointer_v2"};
  Function<void**, std::size_t> allocate{"cuMemAlloc_v2"};
  Function<void*> release{"cuMemFree_v2"};
  Function<void*, const void*, std::size_t, void*> upload{"cuMemcpyHtoDAsync_v2"};
  Function<void*, const void*, std::size_t, void*> download{"cuMemcpyDtoHAsync_v2"};
  Function<void*, unsigned char, std::size_t, void*> fill_bytes{"cuMemsetD8Async"};
  Function<void*, unsigned, std::size_t, void*> fill_words{"cuMemsetD32Async"};
  Function<unsigned, int*, void**, const void*> get_pointer_attributes{"cuPointerGetAttributes"};

 private:
  explicit CudaDriver(std::string failure) : failure_(std::move(failure)) {}

  CudaDriver() {
    void* const library = open_cuda_driver();
    if (library == nullptr) {
      failure_ = "NVIDIA's driver (libcuda.so.1) isn't installed";
      return;
    }
    Function<unsigned> initialize{"cuInit"};
    Function<int*> count_devices{"cuDeviceGetCount"};
    if (!load(library, initialize, count_devices, get_error_string_, get_device, get_device_name, get_device_attribute,
              retain_primary_context, get_context, push_context, pop_context, get_context_device, get_limit, set_limit,
              synchronize_context, exchange_capture_mode, create_stream, synchronize_stream, query_stream,
              get_stream_context, get_stream_id, is_capturing, get_capture, create_user_object, retain_user_object,
              create_event, destroy_event, record_event, query_event, wait_for_event, get_free_memory,
              register_host_memory, get_mapped_address, allocate, release, upload, download, fill_bytes, fill_words,
              get_pointer_attributes)) {
      failure_ = "NVIDIA's driver is older than CUDA 12";
    } else if (const Status started = initialize.unchecked(0); started != 0) {
      failure_ = describe(started, initialize.name);
    } else if (const Status counted = count_devices.unchecked(&device_count_); counted != 0) {
      failure_ = describe(counted, count_devices.name);
    }
  }

  template <class... Functions>
  static bool load(void* library, Functions&... functions) {
    ((functions.unchecked = reinterpret_cast<decltype(functions.unchecked)>(dlsym(library, functions.name))), ...);
    return ((functions.unchecked != nullptr) && ...);
  }

  // Apart, so that the checks are small enough to be inlined.
  [[noreturn, gnu::cold]] void fail() const { throw Error(failure_); }
  [[noreturn, gnu::cold]] void fail(Status status, const char* call) const { throw Error(describe(status, call)); }

  std::string describe(Status status, const char* call) const {
    const char* text = nullptr;
    const bool is_known = get_error_string_.unchecked(status, &text) == 0;
    return std::string(call) + " failed: " + (is_known ? text : "error " + std::to_string(status));
  }

  Function<Status, const char**> get_error_string_{"cuGetErrorString"};
  int device_count_ = 0;
  std::string failure_;
};

inline const CudaDriver& cuda() { return CudaDriver::instance(); }

/// A call that the runtime itself doesn't make, but that any driver it accepts has. Null if there is no driver.
template <class... Args>
struct DriverCall : CudaDriver::Function<Args...> {
  explicit DriverCall(const char* symbol) : CudaDriver::Function<Args...>{symbol} {
    void* const library = open_cuda_driver();
    if (library != nullptr) this->unchecked = reinterpret_cast<decltype(this->unchecked)>(dlsym(library, symbol));
  }
};

/// Makes a context current for a scope, and leaves the caller's as it was.
class CurrentContext {
 public:
  explicit CurrentContext(void* context) {
    void* current = nullptr;
    cuda().get_context(&current);
    is_pushed_ = current != context;
    if (is_pushed_) cuda().push_context(context);
  }
  ~CurrentContext() {
    void* popped = nullptr;
    if (is_pushed_) cuda().pop_context.unchecked(&popped);  // What was pushed can be popped.
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;

 private:
  bool is_pushed_;
};

/// Allows allocating and waiting while some stream is being captured. Such a call would otherwise spoil the capture,
/// even from another thread.
class RelaxedCapture {
 public:
  RelaxedCapture() { cuda().exchange_capture_mode(&mode_); }
  ~RelaxedCapture() { cuda().exchange_capture_mode.unchecked(&mode_); }  // A mode that was in force is valid.
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  static constexpr int kRelaxed = 2;

  int mode_ = kRelaxed;
};

/// Both of those.
class OutsideCapture {
 public:
  explicit OutsideCapture(void* context) : context_(context) {}

 private:
  CurrentContext context_;
  RelaxedCapture relaxed_;
};

}  // namespace poly::detail
