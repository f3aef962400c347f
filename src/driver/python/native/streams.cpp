#include "driver/python/native/streams.h"

#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <deque>
#include <exception>
#include <map>
#include <utility>
#include <vector>

#include "driver/python/native/errors.h"
#include "driver/python/native/unlocked.h"

namespace polyc::python {
namespace {

using poly::detail::bit_cast;
using poly::detail::cuda;
using poly::detail::CudaEvent;
using poly::detail::CudaStream;

struct Held {
  CudaEvent event;
  nb::object owners;
};

struct HeldByGraph {
  nb::object owners;
  std::atomic<bool> is_graph_gone = false;
};

struct Gpu {
  poly::Device device;
  void* context = nullptr;
  std::map<StreamHandle, std::deque<Held>> held;
  /// By the number of the capture.
  std::map<unsigned long long, HeldByGraph> held_by_graphs;
  std::map<StreamHandle, StreamHandle> stand_ins;
};

/// Guarded by the GIL. Never destroyed, since Python and the driver may have shut down by then.
std::map<int, Gpu>* gpus_in_use = new std::map<int, Gpu>;
/// CUDA doesn't survive a fork, and so even to free an array may fail in the child.
[[maybe_unused]] const int child_has_no_gpus =
    pthread_atfork(nullptr, nullptr, [] { gpus_in_use = new std::map<int, Gpu>; });

Gpu& gpu_at(int ordinal) {
  if (const auto found = gpus_in_use->find(ordinal); found != gpus_in_use->end()) return found->second;
  Gpu gpu{poly::Device::cuda(ordinal)};
  gpu.context = cuda().primary_context(ordinal);
  nb::module_::import_("polyc._process").attr("watch_worker_exit")();
  return gpus_in_use->emplace(ordinal, std::move(gpu)).first->second;
}

void take_finished(Gpu& gpu, std::vector<nb::object>& finished) {
  for (auto& [capture, held] : gpu.held_by_graphs) {
    if (held.is_graph_gone) finished.push_back(std::move(held.owners));
  }
  std::erase_if(gpu.held_by_graphs, [](const auto& entry) { return !entry.second.owners; });

  if (gpu.held.empty()) return;
  const poly::detail::OutsideCapture scope(gpu.context);
  for (auto& [stream, queue] : gpu.held) {
    for (; !queue.empty() && queue.front().event.has_passed(); queue.pop_front()) {
      finished.push_back(std::move(queue.front().owners));
    }
  }
  std::erase_if(gpu.held, [](const auto& entry) { return entry.second.empty(); });
}

/// What the wait has seen the end of is released even if it throws a fault.
template <class Wait>
void wait_and_release(const Wait& wait) {
  std::exception_ptr failure;
  try {
    const Unlocked unlocked;
    wait();
  } catch (const poly::Error&) {
    failure = std::current_exception();
  }
  std::fflush(stdout);
  release_finished();
  if (failure) std::rethrow_exception(failure);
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
  return device.is_cuda() ? device.stream(bit_cast<void*>(stream)) : device;
}

int current_gpu() {
  int ordinal = 0;
  // It fails if the thread has no context.
  return cuda().is_usable() && cuda().get_context_device.unchecked(&ordinal) == 0 ? ordinal : 0;
}

int gpu_holding(const void* address) {
  if (poly::Device::cuda_count() == 0) throw Refusal{"is a CUDA array, but there is no GPU"};
  if (address == nullptr) return current_gpu();
  int attribute = 9;  // CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
  int ordinal = 0;
  void* answer = &ordinal;
  cuda().get_pointer_attributes(1, &attribute, &answer, address);
  if (ordinal < 0) throw Refusal{"points to memory that is on no GPU"};
  return ordinal;
}

CudaStream stream_at(int device, StreamHandle stream) {
  return {gpu_at(device).context, device, bit_cast<void*>(stream)};
}

bool is_captured(int device, StreamHandle stream) {
  return stream != kLegacyStream && stream_at(device, stream).is_captured();
}

StreamHandle stand_in_for(int device, StreamHandle stream) {
  constexpr unsigned kNonBlocking = 1;
  Gpu& gpu = gpu_at(device);
  if (const auto found = gpu.stand_ins.find(stream); found != gpu.stand_ins.end()) return found->second;
  const poly::detail::OutsideCapture scope(gpu.context);
  void* created = nullptr;
  cuda().create_stream(&created, kNonBlocking);
  return gpu.stand_ins[stream] = reinterpret_cast<StreamHandle>(created);
}

void order_streams(int device, StreamHandle earlier, StreamHandle later) {
  stream_at(device, later).follow(stream_at(device, earlier));
}

void keep_until_done(int device, StreamHandle stream, nb::object owners) {
  CudaEvent event(stream_at(device, stream));
  gpu_at(device).held[stream].push_back({std::move(event), std::move(owners)});
}

void keep_with_graph(int device, StreamHandle stream, nb::object owners) {
  const CudaStream::Capture capture = stream_at(device, stream).capture();

  Gpu& gpu = gpu_at(device);
  const auto [entry, is_new] = gpu.held_by_graphs.try_emplace(capture.id, nb::list());
  nb::borrow<nb::list>(entry->second.owners).append(std::move(owners));
  if (is_new) poly::detail::watch_graph(gpu.context, capture.graph, entry->second.is_graph_gone);
}

void release_finished() {
  // They go last, since freeing an array may run any Python code.
  std::vector<nb::object> finished;
  for (auto& [ordinal, gpu] : *gpus_in_use) take_finished(gpu, finished);
}

void synchronize_stream(int device, StreamHandle stream) {
  const poly::Stream chosen = stream_on(device_at(device), stream);
  wait_and_release([&] { chosen.synchronize(); });
}

void synchronize() {
  std::vector<poly::Device> devices;
  for (const auto& [ordinal, gpu] : *gpus_in_use) devices.push_back(gpu.device);
  wait_and_release([&] {
    for (const poly::Device device : devices) device.synchronize();
  });
}

}  // namespace polyc::python
