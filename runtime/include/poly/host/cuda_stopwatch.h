// Times work on the device, and never waits for it.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "poly/host/cuda_driver.h"
#include "poly/host/cuda_stream.h"
#include "poly/host/trials.h"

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
    const OutsideCapture scope(stream.context());
    const double delay = std::chrono::duration<double, std::micro>(Clock::now() - started_).count() - kUsualHostTime;
    cuda().record_event.unchecked(end_.get(), stream.handle());
    // A device that is still busy with earlier work loses nothing by it.
    if (delay > 0 && cuda().query_event.unchecked(start_.get()) != CudaDriver::kNotReady) delay_ = delay;
  }

  /// Within an `OutsideCapture`. Gives nothing until the work is done, and a time of zero if the device has failed.
  std::optional<LaunchTime> read() const {
    static const DriverCall<float*, void*, void*> get_elapsed_time("cuEventElapsedTime");
    // compute-sanitizer reports it as an error if the time is asked for too soon.
    if (cuda().query_event.unchecked(end_.get()) == CudaDriver::kNotReady) return {};
    float milliseconds = 0;
    get_elapsed_time.unchecked(&milliseconds, start_.get(), end_.get());
    return LaunchTime{1000.0 * milliseconds, delay_};
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Event = std::unique_ptr<void, CudaDriver::Status (*)(void*)>;

  static constexpr double kUsualHostTime = 8;  ///< In microseconds.

  static Event create_event() {
    void* event = nullptr;
    cuda().create_event.unchecked(&event, 0);
    return {event, cuda().destroy_event.unchecked};
  }

  Event start_{nullptr, nullptr};
  Event end_{nullptr, nullptr};
  Clock::time_point started_;
  double delay_ = 0;
};

}  // namespace poly::detail
