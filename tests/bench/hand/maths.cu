// `resonances` and `all_pairs` of contests/maths.poly, the first in plain CUDA and the second in tiles.
#include "../call.h"

namespace {

struct Complex {
  double re;
  double im = 0;
};

__device__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
__device__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
__device__ Complex operator*(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
__device__ Complex operator/(Complex a, Complex b) {
  const double norm = b.re * b.re + b.im * b.im;
  return {(a.re * b.re + a.im * b.im) / norm, (a.im * b.re - a.re * b.im) / norm};
}

__device__ Complex line_shape(Complex z) {
  const Complex square = z * z;
  return Complex{0, 1} * z *
         (Complex{0.5124242} / (square - Complex{0.2752551}) + Complex{0.05176536} / (square - Complex{2.724745}));
}

constexpr int kBlock = 256;
constexpr int kNuclides = 32;
constexpr int kWindows = 100;
constexpr int kPolesInWindow = 10;

__global__ void sum_poles(int count, const double* energies, const double* radii, const Complex* poles,
                          const int* orders, double* out) {
  const int cell = blockIdx.x * kBlock + threadIdx.x;
  if (cell >= count) return;
  const double energy = energies[cell];
  const int window = min(static_cast<int>(energy * kWindows), kWindows - 1);
  double sums[4] = {};
  for (int nuclide = 0; nuclide < kNuclides; ++nuclide) {
    Complex phases[4];
    for (int order = 0; order < 4; ++order) {
      const double angle = radii[4 * nuclide + order] * sqrt(energy);
      const double shift = 2 * (angle - atan(angle));
      phases[order] = {cos(shift), -sin(shift)};
    }
    double total = 0;
    double absorption = 0;
    double fission = 0;
    const int first = (nuclide * kWindows + window) * kPolesInWindow;
    for (int at = first; at < first + kPolesInWindow; ++at) {
      const Complex* parts = poles + 4 * at;
      const Complex shape = line_shape((Complex{energy} - parts[0]) * Complex{0.5});
      total += (parts[1] * (shape * phases[orders[at]])).re;
      absorption += (parts[2] * shape).re;
      fission += (parts[3] * shape).re;
    }
    sums[0] += total;
    sums[1] += absorption;
    sums[2] += fission;
    sums[3] += total - absorption;
  }
  for (int k = 0; k < 4; ++k) out[4 * cell + k] = sums[k];
}

__global__ void pull_in_tiles(int count, const float4* __restrict__ bodies, float3* pulls) {
  __shared__ float4 tile[kBlock];
  const int cell = blockIdx.x * kBlock + threadIdx.x;
  const float4 body = bodies[min(cell, count - 1)];
  float3 sum = {};
  for (int first = 0; first < count; first += kBlock) {
    const int loaded = first + threadIdx.x;
    tile[threadIdx.x] = loaded < count ? bodies[loaded] : float4{};
    __syncthreads();
#pragma unroll 16
    for (const float4 other : tile) {
      const float3 to = {other.x - body.x, other.y - body.y, other.z - body.z};
      const float nearness = rsqrtf(0.01F + to.x * to.x + to.y * to.y + to.z * to.z);
      const float weight = other.w * nearness * nearness * nearness;
      sum = {sum.x + weight * to.x, sum.y + weight * to.y, sum.z + weight * to.z};
    }
    __syncthreads();
  }
  if (cell < count) pulls[cell] = sum;
}

}  // namespace

ENTRY(resonances) {
  sum_poles<<<blocks_for(call.cells(), kBlock), kBlock>>>(call.cells(), call.data<double>(0), call.data<double>(1),
                                                          call.data<Complex>(2), call.data<int>(3),
                                                          call.data<double>(4));
  return launch_failure();
}

ENTRY(all_pairs) {
  pull_in_tiles<<<blocks_for(call.cells(), kBlock), kBlock>>>(call.cells(), call.data<float4>(0), call.data<float3>(1));
  return launch_failure();
}
