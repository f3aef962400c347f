#pragma once

#include <algorithm>
#include <chrono>

#include "poly/device/types.h"

namespace poly::detail {

/// Keeps one thread's chunks of a launch short enough for it to be interrupted between them. It starts from one cell,
/// since what cells cost in an earlier launch says nothing sure of this one.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  Pace(bool is_needed, Clock::time_point start) : most_(is_needed ? 1 : ~device::usize{0}), last_(start) {}

  device::usize limit(device::usize cells) const { return std::min(cells, most_); }

  /// A chunk has just ended.
  void note(device::usize cells, Clock::time_point now) {
    const auto nanoseconds = static_cast<device::usize>(std::chrono::nanoseconds(now - last_).count()) + 1;
    last_ = now;
    done_ += cells;
    most_ = std::clamp<device::usize>(cells * kChunkNanoseconds / nanoseconds, 1, done_ * kGrowth);
    // Chunks end where vectors and cache lines do.
    if (most_ >= kGrowth) most_ -= (done_ + most_) % kGrowth;
  }

 private:
  static constexpr device::usize kChunkNanoseconds = 100'000;
  static constexpr device::usize kGrowth = 64;

  device::usize most_;
  device::usize done_ = 0;
  Clock::time_point last_;
};

}  // namespace poly::detail
