// What the two schedulers of a kernel that is cut into phases have in common. Each calls
//
//   next = step(cell, &frame, &resident, phase, lanes, has_more)
//
// in all the lanes of a warp at once. It runs each cell from `phase` until it must wait for the phase `next`.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/prelude.h"
#include "poly/device/warp.h"

namespace poly::device::phases {

inline constexpr u32 kLanes = 32;
/// A cell starts with this phase, and `step` gives it back once the cell is done.
inline constexpr u32 kStart = 0;
/// Of a lane that has no cell. `step` gives it back too.
inline constexpr u32 kIdle = ~0U;

POLY_INLINE u32 lane() { return warp::thread() % kLanes; }

/// The cells are dealt out to the blocks in turn, `kBlock` at a time, so that a costly region is shared among them.
/// This gives the block's cell of that number, which may be past the launch's end. If the deal `kRotates`, its rounds
/// begin with different blocks, so that no number of those gives one the same columns of a picture in each row.
template <Layout kLayout, u32 kBlock, bool kRotates = false>
POLY_INLINE IndexOf<kLayout> dealt_cell(const Launch& launch, u32 number) {
  using Index = IndexOf<kLayout>;
  const u32 round = number / kBlock;
  u32 seat = warp::block();
  if constexpr (kRotates) {
    seat += min(round % 16, warp::blocks());
    if (seat >= warp::blocks()) seat -= warp::blocks();
  }
  const Index hand = Index{round} * warp::blocks() + seat;
  return static_cast<Index>(launch.first) + hand * kBlock + number % kBlock;
}

template <class Index>
POLY_INLINE bool exists(const Launch& launch, Index cell) {
  return cell < static_cast<Index>(launch.end);
}

}  // namespace poly::device::phases
