// CUDA keeps room for a kernel's locals in every thread that the card can hold, however few are launched. It does so
// by raising the context's stack limit, which it never lowers.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>

#include "poly/host/cuda_context.h"

namespace poly::detail {

class CudaLocals {
 public:
  explicit CudaLocals(const CudaContext& context)
      : context_(context),
        threads_(std::size_t{context.multiprocessors()} *
                 static_cast<std::size_t>(cuda().attribute_of(context.ordinal(), kThreadsPerMultiprocessor))) {}

  /// Makes a launch in the current context, and notes whether it raises the limit.
  template <class Launch>
  void watch(const Kernel& kernel, device::Layout layout, const CudaStream& stream, const Launch& launch) {
    const std::uintptr_t instance = reinterpret_cast<std::uintptr_t>(&kernel) + static_cast<std::uintptr_t>(layout);
    std::atomic<std::uintptr_t>& modest = modest_[instance % modest_.size()];
    if (modest.load(std::memory_order_relaxed) == instance) return launch();
    const std::size_t before = limit();
    launch();
    const std::size_t after = limit();
    const std::lock_guard<std::mutex> lock(mutex_);
    if (after > before) {
      if (before != raised_) original_ = before;
      raised_ = after;
    } else if (!is_worth_giving_back() && !stream.is_captured()) {
      modest.store(instance, std::memory_order_relaxed);
    }
  }

  /// Puts the limit back, unless someone else has set it since. That waits for the device. A launch or a replay that
  /// needs the room takes it again.
  void give_back() {
    const std::lock_guard<std::mutex> lock(mutex_);
    lower_limit();
  }

  /// The round trip takes milliseconds, so a loop that launches and waits mustn't make it each time.
  void give_back_if_worthwhile() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!is_worth_giving_back()) return;
    const Clock::time_point now = Clock::now();
    if (times_given_back_ >= kPromptTimes && now - last_given_back_ < kPause) return;
    ++times_given_back_;
    last_given_back_ = now;
    lower_limit();
  }

  /// Why a kernel with that many bytes of locals can't be launched, or nothing if they would fit.
  std::string explain(std::size_t locals) const {
    const OutsideCapture scope(context_.handle());
    std::size_t free = 0;
    std::size_t total = 0;
    if (locals <= limit() || cuda().get_free_memory.unchecked(&free, &total) != 0 || locals * threads_ <= free)
      return "";
    return "a cell has " + std::to_string(locals) + " bytes of locals, and CUDA keeps room for them in each of the " +
           std::to_string(threads_) + " threads that cuda:" + std::to_string(context_.ordinal()) +
           " can hold. That is " + gibibytes(locals * threads_) + ", and " + gibibytes(free) +
           " are free. Put large arrays in a `#[row]` argument";
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr int kStackLimit = 0;
  static constexpr int kThreadsPerMultiprocessor = 39;
  static constexpr std::size_t kWorthwhileBytes = std::size_t{512} << 20;
  static constexpr std::size_t kModestPlaces = 509;
  static constexpr std::size_t kPromptTimes = 16;
  static constexpr std::chrono::seconds kPause{1};

  /// Zero if the context is broken, which the launch reports.
  static std::size_t limit() {
    std::size_t bytes = 0;
    cuda().get_limit.unchecked(&bytes, kStackLimit);
    return bytes;
  }

  static std::string gibibytes(std::size_t bytes) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.1f GiB", static_cast<double>(bytes) / (1 << 30));
    return text.data();
  }

  bool is_worth_giving_back() const { return (raised_ - original_) * threads_ >= kWorthwhileBytes; }

  void lower_limit() {
    if (raised_ == 0) return;
    const OutsideCapture scope(context_.handle());
    if (limit() == raised_) cuda().set_limit(kStackLimit, original_);
    raised_ = original_ = 0;
    for (std::atomic<std::uintptr_t>& modest : modest_) modest.store(0, std::memory_order_relaxed);
  }

  const CudaContext& context_;
  std::size_t threads_;
  /// Kernels that were seen to fit a limit that is low enough to stay, and so are spared the two looks at it.
  std::array<std::atomic<std::uintptr_t>, kModestPlaces> modest_{};
  std::mutex mutex_;
  std::size_t original_ = 0;
  std::size_t raised_ = 0;  ///< Zero if no launch has.
  std::size_t times_given_back_ = 0;
  Clock::time_point last_given_back_;
};

}  // namespace poly::detail
