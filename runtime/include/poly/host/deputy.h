#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <thread>
#include <utility>

#include "poly/host/interrupt.h"
#include "poly/host/waiter.h"

namespace poly::detail {

/// A thread that makes calls which can't be interrupted, for a caller who can. It ends after this object and its last
/// call have.
class Deputy {
 public:
  Deputy() {
    std::thread([shared = shared_] { serve(*shared); }).detach();
  }
  ~Deputy() {
    shared_->is_dismissed = true;
    shared_->deputy.wake();
  }
  Deputy(const Deputy&) = delete;
  Deputy& operator=(const Deputy&) = delete;

  /// Throws what `call` or this thread's `InterruptScope` does. After the latter the call goes on, and no other may
  /// follow.
  void run(std::function<void()> call) {
    Shared& shared = *shared_;
    shared.call = std::move(call);
    shared.is_busy = true;
    shared.deputy.wake();
    while (!shared.caller.wait_for(InterruptTimer::kPeriod, [&] { return !shared.is_busy; })) InterruptScope::check();
    if (shared.failure) std::rethrow_exception(std::exchange(shared.failure, nullptr));
  }

 private:
  struct Shared {
    std::function<void()> call;
    std::exception_ptr failure;
    std::atomic<bool> is_busy{false};
    std::atomic<bool> is_dismissed{false};
    Waiter deputy;
    Waiter caller;
  };

  static void serve(Shared& shared) {
    while (true) {
      shared.deputy.wait_until([&] { return shared.is_busy || shared.is_dismissed; });
      if (!shared.is_busy) return;
      try {
        shared.call();
      } catch (const std::exception&) {
        shared.failure = std::current_exception();
      }
      shared.is_busy = false;
      shared.caller.wake();
    }
  }

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace poly::detail
