#include "driver/tuner/time_limit.h"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "poly/host/error.h"
#include "poly/host/interrupt.h"

namespace polyc::jit {
namespace {

using poly::detail::InterruptScope;

struct OutOfTime {};

/// While it lasts, this thread's interruptions are the limit's as well as the host's.
class LimitScope {
 public:
  explicit LimitScope(const TimeLimit& limit) : limit_(limit), outer_(std::exchange(current(), this)) {}
  ~LimitScope() { current() = outer_; }
  LimitScope(const LimitScope&) = delete;
  LimitScope& operator=(const LimitScope&) = delete;

 private:
  static const LimitScope*& current() {
    static thread_local const LimitScope* scope = nullptr;
    return scope;
  }

  static void check() {
    if (const InterruptScope::Check of_host = current()->interruptible_.outer()) of_host();
    if (!current()->limit_.has_time_for(0)) throw OutOfTime();
  }

  const TimeLimit& limit_;
  const LimitScope* outer_;
  InterruptScope interruptible_{check};
};

}  // namespace

TimeLimit::TimeLimit(double seconds) : seconds_(seconds) {
  if (!(seconds > 0)) throw poly::Error(fmt::format("a time limit is a number of seconds above 0, not {}", seconds));
}

double TimeLimit::seconds_used() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

bool TimeLimit::has_time_for(double milliseconds) const {
  return !seconds_ || seconds_used() + (milliseconds / 1000) < *seconds_;
}

double TimeLimit::seconds_to_search() const {
  constexpr double kShareForSearching = 0.8;
  return seconds_ ? (kShareForSearching * *seconds_) - seconds_used() : std::numeric_limits<double>::infinity();
}

bool TimeLimit::allows(const std::function<void()>& work) const try {
  std::optional<LimitScope> scope;
  if (is_set()) scope.emplace(*this);
  work();
  return true;
} catch (const OutOfTime&) {
  return false;
}

}  // namespace polyc::jit
