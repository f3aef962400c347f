#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "driver/tuner/tune.h"

namespace polyc::cli {

/// Keeps a time limit where a search can't: in a launch on a GPU, or in one long cell. Only the end of the process
/// stops those. So if it still lasts a moment after the limit, it hands the last result to `finish`, and exits.
class TuneWatchdog {
 public:
  TuneWatchdog(const jit::TimeLimit& limit, std::function<void(const jit::TuneResult&)> finish);

  void note(jit::TuneResult so_far);

 private:
  std::mutex mutex_;
  std::condition_variable_any pause_;
  std::optional<jit::TuneResult> latest_;
  std::jthread thread_;
};

}  // namespace polyc::cli
