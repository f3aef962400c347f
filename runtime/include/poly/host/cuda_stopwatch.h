// Times work on the device, and never waits for it.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "poly/host/cuda_driver.h"
#include "poly/host/cuda_stream.h"

namespace poly::detail {

/// For a stream that is `Running`. It reports no failure, since the work that it times meets the same one.
class CudaStopwatch {
 public:
  explicit CudaStopwatch(const CudaStream& stream) {
    const OutsideCapture scope(stream.context());
    start_ = create_event();
    end_ = create_event();
    started_ = Clock::now();
    cuda().record_event.unchecked(start_.get(), stream.handle());
  }

  void stop(const CudaStream& stream) {
    const CurrentContext current(stream.context());
    cuda().record_event.unchecked(end_.get(), stream.handle());
    host_time_ = std::chrono::duration<double, std::micro>(Clock::now() - started_).count();
  }

  /// Within an `OutsideCapture`. Gives nothing until the work is done, and then microseconds, or zero if it can't tell.
  std::optional<double> read() const {
    static const DriverCall<float*, void*, void*> get_elapsed_time("cuEventElapsedTime");
    float milliseconds = 0;
    if (get_elapsed_time.unchecked(&milliseconds, start_.get(), end_.get()) == CudaDriver::kNotReady) return {};
    const double time = 1000.0 * milliseconds;
    // The device may have stood idle while the host allocated, or lost its core. If that took far longer than the
    // time, it was the host that waited, for room in the stream.
    const bool may_be_hosts = host_time_ > kSlowHost && time < 8 * host_time_ && host_time_ < 2 * time;
    return may_be_hosts ? 0 : time;
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Event = std::unique_ptr<void, CudaDriver::Status (*)(void*)>;

  static constexpr double kSlowHost = 100;

  static Event create_event() {
    void* event = nullptr;
    cuda().create_event.unchecked(&event, 0);
    return {event, cuda().destroy_event.unchecked};
  }

  Event start_{nullptr, nullptr};
  Event end_{nullptr, nullptr};
  Clock::time_point started_;
  double host_time_ = 0;
};

}  // namespace poly::detail
