// Hand-written kernels that call the exports of two Poly files.
#include <cstdio>
#include <vector>

#include "materials.poly.cuh"
#include "ratios.poly.cuh"

namespace materials = materials_poly;

void launch_elsewhere(float* light);

namespace {

constexpr unsigned kThreads = 64;

struct Results {
  float light[3];
  unsigned depth;
  materials::Hit hit;
  unsigned calls;
  unsigned survivors;
  poly::Status of_block;
  poly::Status of_thread[3];
};

__global__ void call_plainly(Results* out) {
  out->light[0] = materials::albedo(materials::Kind::Matte(), 2);
  const float values[] = {1, 2, 3};
  unsigned calls = 0;
  poly::Status status;
  out->light[1] = materials::gain(materials::GainVariant::Boosted, values, 3, 2, calls, status);
  out->hit = materials::bounce({materials::Kind::Metal(0.5F), 1, true}, out->depth);

  materials::checks::inside(out->hit, status);
  ratios_poly::albedo({1}, 0, status);
  out->of_thread[0] = status;
  ratios_poly::albedo({7}, 0, out->of_thread[1]);
  materials::Kind invalid;
  invalid.tag = static_cast<materials::Kind::Tag>(9);
  materials::albedo(invalid, 1, out->of_thread[2]);
}

/// Thread 37 faults, and must still reach both barriers.
__global__ void call_between_barriers(Results* out) {
  __shared__ float values[3];
  if (threadIdx.x < 3) values[threadIdx.x] = 1;
  __syncthreads();
  unsigned calls = 0;
  const auto variant = threadIdx.x % 2 == 0 ? materials::GainVariant::Plain : materials::GainVariant::Boosted;
  materials::gain(variant, values, 3, threadIdx.x == 37 ? 1000000000 : 1, calls, out->of_block);
  const int survivors = __syncthreads_count(1);
  atomicAdd(&out->calls, calls);
  if (threadIdx.x == 37) out->survivors = survivors;
}

void show(const char* title, const std::optional<poly::Fault>& fault) {
  std::printf("%s: %s\n", title, fault ? fault->what() : "no fault");
}

void launch_on_cpu() try {
  const poly::Device cpu = poly::Device::cpu();
  poly::Buffer<float> angles(cpu, 1);
  poly::Buffer<float> light(cpu, 1);
  materials::shade.run(cpu, poly::Space(1), angles, light);
} catch (const poly::Error& error) {
  std::puts(error.what());
}

}  // namespace

int main() {
  launch_on_cpu();
  show("fresh", materials::fault_of(poly::Status()));
  if (poly::Device::cuda_count() == 0) return 0;

  const poly::Device device = poly::Device::cuda();
  poly::Buffer<Results> buffer(device, 1);
  call_plainly<<<1, 1>>>(buffer.data());
  launch_elsewhere(&buffer.data()->light[2]);
  call_between_barriers<<<1, kThreads>>>(buffer.data());
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;

  const Results results = buffer.to_host()[0];
  std::printf("light %g %g %g, depth %u, inside %d\n", results.light[0], results.light[1], results.light[2],
              results.depth, static_cast<int>(results.hit.is_inside));
  std::printf("%u calls ended, and %u threads met\n", results.calls, results.survivors);
  show("block", materials::fault_of(results.of_block));
  show("first", materials::fault_of(results.of_thread[0]));
  show("ratio", ratios_poly::fault_of(results.of_thread[1]));
  show("other", materials::fault_of(results.of_thread[1]));
  show("tag", materials::fault_of(results.of_thread[2]));
}
