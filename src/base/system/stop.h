#pragma once

#include <csignal>
#include <stop_token>
#include <utility>

#include "base/system/error.h"

namespace polyc {

/// While it lasts, another thread can ask this one to give up its work, and the program that it is waiting for.
class StopScope {
 public:
  explicit StopScope(std::stop_token token) : outer_(std::exchange(current(), std::move(token))) {}
  ~StopScope() { current() = std::move(outer_); }
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;

  static std::stop_token token() { return current(); }

  /// Throws `Interrupted` if it has been asked.
  static void check() {
    if (current().stop_requested()) throw Interrupted(SIGINT);
  }

 private:
  static std::stop_token& current() {
    static thread_local std::stop_token token;
    return token;
  }

  std::stop_token outer_;
};

}  // namespace polyc
