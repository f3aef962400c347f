// CUDA's streams and events. Each belongs to a context, which must be current for a call on it.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include "poly/host/cuda_driver.h"
#include "poly/host/float_format.h"
#include "poly/host/interrupt.h"

namespace poly::detail {

class CudaStream {
 public:
  static constexpr std::uintptr_t kLegacy = 1;
  static constexpr std::uintptr_t kPerThread = 2;

  /// Work on the legacy stream would ruin the capture of a stream that waits for it, so it is then `Barred`.
  enum class State : unsigned char { Running, Captured, Barred };

  struct Capture {
    unsigned long long id = 0;
    void* graph = nullptr;
  };

  static void* legacy_handle() { return bit_cast<void*>(kLegacy); }

  /// One that is known to be `context`'s.
  CudaStream(void* context, void* handle) : context_(context), handle_(handle) {}

  /// What the user means by `handle`. A default stream is the current context's, if that is on this GPU.
  CudaStream(void* primary, int ordinal, void* handle) : CudaStream(primary, handle) {
    const bool is_default = reinterpret_cast<std::uintptr_t>(handle) <= kPerThread;
    void* context = nullptr;
    if (is_default) {
      cuda().get_context(&context);
    } else {
      const CurrentContext any(primary);
      cuda().get_stream_context(handle, &context);
    }
    if (context == nullptr || context == primary) return;
    const CurrentContext current(context);
    int device = 0;
    cuda().get_context_device(&device);
    if (device == cuda().device_at(ordinal)) {
      context_ = context;
    } else if (!is_default) {
      throw Error("the stream is not one of cuda:" + std::to_string(ordinal) + "'s");
    }
  }

  void* context() const { return context_; }
  void* handle() const { return handle_; }

  State state() const { return state(CurrentContext(context_)); }

  State state(const CurrentContext& /*its_own*/) const {
    constexpr CudaDriver::Status kImplicitCapture = 906;
    int is_captured = 0;
    const CudaDriver::Status status = cuda().is_capturing.unchecked(handle_, &is_captured);
    if (status == kImplicitCapture) return State::Barred;
    cuda().check(status, cuda().is_capturing.name);
    return is_captured != 0 ? State::Captured : State::Running;
  }

  bool is_captured() const { return state() == State::Captured; }

  /// Of a stream that is `Captured`.
  Capture capture() const {
    const CurrentContext current(context_);
    int status = 0;
    Capture capture;
    cuda().get_capture(handle_, &status, &capture.id, &capture.graph, nullptr, nullptr);
    if (capture.graph == nullptr) throw Error("the stream's capture has failed");
    return capture;
  }

  // The rest would ruin a capture, unless the stream is `Running`.

  /// Never zero, and never another stream's.
  std::uint64_t id(const CurrentContext& /*its_own*/) const {
    unsigned long long id = 0;
    cuda().get_stream_id(handle_, &id);
    return id + 1;
  }

  std::uint64_t id() const { return id(CurrentContext(context_)); }

  void wait() const {
    const OutsideCapture scope(context_);
    InterruptScope::is_active() ? poll() : cuda().synchronize_stream(handle_);
  }

  /// A green context is a part of the primary one, and has its code and its memory.
  bool is_green() const {
    static const DriverCall<void*, void**> get_green_context("cuStreamGetGreenCtx");
    const CurrentContext current(context_);
    void* green = nullptr;
    if (get_green_context.unchecked != nullptr) get_green_context(handle_, &green);
    return green != nullptr;
  }

  /// Holds later work back until `earlier` has done what it has now. Both may be in one capture.
  void follow(const CudaStream& earlier) const;

 private:
  bool is_busy() const {
    const CudaDriver::Status status = cuda().query_stream.unchecked(handle_);
    if (status == CudaDriver::kNotReady) return true;
    cuda().check(status, cuda().query_stream.name);
    return false;
  }

  void poll() const {
    using Clock = InterruptTimer::Clock;
    constexpr std::chrono::milliseconds kSpinTime{5};
    const Clock::time_point start = Clock::now();
    InterruptTimer timer(start);
    while (is_busy()) {
      const Clock::time_point now = Clock::now();
      timer.check_if_due(now);
      // Sleeping adds at most a hundredth to a wait.
      if (now - start > kSpinTime)
        std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 200, kSpinTime));
    }
  }

  void* context_;
  void* handle_;
};

/// The point that a stream has reached.
class CudaEvent {
 public:
  explicit CudaEvent(const CudaStream& stream) {
    constexpr unsigned kWithoutTiming = 2;
    const OutsideCapture scope(stream.context());
    void* event = nullptr;
    cuda().create_event(&event, kWithoutTiming);
    event_ = {event, cuda().destroy_event.unchecked};
    cuda().record_event(event, stream.handle());
  }

  void hold_back(const CudaStream& stream) const {
    const OutsideCapture scope(stream.context());
    cuda().wait_for_event(stream.handle(), event_.get(), 0);
  }

  /// Within an `OutsideCapture`. A device that has failed runs nothing more either.
  bool has_passed() const { return cuda().query_event.unchecked(event_.get()) != CudaDriver::kNotReady; }

 private:
  std::unique_ptr<void, CudaDriver::Status (*)(void*)> event_{nullptr, nullptr};
};

inline void CudaStream::follow(const CudaStream& earlier) const { CudaEvent(earlier).hold_back(*this); }

/// CUDA's own thread sets `is_gone` when the graph, its copies, their executables and their replays have all ended.
inline void watch_graph(void* context, void* graph, std::atomic<bool>& is_gone) {
  constexpr unsigned kNoDestructorSync = 1;
  const OutsideCapture scope(context);
  void* object = nullptr;
  const auto note_end = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  cuda().create_user_object(&object, &is_gone, note_end, 1, kNoDestructorSync);
  // A graph that can't take the object is never seen to end, and so its memory is kept for good.
  constexpr unsigned kMove = 1;
  cuda().retain_user_object.unchecked(graph, object, 1, kMove);
}

}  // namespace poly::detail
