// How a general launch finds the elements of strided arguments. All of them share the axes of one `Walk`.
#pragma once

#include "poly/device/types.h"

// Marks an entry's parameter whose address is taken. Without it, each thread would copy that to its local memory.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && !defined(__CUDA__)
#define POLY_IN_PLACE __grid_constant__
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && __clang_major__ >= 20
#define POLY_IN_PLACE __attribute__((grid_constant))
#else
#define POLY_IN_PLACE
#endif

namespace poly::device {

/// Divides with a multiplication, since a GPU has no instruction that divides.
struct Divisor {
  u64 multiplier;
  u32 shift;
  u32 narrow_multiplier;

  /// For a dividend below 2^63.
  POLY_INLINE u64 divide(u64 dividend) const {
#ifdef __CUDACC__
    return __umul64hi(2 * dividend, multiplier) >> shift;
#else
    return static_cast<u64>(static_cast<__uint128_t>(2 * dividend) * multiplier >> 64) >> shift;
#endif
  }

  /// For a dividend and a divisor below 2^31.
  POLY_INLINE u32 divide(u32 dividend) const {
#ifdef __CUDACC__
    return __umulhi(2 * dividend, narrow_multiplier) >> shift;
#else
    return static_cast<u32>(2 * u64{dividend} * narrow_multiplier >> 32) >> shift;
#endif
  }
};

/// Once those that run together are merged.
inline constexpr u32 kMaxAxes = 8;
/// Inside an element that is an array.
inline constexpr u32 kMaxPartAxes = 2;
/// The bytes of shared memory that a block may take for a patch.
inline constexpr u32 kMostStaged = 36 << 10;

/// The order in which a launch takes its cells. A cell's *place* is its number in that order. Its *quotient* for an
/// axis is its place, divided by the extents of the axes before. Its number, and where each of its elements lies, are
/// sums of those quotients times *weights*, which wrap around.
struct Walk {
  /// Where arguments disagree on the fastest axis, a GPU's block takes a patch of the first two.
  struct Patch {
    u8 width_shift;
    u8 height_shift;
    u8 rounds;  ///< Zero if blocks take places in a row.
    u32 across;
    u32 down;
    Divisor by_across;
    Divisor by_down;
  };

  u32 rank;
  bool is_narrow;  ///< Places have 31 bits.
  u8 gap_shift;    ///< A thread's cells lie two to this power of places apart.
  usize width;
  usize height;
  /// From one of a thread's cells to the next, x grows by this, and goes on in the next row if it reaches `hop_limit`.
  u32 hop_x;
  u32 hop_limit;
  u64 cell_hop;
  Patch patch;
  Divisor by_extent[kMaxAxes - 1];
  u64 cell_weights[kMaxAxes];

  /// From that for the axis before.
  POLY_INLINE usize quotient(u32 axis, usize before) const {
    const Divisor& by = by_extent[axis - 1];
    return is_narrow ? by.divide(static_cast<u32>(before)) : by.divide(before);
  }
};

/// How a GPU's thread gets the elements that it holds.
enum class Reach : u8 { Each, Vector, Staged };

/// Of one per-cell argument. Distances are in bytes.
struct Strides {
  /// Where the parts of an element lie.
  struct Parts {
    i64 steps[kMaxPartAxes];
    u32 counts[kMaxPartAxes];
    usize size;
  };

  u64 weights[kMaxAxes];
  u64 hop;  ///< From one of a thread's cells to the next, unless x reaches its limit.
  Parts parts;
  u64 word_step;  ///< Between the words of an element that a thread holds.
  void* copy;     ///< For the passes of device/parts.h.
  Reach reach;
  u16 stage_pitch;  ///< In elements.
  u32 stage_start;  ///< In the block's shared memory.
};

/// What an entry takes in place of a `Walk` or `Strides` if its arguments are contiguous, to keep its launches quick.
struct Unstrided {};

/// Refers to an entry's parameter. A copy would be in local memory, since its axes are indexed.
template <class T>
struct IfStrided {
  const T* given = nullptr;

  POLY_INLINE IfStrided(const T& parameter) : given(&parameter) {}
  POLY_INLINE IfStrided(Unstrided /*none*/) {}
};

template <class T>
POLY_INLINE T* displaced(T* data, u64 bytes) {
  return const_cast<T*>(reinterpret_cast<const T*>(reinterpret_cast<const u8*>(data) + static_cast<i64>(bytes)));
}

POLY_INLINE u64 weigh(const Walk& walk, const Strides& strides, usize place) {
  u64 sum = place * strides.weights[0];
  POLY_NO_UNROLL
  for (u32 axis = 1; axis < walk.rank; ++axis) {
    place = walk.quotient(axis, place);
    sum += place * strides.weights[axis];
  }
  return sum;
}

}  // namespace poly::device
