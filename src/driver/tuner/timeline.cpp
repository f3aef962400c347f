#include "driver/tuner/timeline.h"

#include <chrono>
#include <cstring>
#include <utility>

namespace polyc::jit {
namespace {

using poly::detail::cuda;
using poly::detail::OutsideCapture;

class CpuTimeline final : public Timeline {
 public:
  void copy(void* target, const void* source, std::size_t size) override { std::memcpy(target, source, size); }

  double time(const std::function<void()>& launch) override {
    const auto start = std::chrono::steady_clock::now();
    launch();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
};

class GpuTimeline final : public Timeline {
 public:
  explicit GpuTimeline(poly::Stream stream) : stream_(std::move(stream)) {
    const int ordinal = stream_.device().ordinal();
    context_ = poly::detail::CudaStream(cuda().primary_context(ordinal), ordinal, stream_.handle()).context();
    const OutsideCapture scope(context_);
    start_ = make_event();
    end_ = make_event();
  }

  void copy(void* target, const void* source, std::size_t size) override {
    const OutsideCapture scope(context_);
    copy_(target, source, size, stream_.handle());
  }

  double time(const std::function<void()>& launch) override {
    const OutsideCapture scope(context_);
    cuda().record_event(start_.get(), stream_.handle());
    launch();
    cuda().record_event(end_.get(), stream_.handle());
    stream_.synchronize();
    float milliseconds = 0;
    elapsed_(&milliseconds, start_.get(), end_.get());
    return milliseconds;
  }

 private:
  template <typename... Args>
  using Call = poly::detail::DriverCall<Args...>;

  static std::shared_ptr<void> make_event() {
    void* event = nullptr;
    cuda().create_event(&event, 0);
    return {event, cuda().destroy_event.unchecked};
  }

  poly::Stream stream_;
  void* context_ = nullptr;
  std::shared_ptr<void> start_;
  std::shared_ptr<void> end_;
  Call<float*, void*, void*> elapsed_{"cuEventElapsedTime"};
  Call<void*, const void*, std::size_t, void*> copy_{"cuMemcpyDtoDAsync_v2"};
};

}  // namespace

std::unique_ptr<Timeline> Timeline::of(const poly::Stream& stream) {
  if (stream.device().is_cuda()) return std::make_unique<GpuTimeline>(stream);
  return std::make_unique<CpuTimeline>();
}

}  // namespace polyc::jit
