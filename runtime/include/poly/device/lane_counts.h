// Only for the kernels with which `polyc tune` measures how many of a warp's lanes are busy.
#pragma once

#include "poly/device/types.h"

#ifdef __CUDACC__

namespace poly::device {

/// Warps share few rows, so that they seldom wait for each other.
inline constexpr u32 kLaneCountRows = 1024;

/// In each row, the instructions that ran with 1, 2, … 32 lanes.
extern "C" {
__device__ u64 poly_lane_counts[kLaneCountRows][32];
}

/// It has no branch, which could change the lanes that run together.
POLY_INLINE void count_lanes(u32 instructions) {
  const u32 lanes = __activemask();
  const u32 row = (blockIdx.x * 33 + threadIdx.x / 32) % kLaneCountRows;
  const u64 count = __cvta_generic_to_global(&poly_lane_counts[row][__popc(lanes) - 1]);
  const u32 earlier_lanes = lanes & ((1U << threadIdx.x % 32) - 1);
  asm volatile("{ .reg .pred first; setp.eq.u32 first, %2, 0; @first red.global.add.u64 [%0], %1; }"
               :
               : "l"(count), "l"(u64{instructions}), "r"(earlier_lanes));
}

}  // namespace poly::device

#endif
