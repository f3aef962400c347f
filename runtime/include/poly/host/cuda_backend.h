// A GPU, through its primary context: the one that CUDA's runtime, Thrust and the frameworks use, so that memory and
// streams pass freely between them and Poly.
#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "poly/host/backend.h"
#include "poly/host/cuda_driver.h"
#include "poly/host/cuda_queue.h"

namespace poly::detail {

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int ordinal) : Backend(ordinal) {
    cuda().get_device(&device_, ordinal);
    context_ = cuda().primary_context(ordinal);
    service_ = create_stream();
    default_queue_ = std::make_unique<CudaQueue>(*this, context_, special_stream(kLegacyStream), false);
  }

  POLY_EXPORT static CudaBackend& instance(int ordinal) {
    if (ordinal < 0 || ordinal >= cuda().device_count()) {
      const std::string count = "this machine has " + std::to_string(cuda().device_count());
      throw Error("there is no CUDA device " + std::to_string(ordinal) + ": " +
                  (cuda().failure().empty() ? count : cuda().failure()));
    }
    // Never destroyed: the driver may have shut down by then.
    static auto* const backends = new std::map<int, CudaBackend>;
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    return backends->try_emplace(ordinal, ordinal).first->second;
  }

  std::string model() const override {
    std::array<char, 256> text{};
    cuda().get_device_name(text.data(), static_cast<int>(text.size()) - 1, device_);
    return text.data();
  }

  void* allocate(std::size_t size) override {
    const OutsideCapture scope(context_);
    void* memory = nullptr;
    const CudaDriver::Status status = cuda().allocate.unchecked(&memory, size);
    if (status == CudaDriver::kOutOfMemory) throw_out_of_memory(size);
    cuda().check(status, cuda().allocate.name);
    try {
      cuda().fill_bytes(memory, 0, size, service_);
      cuda().synchronize_stream(service_);
    } catch (const Error&) {
      release(memory);
      throw;
    }
    return memory;
  }

  void release(void* memory) noexcept override {
    try {
      const OutsideCapture scope(context_);
      cuda().release(memory);
    } catch (const Error&) {
      return;  // The driver has shut down, or the context is broken and the device's next call says so.
    }
  }

  void upload(void* target, const void* source, std::size_t size) override {
    const OutsideCapture scope(context_);
    cuda().upload(target, source, size, service_);
    cuda().synchronize_stream(service_);
  }

  void download(void* target, const void* source, std::size_t size) override {
    const OutsideCapture scope(context_);
    cuda().download(target, source, size, service_);
    cuda().synchronize_stream(service_);
  }

  bool can_reach(const void* pointer) override {
    enum : std::uint8_t { kMemoryType = 2, kDevicePointer = 3, kIsManaged = 8, kDeviceOrdinal = 9 };
    enum : std::uint8_t { kUnknownMemory = 0, kPinnedMemory = 1 };
    unsigned type = kUnknownMemory;
    unsigned is_managed = 0;
    int owner = 0;
    const void* on_device = nullptr;
    std::array<int, 4> attributes{kMemoryType, kDevicePointer, kIsManaged, kDeviceOrdinal};
    std::array<void*, 4> answers{&type, static_cast<void*>(&on_device), &is_managed, &owner};
    const CurrentContext current(context_);
    cuda().get_pointer_attributes(attributes.size(), attributes.data(), answers.data(), pointer);
    if (is_managed != 0) return true;
    // Registered and write-combined memory may have another address on the device.
    if (type == kPinnedMemory) return on_device == pointer;
    // The driver doesn't know what a graph under capture allocates, so the most that can be said is that it isn't ours.
    return type == kUnknownMemory ? is_unreadable_here(pointer) : owner == ordinal();
  }

  static bool is_unreadable_here(const void* pointer) {
    char byte = 0;
    const iovec to{&byte, 1};
    const iovec from{const_cast<void*>(pointer), 1};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
  }

  void wait() override {
    const OutsideCapture scope(context_);
    cuda().synchronize_context();
  }

  Queue& default_queue() override { return *default_queue_; }

  Queue& borrow(void* handle) override {
    if (handle == nullptr || handle == special_stream(kLegacyStream)) return *default_queue_;
    // This one handle names another stream in each thread.
    static thread_local char this_thread = 0;
    return queue_for(handle == special_stream(kPerThreadStream) ? &this_thread : handle, handle);
  }

 private:
  static constexpr std::uintptr_t kLegacyStream = 1;
  static constexpr std::uintptr_t kPerThreadStream = 2;
  static constexpr unsigned kNonBlocking = 1;

  static void* special_stream(std::uintptr_t number) { return bit_cast<void*>(number); }

  void* create_stream() const {
    const OutsideCapture scope(context_);
    void* stream = nullptr;
    cuda().create_stream(&stream, kNonBlocking);
    return stream;
  }

  std::unique_ptr<Queue> make_owned_queue() override {
    return std::make_unique<CudaQueue>(*this, context_, create_stream(), false);
  }

  std::unique_ptr<Queue> make_borrowed_queue(void* handle) override {
    return std::make_unique<CudaQueue>(*this, context_, handle, true);
  }

  int device_ = 0;
  void* context_ = nullptr;
  void* service_ = nullptr;  ///< The stream of the calls on memory, which is ordered with no other.
  std::unique_ptr<Queue> default_queue_;
};

}  // namespace poly::detail
