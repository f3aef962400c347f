#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace poly::detail {

/// Where one thread waits for a condition on sequentially consistent atomics. It spins at first, since to sleep and
/// be woken takes longer than many a launch.
class Waiter {
 public:
  template <class Condition>
  void wait_until(const Condition& holds) {
    if (!spin_until(holds)) sleep([&](Lock& lock) { alarm_.wait(lock, holds); });
  }

  /// Says whether it holds.
  template <class Condition>
  bool wait_for(std::chrono::milliseconds most, const Condition& holds) {
    if (!spin_until(holds)) sleep([&](Lock& lock) { alarm_.wait_for(lock, most, holds); });
    return holds();
  }

  /// To follow a change that may make the condition hold. It costs next to nothing unless the thread sleeps.
  void wake() {
    if (!is_asleep_) return;
    mutex_.lock();  // By now the thread either waits, or has yet to look at the condition.
    mutex_.unlock();
    alarm_.notify_one();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  /// After the first, it lets other threads have its core, in case the one that it waits for has none.
  static constexpr std::chrono::microseconds kGreedyTime{20};
  static constexpr std::chrono::microseconds kSpinTime{300};

  template <class Condition>
  static bool spin_until(const Condition& holds) {
    if (holds()) return true;
    const Clock::time_point start = Clock::now();
    for (Clock::duration waited{}; waited < kSpinTime; waited = Clock::now() - start) {
      if (waited > kGreedyTime) std::this_thread::yield();
      for (int i = 0; i < 32; ++i) {
        if (holds()) return true;
        relax();
      }
    }
    return false;
  }

  template <class Wait>
  void sleep(const Wait& wait) {
    Lock lock(mutex_);
    is_asleep_ = true;
    wait(lock);
    is_asleep_ = false;
  }

  static void relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  std::atomic<bool> is_asleep_{false};
  std::mutex mutex_;
  std::condition_variable alarm_;
};

}  // namespace poly::detail
