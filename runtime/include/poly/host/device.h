#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "poly/host/cpu_backend.h"
#include "poly/host/cuda_backend.h"

namespace poly {

class Stream;

/// The CPU or one GPU. A cheap handle, which any thread may use.
class Device {
 public:
  explicit Device(detail::Backend& backend) : backend_(&backend) {}

  static Device cpu() { return Device(detail::CpuBackend::instance()); }
  /// Throws `Error` if there is no such GPU.
  static Device cuda(int ordinal = 0) { return Device(detail::CudaBackend::instance(ordinal)); }
  /// Zero where there is no driver.
  static int cuda_count() { return detail::cuda().device_count(); }

  /// `cpu`, `cuda` or `cuda:N`.
  static Device named(std::string_view name) {
    constexpr std::string_view kPrefix = "cuda:";
    if (name == "cpu") return cpu();
    if (name == "cuda") return cuda();
    if (name.substr(0, kPrefix.size()) == kPrefix) {
      const std::string digits(name.substr(kPrefix.size()));
      const bool is_number = !digits.empty() && digits.find_first_not_of("0123456789") == std::string::npos;
      if (is_number && digits.size() < 10) return cuda(std::stoi(digits));
    }
    throw Error("`" + std::string(name) + "` is no device: POLY_DEVICE and the like take cpu, cuda or cuda:N");
  }

  /// What `POLY_DEVICE` names. Without that, the first GPU if the program has CUDA code that can run, or else the CPU.
  static Device best() {
    const char* const choice = std::getenv("POLY_DEVICE");
    if (choice != nullptr && *choice != '\0') return named(choice);
    return poly_cuda_is_usable != nullptr && cuda_count() > 0 && poly_cuda_is_usable() ? cuda() : cpu();
  }

  bool is_cuda() const { return backend_->ordinal() != detail::Backend::kCpu; }
  /// CUDA's number for it, and -1 for the CPU.
  int ordinal() const { return backend_->ordinal(); }
  /// `cpu` or `cuda:N`.
  std::string name() const { return backend_->name(); }
  /// Such as `NVIDIA H100 80GB HBM3`.
  std::string model() const { return backend_->model(); }

  /// Wraps a `cudaStream_t` that stays the caller's. Null is CUDA's legacy default stream, which is also where a
  /// launch on the device itself goes.
  Stream stream(void* cuda_stream = nullptr) const;
  /// A stream that is ordered with no other. When its last copy goes, it waits, and leaves its fault to the next call
  /// that could depend on it.
  Stream create_stream() const;

  /// Waits for all work on the device, and throws a `Fault` of any stream or thread.
  void synchronize() const { backend_->synchronize(); }

  detail::Backend& backend() const { return *backend_; }

  friend bool operator==(Device a, Device b) { return a.ordinal() == b.ordinal(); }
  friend bool operator!=(Device a, Device b) { return !(a == b); }

 private:
  detail::Backend* backend_;
};

/// Launches that run in order. It is usable again after a fault.
class Stream {
 public:
  /// The device's default stream.
  Stream(Device device) : queue_(&device.backend().default_queue()) {}

  Device device() const { return Device(queue_->backend()); }
  /// The `cudaStream_t`.
  void* handle() const {
    queue_->set_exposed(true);
    return queue_->handle();
  }

  /// Whether it is being captured in a CUDA graph, or is the default stream and one that waits for it is.
  bool is_captured() const { return queue_->is_captured(); }

  /// Waits for this stream, prints what cells printed, and throws a `Fault` that its work could depend on.
  void synchronize() const { queue_->synchronize(); }

  detail::Queue& queue() const { return *queue_; }

 private:
  friend class Device;

  Stream(detail::Queue& queue, std::shared_ptr<void> lease) : queue_(&queue), lease_(std::move(lease)) {}

  detail::Queue* queue_;
  std::shared_ptr<void> lease_;
};

inline Stream Device::stream(void* cuda_stream) const { return {backend_->borrow(cuda_stream), nullptr}; }

inline Stream Device::create_stream() const {
  detail::Queue& queue = backend_->lease();
  return {queue, std::shared_ptr<detail::Queue>(&queue, [](detail::Queue* used) { used->backend().give_back(*used); })};
}

}  // namespace poly
