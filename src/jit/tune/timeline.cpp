#include "jit/tune/timeline.h"

#include <chrono>
#include <cstring>
#include <utility>

namespace polyc::jit {
namespace {

class CpuTimeline final : public Timeline {
 public:
  explicit CpuTimeline(poly::Stream stream) : stream_(std::move(stream)) {}

  void copy(void* target, const void* source, std::size_t size) override {
    stream_.synchronize();
    std::memcpy(target, source, size);
  }

  double time(const std::function<void()>& launch) override {
    const auto start = std::chrono::steady_clock::now();
    launch();
    stream_.synchronize();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  poly::Stream stream_;
};

class GpuTimeline final : public Timeline {
 public:
  explicit GpuTimeline(poly::Stream stream) : stream_(std::move(stream)) {
    context_ = poly::detail::cuda().primary_context(stream_.device().ordinal());
    const poly::detail::CurrentContext current(context_);
    start_ = make_event();
    end_ = make_event();
  }

  void copy(void* target, const void* source, std::size_t size) override {
    const poly::detail::CurrentContext current(context_);
    copy_(target, source, size, stream_.handle());
  }

  double time(const std::function<void()>& launch) override {
    const poly::detail::CurrentContext current(context_);
    record_(start_.get(), stream_.handle());
    launch();
    record_(end_.get(), stream_.handle());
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
    Call<void**, unsigned>("cuEventCreate")(&event, 0);
    return {event, Call<void*>("cuEventDestroy_v2").unchecked};
  }

  poly::Stream stream_;
  void* context_ = nullptr;
  std::shared_ptr<void> start_;
  std::shared_ptr<void> end_;
  Call<void*, void*> record_{"cuEventRecord"};
  Call<float*, void*, void*> elapsed_{"cuEventElapsedTime"};
  Call<void*, const void*, std::size_t, void*> copy_{"cuMemcpyDtoDAsync_v2"};
};

}  // namespace

std::unique_ptr<Timeline> Timeline::of(const poly::Stream& stream) {
  if (stream.device().is_cuda()) return std::make_unique<GpuTimeline>(stream);
  return std::make_unique<CpuTimeline>(stream);
}

}  // namespace polyc::jit
