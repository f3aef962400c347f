#include "streams.h"

#include <cstdio>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "errors.h"

namespace polyc::python {
namespace {

using poly::detail::cuda;
using poly::detail::DriverCall;

struct EventCalls {
  static const EventCalls& instance() {
    static const EventCalls calls;
    return calls;
  }

  DriverCall<void**, unsigned> create{"cuEventCreate"};
  DriverCall<void*> destroy{"cuEventDestroy_v2"};
  DriverCall<void*, StreamHandle> record{"cuEventRecord"};
  DriverCall<void*> query{"cuEventQuery"};
  DriverCall<StreamHandle, void*, unsigned> wait{"cuStreamWaitEvent"};
  DriverCall<StreamHandle, int*> get_capture_status{"cuStreamIsCapturing"};
};

/// The point that a stream has reached.
class Event {
 public:
  explicit Event(StreamHandle stream) {
    constexpr unsigned kWithoutTiming = 2;
    void* event = nullptr;
    EventCalls::instance().create(&event, kWithoutTiming);
    event_ = {event, EventCalls::instance().destroy.unchecked};
    EventCalls::instance().record(event, stream);
  }

  void hold_back(StreamHandle stream) const { EventCalls::instance().wait(stream, event_.get(), 0); }

  /// A device that has failed runs nothing more either.
  bool has_passed() const {
    constexpr int kNotReady = 600;
    return EventCalls::instance().query.unchecked(event_.get()) != kNotReady;
  }

 private:
  std::unique_ptr<void, int (*)(void*)> event_{nullptr, nullptr};
};

struct Held {
  Event event;
  nb::object owners;
};

struct Gpu {
  poly::Device device;
  void* context = nullptr;
  std::map<StreamHandle, std::deque<Held>> held;
};

/// Guarded by the GIL. Never destroyed, since Python and the driver may have shut down by then.
std::map<int, Gpu>& gpus_in_use() {
  static auto* const gpus = new std::map<int, Gpu>;
  return *gpus;
}

Gpu& gpu_at(int ordinal) {
  if (const auto found = gpus_in_use().find(ordinal); found != gpus_in_use().end()) return found->second;
  Gpu gpu{poly::Device::cuda(ordinal)};
  gpu.context = cuda().primary_context(ordinal);
  return gpus_in_use().emplace(ordinal, std::move(gpu)).first->second;
}

bool is_captured(StreamHandle stream) {
  int status = 0;
  return EventCalls::instance().get_capture_status.unchecked(stream, &status) == 0 && status != 0;
}

}  // namespace

StreamHandle to_stream(nb::handle stream) {
  const nb::object number = PyLong_CheckExact(stream.ptr())
                                ? nb::borrow(stream)
                                : nb::module_::import_("polyc._frameworks").attr("stream_handle")(stream);
  StreamHandle handle = 0;
  if (!nb::try_cast(number, handle)) throw ArgumentError("`stream` must be a CUDA stream or its address");
  return handle == 0 ? kLegacyStream : handle;
}

poly::Device device_at(int ordinal) {
  return ordinal == poly::detail::Backend::kCpu ? poly::Device::cpu() : gpu_at(ordinal).device;
}

poly::Stream stream_on(poly::Device device, StreamHandle stream) {
  static thread_local char this_thread = 0;
  return device.stream(device.is_cuda() ? poly::detail::bit_cast<void*>(stream) : &this_thread);
}

int gpu_holding(const void* address) {
  if (poly::Device::cuda_count() == 0) throw Refusal{"is a CUDA array, but there is no GPU"};
  int attribute = 9;  // CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
  int ordinal = 0;
  void* answer = &ordinal;
  if (address != nullptr) cuda().get_pointer_attributes(1, &attribute, &answer, address);
  if (ordinal < 0) throw Refusal{"points to memory that is on no GPU"};
  return ordinal;
}

void order_streams(int device, StreamHandle earlier, StreamHandle later) {
  const poly::detail::OutsideCapture scope(gpu_at(device).context);
  // A graph can't wait for what is outside it. Whoever replays it chooses what it follows.
  if (is_captured(later) && !is_captured(earlier)) return;
  if (is_captured(earlier) && later == kLegacyStream) return;
  Event(earlier).hold_back(later);
}

void keep_until_done(int device, StreamHandle stream, nb::object owners) {
  Gpu& gpu = gpu_at(device);
  const poly::detail::OutsideCapture scope(gpu.context);
  // A graph's arrays must outlast its replays, of which only the user knows.
  if (is_captured(stream)) return;
  Event event(stream);
  gpu.held[stream].push_back({std::move(event), std::move(owners)});
}

void release_finished() {
  // They go last, since freeing an array may run any Python code.
  std::vector<nb::object> finished;
  for (auto& [ordinal, gpu] : gpus_in_use()) {
    if (gpu.held.empty()) continue;
    const poly::detail::OutsideCapture scope(gpu.context);
    for (auto& [stream, queue] : gpu.held) {
      for (; !queue.empty() && queue.front().event.has_passed(); queue.pop_front()) {
        finished.push_back(std::move(queue.front().owners));
      }
    }
    std::erase_if(gpu.held, [](const auto& entry) { return entry.second.empty(); });
  }
}

void synchronize() {
  std::vector<poly::Device> devices;
  for (const auto& [ordinal, gpu] : gpus_in_use()) devices.push_back(gpu.device);
  std::exception_ptr failure;
  try {
    const nb::gil_scoped_release unlocked;
    for (const poly::Device device : devices) device.synchronize();
  } catch (const poly::Error&) {
    failure = std::current_exception();
  }
  std::fflush(stdout);
  release_finished();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace polyc::python
