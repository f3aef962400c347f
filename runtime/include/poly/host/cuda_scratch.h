// The memory in which launches are sorted, and the values of their cells joined. It is null where memory is short.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "poly/host/backend.h"
#include "poly/host/cuda_context.h"
#include "poly/host/cuda_stream.h"

namespace poly::detail {

class CudaScratch {
 public:
  /// It is freed after the work that is on its stream when it ends.
  using Loan = std::unique_ptr<void, std::function<void(void*)>>;

  CudaScratch(Backend& backend, const CudaContext& context) : backend_(backend), context_(context) {}

  /// For the next work on a running stream of the current context.
  Loan borrow(void* stream, std::size_t bytes) {
    static const DriverCall<void**, std::size_t, void*, void*> allocate("cuMemAllocFromPoolAsync");
    static const DriverCall<void*, void*> release("cuMemFreeAsync");
    void* const from = pool();
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    if (from == nullptr || allocate.unchecked(&memory, bytes, from, stream) != 0) return nullptr;
    return Loan(memory, [stream](void* lent) {
      const RelaxedCapture relaxed_again;
      release.unchecked(lent, stream);  // It fails only in a broken context, whose next call says so.
    });
  }

  /// For a stream under capture, whose launches of one size share it. CUDA could allocate in the graph, but such a
  /// graph can't be copied, nested or instantiated twice.
  std::shared_ptr<Allocation> for_graph(const CudaStream& stream, std::size_t bytes, std::size_t sorted_cells = 0) {
    const GraphUse use = {stream.capture().id, stream.handle(), bytes, sorted_cells};
    std::unique_lock<std::mutex> lock(mutex_);
    for (auto each = of_graphs_.begin(); each != of_graphs_.end();) {
      each = each->second.expired() ? of_graphs_.erase(each) : std::next(each);
    }
    if (std::shared_ptr<Allocation> known = of_graphs_[use].lock()) return known;
    lock.unlock();

    // A graph keeps it for long, so it mustn't be the last that there is.
    if (bytes > context_.memory().free / 2) return nullptr;
    std::shared_ptr<Allocation> made;
    try {
      made = std::make_shared<Allocation>(backend_, bytes);
    } catch (const Error&) {
      return nullptr;
    }
    lock.lock();
    of_graphs_[use] = made;
    return made;
  }

  /// Frees what is kept for later launches.
  void give_back() {
    static const DriverCall<void*, std::size_t> trim("cuMemPoolTrimTo");
    const OutsideCapture scope(context_.handle());
    const std::lock_guard<std::mutex> lock(mutex_);
    if (pool_ != nullptr) trim(pool_, 0);
  }

 private:
  /// A capture, a stream of it, a size, and the count of cells if they are sorted there.
  using GraphUse = std::tuple<unsigned long long, void*, std::size_t, std::size_t>;

  /// `CUmemPoolProps`
  struct PoolProperties {
    int allocation_type = 1;  ///< Pinned.
    int handle_types = 0;
    int location_type = 1;  ///< A device.
    int ordinal = 0;
    std::array<void*, 9> unused{};
  };

  /// Null if the device has no pools.
  void* pool() {
    static const DriverCall<void**, const PoolProperties*> create("cuMemPoolCreate");
    static const DriverCall<void*, int, const void*> set_attribute("cuMemPoolSetAttribute");
    const std::lock_guard<std::mutex> lock(mutex_);
    if (pool_ != nullptr) return pool_;
    const OutsideCapture scope(context_.handle());
    PoolProperties properties;
    properties.ordinal = context_.ordinal();
    if (create.unchecked(&pool_, &properties) != 0) return pool_ = nullptr;

    // One stream must never be made to wait for another's memory.
    constexpr int kAllowsInternalDependencies = 3;
    constexpr int kNo = 0;
    set_attribute(pool_, kAllowsInternalDependencies, &kNo);
    // To map memory anew after each wait would take longer than to sort.
    constexpr int kReleaseThreshold = 4;
    const std::uint64_t kept = context_.memory().total / 32;
    set_attribute(pool_, kReleaseThreshold, &kept);
    return pool_;
  }

  Backend& backend_;
  const CudaContext& context_;
  std::mutex mutex_;
  void* pool_ = nullptr;
  std::map<GraphUse, std::weak_ptr<Allocation>> of_graphs_;
};

}  // namespace poly::detail
