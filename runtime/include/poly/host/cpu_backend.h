// Runs kernels on all cores. A launch has finished when it returns, so streams have nothing to tell them apart.
#pragma once

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>

#include "poly/host/backend.h"
#include "poly/host/cpu_joins.h"
#include "poly/host/cpu_launch.h"
#include "poly/host/made_once.h"
#include "poly/host/thread_pool.h"
#include "poly/host/walker.h"

namespace poly::detail {

class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(Backend& backend) : Queue(backend, nullptr) {}

  void launch(const Kernel& kernel, device::Launch& launch, Call call, const Use* /*uses*/) override {
    if (kernel.load != nullptr) call.code = kernel.load(kernel, Backend::kCpu, call.layout);
    const std::size_t bytes = call.walker == nullptr ? 0 : call.walker->prepare(kernel, /*is_on_gpu=*/false);
    if (bytes == 0) return run_cells(kernel, launch, call);
    const Allocation copies(backend(), bytes);
    call.walker->run_on_copies(
        launch, copies.data(), [&] { CpuLaunch(kernel, launch, call).run(); },
        [&] { run_cells(kernel, launch, call); });
  }

  void store(const Memory& target, const void* source, std::size_t size) override {
    backend().write(target, source, size);
  }

  void synchronize() override {}
  void read(void* target, const Memory& source, std::size_t size) override { backend().read(target, source, size); }
  bool is_captured() const override { return false; }

 private:
  static void run_cells(const Kernel& kernel, device::Launch& launch, Call call) {
    if (launch.writes_ragged_rows) {
      device::Launch check = launch;
      check.pass = device::Pass::CheckOffsets;
      CpuLaunch(kernel, check, call).run();
    }
    if (call.joins == nullptr) return CpuLaunch(kernel, launch, call).run();
    CpuJoins scratch;
    scratch.prepare(launch, call.joins);
    CpuLaunch cells(kernel, launch, call);
    cells.run();
    cells.finish_joins();
  }
};

/// It has no lock, so a fork may come at any time.
class CpuBackend final : public Backend {
 public:
  CpuBackend() : Backend(kCpu) {}

  POLY_EXPORT static CpuBackend& instance() {
    static std::atomic<CpuBackend*> backend{nullptr};  // Never destroyed: a static buffer may outlive any destructor.
    return made_once(backend, [] { return std::make_unique<CpuBackend>(); });
  }

  std::string model() const override { return "CPU, " + std::to_string(ThreadPool::instance().size()) + " threads"; }

  /// `calloc` leaves the zeroing of fresh pages to the system. Its own pointer is kept before the aligned block.
  void* allocate(std::size_t size) override {
    std::size_t room = size + device::kMostAlign;
    void* const block = std::calloc(room + sizeof(void*), 1);
    if (block == nullptr) throw_out_of_memory(size);
    void* memory = static_cast<char*>(block) + sizeof(void*);
    std::align(device::kMostAlign, size, memory, room);
    static_cast<void**>(memory)[-1] = block;
    return memory;
  }

  void release(void* memory) noexcept override { std::free(static_cast<void**>(memory)[-1]); }
  bool can_reach(const void* /*pointer*/) override { return true; }
  void upload(void* target, const void* source, std::size_t size) override { copy(target, source, size); }
  void download(void* target, const void* source, std::size_t size) override { copy(target, source, size); }
  void read(void* target, const Memory& source, std::size_t size) override { copy(target, source.data, size); }
  void write(const Memory& target, const void* source, std::size_t size) override { copy(target.data, source, size); }
  void store(const Memory& target, const void* source, std::size_t size) override { copy(target.data, source, size); }
  void synchronize() override {}
  Queue& default_queue() override { return queue_; }
  Queue& borrow(void* /*handle*/) override { return queue_; }
  Queue& lease() override { return queue_; }
  void give_back(Queue& /*queue*/) noexcept override {}

 private:
  static void copy(void* target, const void* source, std::size_t size) {
    if (size != 0) std::memmove(target, source, size);
  }

  CpuQueue queue_{*this};
};

}  // namespace poly::detail
