// Lets a host such as Python end a long launch on the CPU, or a wait for a GPU, when its user presses Ctrl-C.
#pragma once

#include <chrono>
#include <utility>

namespace poly::detail {

/// While it lasts, this thread's launches and waits call `hook` now and then, with no lock held. What that throws
/// ends them, and comes out unchanged.
class InterruptScope {
 public:
  using Check = void (*)();

  explicit InterruptScope(Check hook) : outer_(std::exchange(current(), hook)) {}
  ~InterruptScope() { current() = outer_; }
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  /// The hook that this one hides, or null.
  Check outer() const { return outer_; }

  static bool is_active() { return current() != nullptr; }

  static void check() {
    if (is_active()) current()();
  }

 private:
  static Check& current() {
    static thread_local Check hook = nullptr;
    return hook;
  }

  Check outer_;
};

/// Spaces out the checks of one launch or wait, so that a short one has none.
class InterruptTimer {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPeriod{50};

  explicit InterruptTimer(Clock::time_point start) : last_(start) {}

  void check_if_due(Clock::time_point now) {
    if (now - last_ < kPeriod) return;
    last_ = now;
    InterruptScope::check();
  }

 private:
  Clock::time_point last_;
};

}  // namespace poly::detail
