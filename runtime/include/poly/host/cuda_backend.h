// A GPU, as `Device` sees it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "poly/host/backend.h"
#include "poly/host/cuda_context.h"
#include "poly/host/cuda_exit.h"
#include "poly/host/cuda_ledger.h"
#include "poly/host/cuda_locals.h"
#include "poly/host/cuda_queue.h"
#include "poly/host/cuda_scratch.h"
#include "poly/host/cuda_twins.h"
#include "poly/host/readable.h"

namespace poly::detail {

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int ordinal) : Backend(ordinal), context_(ordinal) { ExitWatch::start(ledger_); }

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

  std::string model() const override { return context_.model(); }

  void* allocate(std::size_t size) override {
    cuda().require_usable();
    ledger_.free_what_graphs_kept();
    if (void* const memory = context_.try_allocate(size)) return memory;
    locals_.give_back();
    scratch_.give_back();
    if (void* const memory = context_.try_allocate(size)) return memory;
    throw_out_of_memory(size);
  }

  void release(void* memory) noexcept override {
    try {
      context_.release(memory);
    } catch (const Error&) {
      return;  // CUDA has shut down or was left behind by a fork, or the context is broken and its next call says so.
    }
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
    const CurrentContext current(context_.handle());
    cuda().get_pointer_attributes(attributes.size(), attributes.data(), answers.data(), pointer);
    if (is_managed != 0) return true;
    // Registered and write-combined memory may have another address on the device.
    if (type == kPinnedMemory) return on_device == pointer;
    // The driver doesn't know what a graph under capture allocates, so the most that can be said is that it isn't ours.
    return type == kUnknownMemory ? is_unreadable(pointer) : owner == ordinal();
  }

  void upload(void* target, const void* source, std::size_t size) override { context_.upload(target, source, size); }

  void download(void* target, const void* source, std::size_t size) override {
    context_.download(target, source, size);
  }

  void read(void* target, const Memory& source, std::size_t size) override {
    ledger_.prepare_to_read(source.use(size, Use::Kind::Read));
    download(target, source.data, size);
  }

  void write(const Memory& target, const void* source, std::size_t size) override {
    ledger_.prepare_to_write(target.use(size, Use::Kind::Store));
    upload(target.data, source, size);
  }

  void store(const Memory& target, const void* source, std::size_t size) override {
    if (Queue* const queue = ledger_.prepare_to_store(target.use(size, Use::Kind::Store))) {
      static_cast<CudaQueue*>(queue)->store_loosely(target, source, size);
    } else {
      upload(target.data, source, size);
    }
  }

  /// The child of a fork has no work on the device.
  void synchronize() override {
    if (cuda().is_usable()) ledger_.synchronize();
  }

  Queue& default_queue() override { return default_queue_; }

  Queue& borrow(void* handle) override {
    if (handle == nullptr || handle == CudaStream::legacy_handle()) return default_queue_;
    const std::unique_lock<std::mutex> lock = lock_queues();
    // One of the runtime's own streams has its queue here too.
    return queues_.try_emplace(handle, gpu(), handle, true).first->second;
  }

  Queue& lease() override {
    const std::unique_lock<std::mutex> lock = lock_queues();
    if (idle_.empty()) {
      void* const handle = context_.create_stream();
      // The handle may once have been that of a stream of the user's, whose queue then serves.
      idle_.push_back(&queues_.try_emplace(handle, gpu(), handle, false).first->second);
    }
    Queue& queue = *idle_.back();
    idle_.pop_back();
    queue.set_exposed(false);
    return queue;
  }

  /// One with a fault is not lent again, so that the fault doesn't reach a stranger.
  void give_back(Queue& queue) noexcept override {
    try {
      const InterruptScope uninterrupted(nullptr);
      if (!ledger_.drain(queue)) return;
      const std::unique_lock<std::mutex> lock = lock_queues();
      idle_.push_back(&queue);
    } catch (const std::exception&) {
      return;  // A broken stream isn't used again, and the device's next call reports the failure.
    }
  }

 private:
  CudaQueue::Gpu gpu() { return {*this, context_, locals_, twins_, ledger_, scratch_}; }

  std::unique_lock<std::mutex> lock_queues() {
    cuda().require_usable();
    return std::unique_lock<std::mutex>(mutex_);
  }

  CudaContext context_;
  CudaLocals locals_{context_};
  CudaTwins twins_{context_};
  CudaScratch scratch_{*this, context_};
  CudaQueue default_queue_{gpu(), CudaStream::legacy_handle(), false};
  CudaLedger ledger_{context_, locals_, default_queue_};

  std::mutex mutex_;
  std::map<void*, CudaQueue> queues_;
  std::vector<Queue*> idle_;
};

}  // namespace poly::detail
