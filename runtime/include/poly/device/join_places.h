// Where a tile's items go: after those of all the tiles before it. Each tile tells how many it has itself, adds up what
// the others have told until it comes to one that knows its end, and then tells its own end. A GPU starts a grid's
// blocks in order, so a tile waits only for those that are running.
#pragma once

#include "poly/device/buckets.h"
#include "poly/device/join_tree.h"

namespace poly::device::joins {

class Places {
 public:
  POLY_INLINE Places(const Launch& launch, void* progress, usize tile)
      : launch_(launch), progress_(static_cast<Progress*>(progress)), tile_(tile) {}

  POLY_INLINE void tell_count(u32 count) const { tell(tile_ == 0 ? kEnd : kCount, count); }

  /// For a whole warp, after `tell_count`. Its threads end if a tile before this one never will tell.
  POLY_INLINE usize find_start(u32 count) const {
    if (tile_ == 0) return 0;
    if (tile_ > kLanes) rest(kFirstRest);
    usize start = 0;
    for (usize after = tile_;; after -= kLanes) {
      const Progress told = wait_for_tiles_before(after);
      const u32 ends = warp::ballot(kind_of(told) >= kEnd);
      const u32 nearest = trailing_zeros(ends);
      start +=
          warp::from_lane(buckets::running_sum(lane() < nearest ? static_cast<u32>(told / kKinds) : 0), kLanes - 1);
      if (ends == 0) continue;
      const Progress end = value_of_lane(told, nearest);
      if (kind_of(end) == kFailure) give_up();
      start += end / kKinds;
      tell(kEnd, start + count);
      return start;
    }
  }

 private:
  enum Kind : u8 { kNothing, kCount, kEnd, kFailure, kKinds };
  static constexpr u32 kTriesPerCheck = 16;
  /// In nanoseconds, as measured on Hopper. All the tiles ask for the same few lines of the cache, which delays them.
  static constexpr u32 kFirstRest = 1000;
  static constexpr u32 kRest = 400;

#if __CUDA_ARCH__ >= 700
  POLY_INLINE static Progress load(const Progress* from) {
    Progress told;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(told) : "l"(from) : "memory");
    return told;
  }
  POLY_INLINE static void store(Progress* to, Progress told) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(to), "l"(told) : "memory");
  }
  POLY_INLINE static void rest(u32 nanoseconds) { __nanosleep(nanoseconds); }
#else
  POLY_INLINE static Progress load(const volatile Progress* from) { return *from; }
  POLY_INLINE static void store(volatile Progress* to, Progress told) { *to = told; }
  POLY_INLINE static void rest(u32 /*nanoseconds*/) {}
#endif

  POLY_INLINE static u32 kind_of(Progress told) { return static_cast<u32>(told) % kKinds; }

  /// A launch of one tile has nobody to tell, and no memory for it.
  POLY_INLINE void tell(Kind kind, usize number) const {
    if (warp::thread() == 0 && progress_ != nullptr) store(progress_ + tile_, number * kKinds + kind);
  }

  POLY_INLINE void give_up() const {
    tell(kFailure, 0);
    message::end_cell();
  }

  /// Each lane gets what one has told, the nearest first. Those beyond an end may have told nothing.
  POLY_INLINE Progress wait_for_tiles_before(usize after) const {
    for (u32 tries = 1;; ++tries) {
      const Progress told = lane() < after ? load(progress_ + (after - 1 - lane())) : Progress{kEnd};
      const u32 silent = warp::ballot(kind_of(told) == kNothing);
      if (trailing_zeros(silent) >= trailing_zeros(warp::ballot(kind_of(told) >= kEnd))) return told;
      rest(kRest);
      if (tries % kTriesPerCheck == 0 && warp::ballot(has_faulted(launch_)) != 0) give_up();
    }
  }

  const Launch& launch_;
  Progress* progress_;
  usize tile_;
};

}  // namespace poly::device::joins
