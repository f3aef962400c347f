// A lane's copy, in registers, of some runs of neighbouring elements of a slice.
#pragma once

#include "poly/device/words.h"

namespace poly::device::team {

/// Where a lane's runs lie: the first starts at `first`, and each of the others `step` after the one before.
template <class Count>
struct Runs {
  Count first;
  u32 step;
  i32 room;  ///< The items from `first` to the end of the last whole run of any lane.

  POLY_INLINE bool has(u32 run) const { return static_cast<i32>(run * step) < room; }
  POLY_INLINE Count start(u32 run) const { return first + run * step; }
};

/// The compiler drops the loads of what the items only overwrite.
template <class T, u32 kLength, u32 kRuns>
class Staged {
 public:
  template <class Count>
  POLY_INLINE Staged(Slice<T> row, const Runs<Count>& runs) : first_(row.data + runs.first), step_(runs.step) {
    load<0>(runs);
  }

  /// Of the elements that `index_of(run, at)` gives, to read.
  template <class IndexOf>
  POLY_INLINE Staged(T* row, const IndexOf& index_of) {
    POLY_UNROLL
    for (u32 run = 0; run < kRuns; ++run) {
      POLY_UNROLL
      for (u32 at = 0; at < kLength; ++at) items_[run][at] = row[index_of(run, at)];
    }
  }

  POLY_INLINE Slice<T> run(u32 number) { return {items_[number], kLength}; }
  POLY_INLINE void finish(u32 run) const { store(first_ + run * step_, items_[run]); }

 private:
  using Item = packing::Plain<T>;
  using Word = packing::WordFor<sizeof(T) * kLength>;

  /// From the last word's start, in bytes. It is the same for every run.
  POLY_INLINE u32 offset() const { return reinterpret_cast<usize>(first_) % sizeof(Word); }

  /// Has code for each offset from `kOffset` on. A load takes as long as its lanes touch lines of the cache, however
  /// little each takes, so a run that isn't aligned must still come in few pieces.
  template <u32 kOffset, class Count>
  POLY_INLINE void load(const Runs<Count>& runs) {
    constexpr u32 kStep = alignof(T) < 2 ? 2 : alignof(T);
    constexpr bool kIsOdd = kOffset >= sizeof(Word);
    if constexpr (!kIsOdd && (kOffset + kStep < sizeof(Word) || alignof(T) < 2)) {
      if (offset() != kOffset) return load<kOffset + kStep>(runs);
    }
    POLY_UNROLL
    for (u32 run = 0; run < kRuns; ++run) {
      if (runs.has(run)) packing::load_pieces<kIsOdd ? 1 : sizeof(Word), kOffset>(items_[run], first_ + run * step_);
    }
  }

  POLY_INLINE void store(const Item* /*read_only*/, const Item (& /*items*/)[kLength]) const {}
  POLY_INLINE void store(Item* to, const Item (&items)[kLength]) const {
#ifdef __CUDACC__
    const bool is_global = __isGlobal(to);
#else
    const bool is_global = false;
#endif
    if (offset() == 0) return packing::store_words(to, items, is_global);
    POLY_UNROLL
    for (u32 at = 0; at < kLength; ++at) to[at] = items[at];
  }

  T* first_ = nullptr;
  u32 step_ = 0;
  Item items_[kRuns][kLength];
};

}  // namespace poly::device::team
