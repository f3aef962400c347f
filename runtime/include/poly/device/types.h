// The types that generated code is written in, on the GPU and the CPU alike. NVRTC has no standard headers, so nothing
// in this folder includes one when it is compiled as CUDA.
#pragma once

#ifdef __CUDACC__
#define POLY_DEVICE __device__
#define POLY_HOST_DEVICE __host__ __device__
#define POLY_INLINE __device__ __forceinline__
#define POLY_COLD __device__ __noinline__ inline
#define POLY_MEMBER __host__ __device__ constexpr
#define POLY_MAY_ALIAS
#define POLY_UNROLL _Pragma("unroll")
#define POLY_NO_UNROLL _Pragma("unroll 1")
#else
#define POLY_DEVICE
#define POLY_HOST_DEVICE
#define POLY_INLINE inline __attribute__((always_inline))
#define POLY_COLD inline __attribute__((noinline, cold))
#define POLY_MEMBER constexpr
#define POLY_MAY_ALIAS __attribute__((may_alias))
#define POLY_UNROLL
#define POLY_NO_UNROLL
#endif
#define POLY_INLINE_LAMBDA __attribute__((always_inline))

namespace poly::device {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using isize = i64;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using usize = u64;
using f32 = float;
using f64 = double;

/// IEEE binary16, as storage.
struct f16 {
  u16 bits;
};

/// The upper half of an `f32`, as storage.
struct bf16 {
  u16 bits;
};

/// A `bool` in memory. The host may have stored any byte, and all but zero are true.
struct Bool {
  u8 byte;

  Bool() = default;
  POLY_MEMBER Bool(bool value) : byte(value ? 1 : 0) {}
  POLY_MEMBER operator bool() const { return byte != 0; }
};

/// `&mut [T]`, or `&[T]` with a const `T`. Nothing here checks bounds: a check stands before each use.
template <class T>
struct Slice {
  T* data;
  usize length;

  POLY_MEMBER T& operator[](usize index) const { return data[index]; }
  POLY_MEMBER Slice range(usize start, usize end) const { return {data + start, end - start}; }
  /// A template, since nvcc warns of a conversion to the type itself.
  template <class Same = T>
  POLY_MEMBER operator Slice<const Same>() const {
    return {data, length};
  }
};

/// `[T; N]`, which is copied whole as any other value is. `N` isn't zero: a value of no size has no storage.
/// A pattern can borrow part of one array as another, so arrays of different lengths may overlap.
template <class T, usize N>
struct POLY_MAY_ALIAS Array {
  T items[N];

  POLY_MEMBER T& operator[](usize index) { return items[index]; }
  POLY_MEMBER const T& operator[](usize index) const { return items[index]; }
  POLY_MEMBER Slice<T> slice() { return {items, N}; }
  POLY_MEMBER Slice<const T> slice() const { return {items, N}; }
};

}  // namespace poly::device
