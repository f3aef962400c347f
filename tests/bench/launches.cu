// Measures the host's cost of a launch, and what fusion saves in examples/linear. Prints JSON for parts/launches.py.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <functional>
#include <random>
#include <stdexcept>
#include <vector>

#include "../runtime/allocations.h"
#include "linear.poly.h"

namespace {

using Launch = std::function<void()>;

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

double device_milliseconds(const Launch& launch) {
  cudaEvent_t start;
  cudaEvent_t stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  std::vector<double> samples(11);
  std::generate(samples.begin(), samples.end(), [&] {
    launch();
    require(cudaEventRecord(start));
    launch();
    require(cudaEventRecord(stop));
    require(cudaEventSynchronize(stop));
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds;
  });
  return median(samples);
}

/// Over a batch too short to fill CUDA's queue.
double host_microseconds(const Launch& launch) {
  constexpr int kBatch = 200;
  require(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kBatch; ++i) launch();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / kBatch;
}

std::size_t free_device_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  require(cudaMemGetInfo(&free, &total));
  return free;
}

__global__ void add(const float* a, const float* b, float* out, int count) {
  if (threadIdx.x < count) out[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

void measure_launch(poly::Device device) {
  const poly::Buffer<float> a(device, 1);
  const poly::Buffer<float> b(device, 1);
  poly::Buffer<float> out(device, 1);
  const Launch through_stub = [&] { linear_poly::add.run(device, 1, a, b, out); };
  // In turns, so that a slow spell of the machine falls on both.
  std::vector<double> bare;
  std::vector<double> stub;
  for (int round = 0; round < 201; ++round) {
    bare.push_back(host_microseconds([&] { add<<<1, 256>>>(a.data(), b.data(), out.data(), 1); }));
    stub.push_back(host_microseconds(through_stub));
  }

  const std::size_t free_before = free_device_memory();
  const std::size_t count_before = count_allocations();
  for (int i = 0; i < 10000; ++i) through_stub();
  const std::size_t allocations = count_allocations() - count_before;
  std::printf(R"("bare": %g, "stub": %g, "allocations": %zu, "device_bytes": %td)", median(bare), median(stub),
              allocations, static_cast<std::ptrdiff_t>(free_before - free_device_memory()));
}

/// `input @ weightᵀ + bias`, as one kernel and as two.
void measure_fusion(poly::Device device) {
  constexpr poly::Space kSpace(64, 1 << 19);
  std::vector<float> values(kSpace.size());
  std::minstd_rand random(1);
  for (float& value : values) value = static_cast<float>(random() % 1000) / 100;
  const poly::Buffer<float> data(device, values);
  const poly::View<const float> bias = poly::View(data.subspan(0, kSpace.width())).broadcast(kSpace);
  poly::Buffer<float> fused(device, kSpace.size());
  poly::Buffer<float> unbiased(device, kSpace.size());
  poly::Buffer<float> unfused(device, kSpace.size());
  const char* separator = "";
  for (const std::size_t features : {3, 15, 63}) {
    const double one =
        device_milliseconds([&] { linear_poly::linear.run(device, kSpace, data, data, features, bias, fused); });
    const double two = device_milliseconds([&] {
      linear_poly::product.run(device, kSpace, data, data, features, unbiased);
      linear_poly::add.run(device, kSpace, unbiased, bias, unfused);
    });
    std::printf(R"(%s{"features": %zu, "fused": %g, "unfused": %g, "agree": %s})", separator, features, one, two,
                fused.to_host() == unfused.to_host() ? "true" : "false");
    separator = ", ";
  }
}

}  // namespace

int main() try {
  const poly::Device device = poly::Device::cuda();
  std::printf("{");
  measure_launch(device);
  std::printf(R"(, "fusion": [)");
  measure_fusion(device);
  std::printf("]}\n");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
