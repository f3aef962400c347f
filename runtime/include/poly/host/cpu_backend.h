// Runs kernels on all cores. A launch has finished when it returns, but its fault waits for a `synchronize`, as on a
// GPU, so that one program behaves alike on both.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "poly/host/backend.h"
#include "poly/host/cpu_launch.h"
#include "poly/host/thread_pool.h"

namespace poly::detail {

class CpuQueue final : public Queue {
 public:
  CpuQueue(Backend& backend, void* handle) : Queue(backend, handle, false) {}

  void launch(const Kernel& kernel, device::Launch& launch, Call call) override {
    std::optional<Fault> fault = CpuLaunch(kernel, launch, call).run();
    if (!fault) return;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!fault_) fault_ = std::move(fault);
  }

  void store(void* target, const void* source, std::size_t size) override { std::memcpy(target, source, size); }
  void wait(Handle /*handle*/) override {}

  std::optional<Fault> collect(Handle /*handle*/) override {
    const std::lock_guard<std::mutex> lock(mutex_);
    return std::exchange(fault_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<Fault> fault_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend() : Backend(kCpu) {}

  POLY_EXPORT static CpuBackend& instance() {
    static auto* const backend = new CpuBackend;  // Never destroyed: a static buffer may outlive any destructor.
    return *backend;
  }

  std::string model() const override { return "CPU, " + std::to_string(ThreadPool::instance().size()) + " threads"; }

  /// `calloc` leaves the zeroing of fresh pages to the system. Its own pointer is kept before the aligned block.
  void* allocate(std::size_t size) override {
    std::size_t room = size + kAlignment;
    void* const block = std::calloc(room + sizeof(void*), 1);
    if (block == nullptr) throw_out_of_memory(size);
    void* memory = static_cast<char*>(block) + sizeof(void*);
    std::align(kAlignment, size, memory, room);
    static_cast<void**>(memory)[-1] = block;
    return memory;
  }

  void release(void* memory) noexcept override { std::free(static_cast<void**>(memory)[-1]); }
  void upload(void* target, const void* source, std::size_t size) override { std::memmove(target, source, size); }
  void download(void* target, const void* source, std::size_t size) override { std::memmove(target, source, size); }
  bool can_reach(const void* /*pointer*/) override { return true; }
  void wait() override {}
  Queue& default_queue() override { return default_queue_; }
  Queue& borrow(void* handle) override { return handle == nullptr ? default_queue_ : queue_for(handle, handle); }

 private:
  static constexpr std::size_t kAlignment = 256;  // As CUDA's.

  std::unique_ptr<Queue> make_owned_queue() override { return make_borrowed_queue(nullptr); }
  std::unique_ptr<Queue> make_borrowed_queue(void* handle) override {
    return std::make_unique<CpuQueue>(*this, handle);
  }

  CpuQueue default_queue_{*this, nullptr};
};

}  // namespace poly::detail
