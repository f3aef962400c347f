// What nvcc gives every header without being asked, so that a plain C++ compiler can read `__host__` functions.
#pragma once

// NOLINTBEGIN: CUDA chose these names.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmath>

#if __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#else

#define __host__
#define __device__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

#define POLY_VECTORS(name, T)                                                   \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
POLY_VECTORS(uchar, unsigned char)
POLY_VECTORS(int, int)
POLY_VECTORS(uint, unsigned)
POLY_VECTORS(float, float)
POLY_VECTORS(double, double)
#undef POLY_VECTORS

#endif

#ifndef __noinline__
#define __noinline__
#endif

// As templates, these give way to a header's own.
template <class A, class B>
auto min(A a, B b) -> decltype(a + b) {
  return b < a || a != a ? b : a;
}
template <class A, class B>
auto max(A a, B b) -> decltype(a + b) {
  return a < b || a != a ? b : a;
}
template <class T>
float rsqrtf(T x) {
  return 1 / sqrtf(x);
}
template <class T>
auto rsqrt(T x) -> decltype(sqrt(x)) {
  return 1 / sqrt(x);
}
// NOLINTEND
