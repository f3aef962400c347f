// A grid of any number and size of blocks, whose threads go on from cell to cell until the launch is done.
#pragma once

#include "poly/device/packed.h"

namespace poly::device {

/// Calls `run(cell, elements...)` for each of the thread's cells. Where it can, a thread takes `kCells` neighbours at
/// a time, whose elements move as vectors.
template <Layout kLayout, u32 kCells, class Run, class... T>
POLY_INLINE void run_lasting(const Launch& launch, Run run, PerCell<T>... arguments) {
  using Index = IndexOf<kLayout>;
  const Index threads = Index{gridDim.x} * blockDim.x;
  const Index thread = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const auto end = static_cast<Index>(launch.end);
  Index packed = 0;
  if constexpr (kCells > 1) {
    if (launch.is_packable) packed = end / kCells;
#pragma unroll 1
    for (Index pack = thread; pack < packed; pack += threads) {
      packing::run_neighbours<kCells>(pack * kCells, run, packing::Pack<T, kCells>(arguments.data + pack * kCells)...);
    }
  }
#pragma unroll 1
  for (Index cell = packed * kCells + thread; cell < end; cell += threads) {
    run(cell, launch.element<kLayout>(arguments.data, arguments.strides, cell)...);
  }
}

}  // namespace poly::device
