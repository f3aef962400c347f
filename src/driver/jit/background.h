// Compiling takes seconds, much of it in code that never looks up. So it is done on a thread of its own, while the
// caller stays free to hear of Ctrl-C through its `InterruptScope`.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

#include "poly/host/interrupt.h"

namespace polyc::jit {

/// Ends early with what this thread's `InterruptScope` throws.
template <class Result>
void wait_interruptibly(const std::future<Result>& result) {
  using poly::detail::InterruptScope;
  while (result.wait_for(poly::detail::InterruptTimer::kPeriod) != std::future_status::ready) InterruptScope::check();
  // If it was Ctrl-C that ended a compiler, that is what the caller should hear of.
  InterruptScope::check();
}

/// If the wait is interrupted, `step` is asked to stop, through its thread's `StopScope`, and is left to do so. It must
/// therefore own all that it uses. It is run again if a Ctrl-C that left the caller waiting ends a program of its.
void run_in_background(std::function<void()> step);

template <class Step>
std::invoke_result_t<Step> compute_in_background(Step step) {
  const auto result = std::make_shared<std::invoke_result_t<Step>>();
  run_in_background([result, step = std::move(step)] { *result = step(); });
  return std::move(*result);
}

/// For a step that nobody may come to need. The end of the process stops it.
std::future<void> begin_unawaited(std::function<void()> step);

/// For the end of the process, whose destructors would pull the ground from under a step that is still stopping.
void wait_for_abandoned_steps();

}  // namespace polyc::jit
