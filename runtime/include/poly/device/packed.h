// Several neighbouring cells for each thread, whose elements move through the widest loads and stores.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"
#include "poly/device/words.h"

namespace poly::device {

/// A per-cell argument.
template <class T>
struct PerCell {
  T* data;
  IfStrided<Strides> strides;
};

template <class T>
POLY_INLINE PerCell<T> per_cell(T* data, IfStrided<Strides> strides) {
  return {data, strides};
}

namespace packing {

/// The elements of `kCells` neighbours, in registers. The compiler drops the load of what the cells only overwrite.
template <class T, u32 kCells>
class Pack {
 public:
  POLY_INLINE explicit Pack(T* memory) : memory_(memory) { load_words(items_, memory); }

  POLY_INLINE T* at(u32 cell) { return items_ + cell; }
  POLY_INLINE void finish() const { store(memory_); }

 private:
  using Item = Plain<T>;

  POLY_INLINE void store(const Item* /*read_only*/) const {}
  POLY_INLINE void store(Item* memory) const { store_words(memory, items_, /*is_global=*/true); }

  T* memory_;
  Item items_[kCells];
};

template <u32 kCells, class Index, class Run, class... Packs>
POLY_INLINE void run_neighbours(Index first, Run& run, Packs... packs) {
#pragma unroll
  for (u32 cell = 0; cell < kCells; ++cell) run(first + cell, packs.at(cell)...);
  (packs.finish(), ...);
}

}  // namespace packing

/// Calls `run(cell)` for each of the block's cells, from one place, so that a long kernel is compiled once.
template <Layout kLayout, u32 kBlock, u32 kCells, class Run>
POLY_INLINE void run_in_turn(const Launch& launch, Run run) {
  using Index = IndexOf<kLayout>;
  constexpr u32 kPerBlock = kBlock * kCells;
  const Index first = launch.first_of_block<kLayout>(kPerBlock);
  const auto end = static_cast<Index>(launch.end);
#pragma unroll 1
  for (u32 at = threadIdx.x; at < kPerBlock && first + at < end; at += kBlock) run(first + at);
}

/// Calls `run(cell, elements...)` for each of the block's cells. The last block, and a launch whose arguments are
/// strided or not aligned, take one cell at a time.
template <Layout kLayout, u32 kBlock, u32 kCells, class Run, class... T>
POLY_INLINE void run_packed(const Launch& launch, Run run, PerCell<T>... arguments) {
  using Index = IndexOf<kLayout>;
  constexpr u32 kPerBlock = kBlock * kCells;
  const Index first = launch.first_of_block<kLayout>(kPerBlock);
  if (launch.is_packable && first + kPerBlock <= static_cast<Index>(launch.end)) {
    const Index own = first + threadIdx.x * kCells;
    packing::run_neighbours<kCells>(own, run, packing::Pack<T, kCells>(arguments.data + own)...);
    return;
  }
  run_in_turn<kLayout, kBlock, kCells>(
      launch, [&](Index cell) { run(cell, launch.element<kLayout>(arguments.data, arguments.strides, cell)...); });
}

}  // namespace poly::device
