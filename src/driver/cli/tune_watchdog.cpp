#include "driver/cli/tune_watchdog.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <stop_token>
#include <utility>

#include "driver/cli/exit_status.h"

namespace polyc::cli {

TuneWatchdog::TuneWatchdog(const jit::TimeLimit& limit, std::function<void(const jit::TuneResult&)> finish) {
  if (!limit.is_set()) return;
  thread_ = std::jthread([this, limit, finish = std::move(finish)](const std::stop_token& stop) {
    constexpr double kMillisecondsOfGrace = 300;
    std::unique_lock lock(mutex_);
    while (!latest_ || limit.has_time_for(-kMillisecondsOfGrace)) {
      if (pause_.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); })) return;
    }
    ExitStatus status = ExitStatus::Success;
    try {
      finish(*latest_);
    } catch (const std::exception& failure) {
      fmt::print(stderr, "polyc: error: {}\n", failure.what());
      status = ExitStatus::UserError;
    }
    _exit(static_cast<int>(std::fflush(stdout) == 0 ? status : ExitStatus::UserError));
  });
}

void TuneWatchdog::note(jit::TuneResult so_far) {
  const std::lock_guard lock(mutex_);
  latest_ = std::move(so_far);
}

}  // namespace polyc::cli
