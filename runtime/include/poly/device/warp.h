// What the lanes of a warp, and the warps of a block, can do together. A lane that has faulted takes no part.
#pragma once

#include "poly/device/types.h"

#ifndef __CUDACC__
#include "poly/entry/test_warps.h"
#else

namespace poly::device {
namespace warp {

inline constexpr u32 kAllLanes = ~0U;

POLY_INLINE u32 thread() { return threadIdx.x; }
POLY_INLINE u32 threads() { return blockDim.x; }
POLY_INLINE u32 block() { return blockIdx.x; }
POLY_INLINE u32 blocks() { return gridDim.x; }

POLY_INLINE void meet_block() { __syncthreads(); }
POLY_INLINE u32 ballot(bool holds) { return __ballot_sync(kAllLanes, holds); }
POLY_INLINE u32 from_lane(u32 value, u32 lane) { return __shfl_sync(kAllLanes, value, lane); }

/// Also waits for the block.
POLY_INLINE u32 count_block() { return __syncthreads_count(1); }

// These are for the `lanes` of a mask, which all give the same one.
POLY_INLINE void meet_among(u32 lanes) { __syncwarp(lanes); }
/// Whether all of a warp happens to run this together.
POLY_INLINE bool is_in_step() { return __activemask() == kAllLanes; }
POLY_INLINE u32 present_among(u32 lanes) { return __ballot_sync(lanes, true); }
POLY_INLINE u32 from_lane_among(u32 lanes, u32 value, u32 lane) { return __shfl_sync(lanes, value, lane); }
POLY_INLINE u32 from_later_among(u32 lanes, u32 value, u32 distance) {
  return __shfl_down_sync(lanes, value, distance);
}

// Before sm_90, each block is a cluster of its own.
#if __CUDA_ARCH__ >= 900
POLY_INLINE u32 cluster() {
  u32 number;
  asm("mov.u32 %0, %%clusterid.x;" : "=r"(number));
  return number;
}
POLY_INLINE u32 block_in_cluster() { return __clusterRelativeBlockRank(); }
POLY_INLINE u32 blocks_in_cluster() { return __clusterSizeInBlocks(); }
/// Only a thread that `publishes` is sure that the others see its stores. That takes long.
POLY_INLINE void meet_cluster(bool publishes) {
  if (publishes) {
    asm volatile("barrier.cluster.arrive;" ::: "memory");
  } else {
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
  }
  asm volatile("barrier.cluster.wait;" ::: "memory");
}

/// Has the second-level cache fetch whole vectors.
POLY_INLINE void prefetch(const void* start, u32 bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(start), "r"(bytes));
}

/// Stores to the same `place` in another block's shared memory.
POLY_INLINE void send(u64& place, u32 block, u64 value) {
  *static_cast<volatile u64*>(__cluster_map_shared_rank(&place, block)) = value;
}
#else
POLY_INLINE u32 cluster() { return block(); }
POLY_INLINE u32 block_in_cluster() { return 0; }
POLY_INLINE u32 blocks_in_cluster() { return 1; }
POLY_INLINE void meet_cluster(bool /*publishes*/) { meet_block(); }
POLY_INLINE void prefetch(const void* /*start*/, u32 /*bytes*/) {}
POLY_INLINE void send(u64& place, u32 /*block*/, u64 value) { place = value; }
#endif

/// Before sm_80, it gives 0 once a lane has faulted.
POLY_INLINE u32 greatest(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kAllLanes, value);
#else
  if (ballot(true) != kAllLanes) return 0;
#pragma unroll
  for (u32 step = 1; step < 32; step *= 2) value = ::max(value, __shfl_xor_sync(kAllLanes, value, step));
  return value;
#endif
}

/// Of shared memory. Otherwise the address is worked out anew at each use.
template <class T>
POLY_INLINE T* pinned(T* place) {
  auto address = static_cast<u32>(__cvta_generic_to_shared(place));
  asm volatile("" : "+r"(address));
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

/// The block's one object of this type. It starts with any content.
template <class T>
POLY_INLINE T& shared_plainly() {
  __shared__ T storage;
  return storage;
}

/// The same, at an address that the compiler can't see through.
template <class T>
POLY_INLINE T& shared() {
  return *pinned(&shared_plainly<T>());
}

/// The shared memory that the launch has given the block, likewise.
POLY_INLINE u8* given_shared() {
  extern __shared__ uint4 poly_given_shared[];
  return reinterpret_cast<u8*>(pinned(poly_given_shared));
}

// These act on parts of that object, or on the device's memory.
POLY_INLINE u32 load(const u32& word) { return static_cast<const volatile u32&>(word); }
POLY_INLINE void raise(u64& word, u64 least) { atomicMax(&word, least); }
POLY_INLINE u32 fetch_add(u32& word, u32 amount) { return atomicAdd(&word, amount); }
POLY_INLINE bool replace(u32& word, u32 expected, u32 value) { return atomicCAS(&word, expected, value) == expected; }
POLY_INLINE u64 load_pair(const u32& first) { return *reinterpret_cast<const volatile u64*>(&first); }

/// Of memory that this grid doesn't write, so that the load can be moved or dropped.
POLY_INLINE u32 load_unchanging(const u32& word) { return __ldg(&word); }

/// Whoever reads `value` through `acquire` then sees all that this thread has written.
POLY_INLINE void release(u16& place, u16 value) {
#if __CUDA_ARCH__ >= 700
  const auto address = static_cast<u32>(__cvta_generic_to_shared(&place));
  asm volatile("st.release.cta.shared.u16 [%0], %1;" : : "r"(address), "h"(value) : "memory");
#else
  __threadfence_block();
  static_cast<volatile u16&>(place) = value;
#endif
}

POLY_INLINE u16 acquire(const u16& place) {
  u16 value;
#if __CUDA_ARCH__ >= 700
  const auto address = static_cast<u32>(__cvta_generic_to_shared(&place));
  asm volatile("ld.acquire.cta.shared.u16 %0, [%1];" : "=h"(value) : "r"(address) : "memory");
#else
  value = static_cast<const volatile u16&>(place);
  __threadfence_block();
#endif
  return value;
}

}  // namespace warp

POLY_INLINE void meet_lanes() { __syncwarp(); }
/// How many lanes run this call together. It is only a hint.
POLY_INLINE u32 lanes_in_step() { return __popc(__activemask()); }

}  // namespace poly::device

#endif
