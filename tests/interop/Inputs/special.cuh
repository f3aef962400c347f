// A device library as users have them: most of it for both processors, and some that only nvcc can read.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>

#include "detail/config.cuh"

struct Ray {
  float3 origin;
  float reach;
  std::int64_t id;
  bool is_lit;
  unsigned char channels[3];

  __device__ unsigned lane() const { return threadIdx.x; }
};

enum class Side : std::uint8_t { Left, Right = 4 };

// Not inline, so a program can include this header in only one CUDA file.
#ifndef SPECIAL_IS_SHARED
__host__ __device__ float halve(float x) { return x / 2; }
#endif

EVERYWHERE float twice(float x) { return 2 * x; }
EVERYWHERE double twice(double x) { return 2 * x + 0.5; }

template <class T>
EVERYWHERE T larger(T a, T b) {
  return max(a, b);
}

EVERYWHERE Ray advanced(Ray ray, const float& by) {
  ray.origin.x += by;
  ray.channels[2] = 9;
  return ray;
}

EVERYWHERE void turn(Ray& ray, const Ray* other, Side side) {
  ray.id = other->id + static_cast<int>(side);
  ray.is_lit = !ray.is_lit;
}

EVERYWHERE Side side_of(int number) { return static_cast<Side>(number); }

EVERYWHERE float dot(const float* a, size_t count, const float b[3]) {
  float sum = 0;
  for (size_t i = 0; i < count; ++i) sum += a[i] * b[i % 3];
  return sum;
}

namespace counting {

EVERYWHERE std::uint64_t next(std::uint64_t* counter) { return ++*counter; }

EVERYWHERE void number(Ray* rays, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) rays[i].id = static_cast<std::int64_t>(i);
}

}  // namespace counting

// Names that polyc might take for others.
namespace exact {

enum class Width : std::uint8_t { FP_16, FP_32 };

EVERYWHERE float quick_exp(float x) { return 1 + x; }
EVERYWHERE int bits(Width width, int count) { return (width == Width::FP_32 ? 32 : 16) * count; }
EVERYWHERE long long bits(Width width, long long count) { return bits(width, 1) * count + 1; }

inline float cube(float x) {
  const float cub = x * x * x;
  return cub;
}

EVERYWHERE float cubed(float x) {
#ifdef __CUDA_ARCH__
  return x * x * x;
#else
  return cube(x);
#endif
}

}  // namespace exact

struct Lanes {
  __device__ static unsigned own() { return threadIdx.x; }
};

ON_GPU float quick_exp(float x) {
  unsigned lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return __expf(x) + 0 * bias() * static_cast<float>(lane);
}

static __global__ void clear(float* values) { values[threadIdx.x] = 0; }

inline void clear_all(float* values) { clear<<<1, 32>>>(values); }
