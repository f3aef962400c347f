#pragma once

#include <chrono>
#include <functional>
#include <optional>

namespace polyc::jit {

/// When a search must end. By default, never.
class TimeLimit {
 public:
  TimeLimit() = default;
  /// From now. Throws `poly::Error` unless `seconds` is more than zero.
  explicit TimeLimit(double seconds);

  bool is_set() const { return seconds_.has_value(); }
  bool has_time_for(double milliseconds) const;
  double seconds_used() const;
  /// Until the rest is best spent on the plans that are known. It is infinite if no limit is set.
  double seconds_to_search() const;

  /// False if the limit ended `work`, as Ctrl-C would: in a compilation, in a wait, or between cells on the CPU.
  bool allows(const std::function<void()>& work) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<double> seconds_;
};

}  // namespace polyc::jit
