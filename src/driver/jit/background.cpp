#include "driver/jit/background.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <stop_token>
#include <thread>

#include "base/system/error.h"
#include "base/system/stop.h"

namespace polyc::jit {
namespace {

std::atomic<int> running_steps = 0;
[[maybe_unused]] const int child_has_no_steps = pthread_atfork(nullptr, nullptr, [] { running_steps = 0; });

/// Ctrl-C reaches all that a terminal runs, though it is meant for the host's main thread, which may even ignore it.
void run_despite_ctrl_c(const std::function<void()>& step) {
  constexpr int kMostAttempts = 5;
  for (int attempt = 1;; ++attempt) {
    try {
      return step();
    } catch (const Interrupted&) {
      if (attempt == kMostAttempts) throw;
    }
    // Time for the caller to hear of it first.
    std::this_thread::sleep_for(2 * poly::detail::InterruptTimer::kPeriod);
    StopScope::check();
  }
}

std::stop_source& end_of_process() {
  static auto* const source = new std::stop_source;
  return *source;
}

/// `exit` destroys its thread's objects before any static one, such as those that NVRTC makes while it compiles.
struct ExitGuard {
  ~ExitGuard() {
    if (gettid() == getpid()) wait_for_abandoned_steps();
  }
};
[[maybe_unused]] const bool main_thread_is_guarded = [] {
  static thread_local const ExitGuard guard;
  return true;
}();

}  // namespace

std::future<void> begin_unawaited(std::function<void()> step) {
  std::packaged_task<void()> task([step = std::move(step)] {
    const StopScope scope(end_of_process().get_token());
    StopScope::check();
    step();
  });
  std::future<void> done = task.get_future();
  std::thread([task = std::move(task)]() mutable {
    ++running_steps;
    task();
    --running_steps;
  }).detach();
  return done;
}

void run_in_background(std::function<void()> step) {
  std::packaged_task<void(std::stop_token)> task([step = std::move(step)](std::stop_token stop) {
    const StopScope scope(std::move(stop));
    run_despite_ctrl_c(step);
  });
  std::future<void> done = task.get_future();
  std::jthread worker([task = std::move(task)](std::stop_token stop) mutable {
    ++running_steps;
    std::exchange(task, {})(std::move(stop));
    --running_steps;
  });
  try {
    wait_interruptibly(done);
  } catch (...) {
    worker.request_stop();
    worker.detach();
    throw;
  }
  done.get();
}

void wait_for_abandoned_steps() {
  end_of_process().request_stop();
  while (running_steps != 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    poly::detail::InterruptScope::check();
  }
}

}  // namespace polyc::jit
