// The `refill` schedule: a lane whose cell is done takes the block's next one. Frames stay in registers.
#pragma once

#include "poly/device/phases.h"

namespace poly::device {

/// A warp starts new cells once its idle lanes have sat out `kPatience` steps between them. The block may have any
/// multiple of `kBlock` threads.
template <Layout kLayout, u32 kBlock, u32 kPatience, class Frame, class Resident, class Step>
POLY_INLINE void run_refilled(const Launch& launch, const Step& step) {
  using namespace phases;
  u32& cells_taken = warp::shared<u32>();
  bool has_more = exists(launch, dealt_cell<kLayout, kBlock>(launch, warp::threads()));
  if (has_more) {
    if (warp::thread() == 0) cells_taken = warp::threads();
    warp::meet_block();
  }

  auto cell = dealt_cell<kLayout, kBlock>(launch, warp::thread());
  u32 phase = exists(launch, cell) ? kStart : kIdle;
  u32 lanes = kLanes;
  u32 steps_lost = 0;
  Frame frame{};
  Resident resident;
  while (true) {
    phase = step(cell, &frame, &resident, phase, lanes, has_more);
    if (phase == kStart) phase = kIdle;
    const u32 busy = count_ones(warp::ballot(phase != kIdle));
    if (!has_more) {
      if (busy == 0) return;
      lanes = busy;
      continue;
    }
    steps_lost += kLanes - busy;
    if (busy != 0 && steps_lost <= kPatience) continue;

    steps_lost = 0;
    if (phase == kIdle) {
      cell = dealt_cell<kLayout, kBlock>(launch, warp::fetch_add(cells_taken, 1));
      if (exists(launch, cell)) phase = kStart;
    }
    has_more = warp::ballot(phase == kIdle) == 0;
  }
}

}  // namespace poly::device
