// The memory in which a whole launch is sorted by its hint. The host provides it, and sort_launch.h fills it.
#pragma once

#include "poly/device/types.h"

namespace poly::device {

/// Of a hint's key, the most significant first.
inline constexpr u32 kMostKeyWords = 5;

/// What a kernel that sorts takes of a block's shared memory, in bytes, unless its tile needs more.
inline constexpr u32 kSortRoom = 7680;

/// Three arrays of `u32` follow it.
struct SortScratch {
  static constexpr u32 kMostSamples = 2048;
  /// They fit in `kSortRoom`. With a rounder number, the steps of a binary search would all meet in one bank.
  static constexpr u32 kMostSplitters = 863;
  static constexpr u32 kCellsPerSample = 256;
  static constexpr u32 kCellsPerBucket = 64;
  /// One warp finds the starts of this many buckets.
  static constexpr u32 kChunk = 1024;

  /// It must be zero before a sort.
  struct Head {
    u32 state;   ///< A `Status`, plus `kUser` for each replay of a graph that is under way.
    u32 strays;  ///< The samples whose neighbours have far keys.
    u32 ties;    ///< The samples whose keys an earlier one has.
    u32 placed;  ///< The cells in the chunks that have their starts.
    u64 highest[kMostKeyWords];
    u64 lowest_inverted[kMostKeyWords];
  };

  enum Status : u8 { kSorting, kSorted, kAbandoned, kUser = 4 };

  struct Sizes {
    u32 cells;
    u32 samples;  ///< Whole warps.
    u32 splitters;
    u32 fineness;  ///< The buckets between two splitters.
    u32 buckets;   ///< Whole chunks.

    /// For fewer than 2^31 cells.
    POLY_MEMBER explicit Sizes(usize count)
        : cells(static_cast<u32>(count)),
          samples(within(cells / kCellsPerSample, 32, kMostSamples) / 32 * 32),
          splitters(within(samples, 0, kMostSplitters)),
          fineness(within(cells / splitters / kCellsPerBucket, 8, 1024)),
          buckets((splitters * fineness / kChunk + 1) * kChunk) {}

    POLY_MEMBER usize bytes() const { return sizeof(SortScratch) + sizeof(u32) * (2 * usize{cells} + buckets); }

   private:
    POLY_MEMBER static u32 within(u32 value, u32 least, u32 most) {
      return value < least ? least : (value > most ? most : value);
    }
  };

  /// The cell for each place in the order.
  POLY_INLINE u32* order() { return reinterpret_cast<u32*>(this + 1); }
  POLY_INLINE u32* bucket_of_cell(const Sizes& sizes) { return order() + sizes.cells; }
  /// For each bucket, its count of cells, and later the next free place in it.
  POLY_INLINE u32* tallies(const Sizes& sizes) { return bucket_of_cell(sizes) + sizes.cells; }

  Head head;
  u64 sorted_samples[kMostSamples];             ///< Packed.
  u64 samples[2][kMostKeyWords][kMostSamples];  ///< The keys of sampled cells, and of a neighbour of each.
};

/// What one grid does of a launch. entry/sort_passes.h has their order.
enum class Pass : u8 {
  Run,           ///< The kernel itself.
  CheckOffsets,  ///< Of ragged rows that it writes.
  CopyIn,        ///< This and the next are in device/parts.h.
  CopyOut,
  Claim,
  Sample,
  Split,
  Count,
  Scan,
  Scatter,
  Seal,
  Release,
  Pack,  ///< This and the next follow `Run`, as entry/join_passes.h says.
  Fold,
};

}  // namespace poly::device
