#pragma once

struct Point {
  float x, y;
};
struct Swapped {
  float y, x;
};
struct Longer {
  double weight;
  float x, extra;
};
struct alignas(8) Aligned {
  float x, y;
};
enum class Side : unsigned char { Right, Left };

__host__ __device__ inline float wide(double x) { return static_cast<float>(x); }
__host__ __device__ inline int sign(unsigned x) { return static_cast<int>(x); }
__host__ __device__ inline double result(float x) { return x; }
__host__ __device__ inline void writes(float& x) { x = 0; }
__host__ __device__ inline void reads(const float* /*values*/, unsigned long /*count*/) {}
__host__ __device__ inline void copies(float /*x*/) {}
__host__ __device__ inline void short_count(const float* /*values*/, int /*count*/) {}
__host__ __device__ inline void defaulted(float /*x*/, float /*y*/ = 1) {}
__host__ __device__ inline void swapped(Swapped /*point*/) {}
__host__ __device__ inline void longer(const Longer& /*point*/) {}
__host__ __device__ inline void aligned(const Aligned* /*point*/) {}
__host__ __device__ inline void renumbered(Side /*side*/) {}
__host__ __device__ inline void right(Point /*point*/) {}
