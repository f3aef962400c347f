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

/// It loads all the runs at once, and then opens one at a time. The compiler drops the loads of what is only
/// overwritten.
template <class T, u32 kLength, u32 kRuns, bool kIsAligned = false>
class Staged {
 public:
  template <class Count>
  POLY_INLINE Staged(Slice<T> row, const Runs<Count>& runs) : first_(row.data + runs.first), step_(runs.step) {
    load<0>(runs);
  }

  /// Of the elements that `index_of(run, at)` gives, to read.
  template <class IndexOf>
  POLY_INLINE Staged(T* row, const IndexOf& index_of) {
#ifdef __CUDACC__
    // Otherwise nvcc works out each address from the start of the buffer, in six instructions.
    asm("" : "+l"(row));
#endif
    POLY_UNROLL
    for (u32 run = 0; run < kRuns; ++run) {
      POLY_UNROLL
      for (u32 at = 0; at < kLength; ++at) items_[at] = row[index_of(run, at)];
      packing::copy_bytes(words_[run], items_, kBytes);
    }
  }

  POLY_INLINE void open(u32 run) {
    if constexpr (sizeof(T) == 2) {
      // nvcc then widens the upper one of a pair with one instruction.
      POLY_UNROLL
      for (u32 at = 0; at < kLength; ++at) {
        const auto half = static_cast<u16>(words_[run][at / 2] >> at % 2 * 16);
        packing::copy_bytes(items_ + at, &half, 2);
      }
    } else {
      packing::copy_bytes(items_, words_[run], kBytes);
    }
  }

  POLY_INLINE Slice<T> opened() { return {items_, kLength}; }
  POLY_INLINE void close(u32 run) const { store(first_ + run * step_); }

 private:
  using Item = packing::Plain<T>;
  static constexpr u32 kBytes = sizeof(T) * kLength;
  static constexpr u32 kWords = (kBytes + 3) / 4;
  static constexpr u32 kWidest = sizeof(packing::WordFor<kBytes>);

  /// From where the widest load could start, in bytes. It is the same for every run.
  POLY_INLINE u32 offset() const {
    return kIsAligned ? 0 : static_cast<u32>(reinterpret_cast<usize>(first_)) % kWidest;
  }

  /// Has code for each offset from `kOffset` on. A load takes as long as its lanes touch lines of the cache, however
  /// little each takes, so a run that isn't aligned must still come in few pieces.
  template <u32 kOffset, class Count>
  POLY_INLINE void load(const Runs<Count>& runs) {
    constexpr u32 kStep = alignof(T) < 2 ? 2 : alignof(T);
    constexpr bool kIsOdd = kOffset >= kWidest;
    if constexpr (!kIsAligned && !kIsOdd && (kOffset + kStep < kWidest || alignof(T) < 2)) {
      if (offset() != kOffset) return load<kOffset + kStep>(runs);
    }
    POLY_UNROLL
    for (u32 run = 0; run < kRuns; ++run) {
      if (runs.has(run)) load_pieces<kIsOdd ? 1 : kWidest, kOffset>(words_[run], first_ + run * step_);
    }
  }

  /// In the widest pieces up to `kMost` bytes, where `from` lies `kOffset` past a multiple of that.
  template <u32 kMost, u32 kOffset, u32 kDone = 0>
  static POLY_INLINE void load_pieces(u32 (&words)[kWords], const Item* from) {
    constexpr u32 kLeft = kBytes - kDone;
    constexpr u32 kFits = kLeft >= 16 ? 16 : kLeft >= 8 ? 8 : kLeft >= 4 ? 4 : kLeft >= 2 ? 2 : 1;
    using Piece = packing::WordFor<(kOffset + kDone) | kMost | kFits>;
    const Piece piece = *reinterpret_cast<const Piece*>(reinterpret_cast<const u8*>(from) + kDone);
    constexpr u32 kShift = kDone % 4 * 8;
    POLY_UNROLL
    for (u32 at = 0; at < (sizeof piece + 3) / 4; ++at) {
      const u64 part = u64{piece.parts[at]} << kShift;
      words[kDone / 4 + at] |= static_cast<u32>(part);
      if constexpr (kShift != 0 && kShift / 8 + sizeof piece > 4)
        words[kDone / 4 + at + 1] |= static_cast<u32>(part >> 32);
    }
    if constexpr (kLeft > sizeof piece) load_pieces<kMost, kOffset, kDone + sizeof piece>(words, from);
  }

  POLY_INLINE void store(const Item* /*read_only*/) const {}
  POLY_INLINE void store(Item* to) const {
#ifdef __CUDACC__
    const bool is_global = __isGlobal(to);
#else
    const bool is_global = false;
#endif
    if (offset() == 0) return packing::store_words(to, items_, is_global);
    POLY_UNROLL
    for (u32 at = 0; at < kLength; ++at) to[at] = items_[at];
  }

  T* first_ = nullptr;
  u32 step_ = 0;
  /// As words, or each narrow element would take a register. Without a value, ptxas would hold them from the start.
  u32 words_[kRuns][kWords] = {};
  Item items_[kLength];
};

}  // namespace poly::device::team
