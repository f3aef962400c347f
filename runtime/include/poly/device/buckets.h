// Puts cells into buckets by the key of their hint, for sort_tile.h and sort_launch.h.
//
// A sample of the keys gives the range of each word, by which a key is packed into one number. The packed samples, in
// order, give the splitters. So about as many cells lie between any two, however the keys are spread, and a cell's
// bucket among those follows by interpolation.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/prelude.h"
#include "poly/device/warp.h"

#ifndef __CUDACC__
#include "poly/entry/test_sort.h"
#endif

namespace poly::device::buckets {

inline constexpr u32 kLanes = 32;

POLY_INLINE u32 lane() { return warp::thread() % kLanes; }

template <u32 kBytes>
struct Room {
  u64 words[kBytes / sizeof(u64)];
};

/// In shared memory. A grid sorts either tiles or the launch, so the two can take the same.
template <class T>
POLY_INLINE T& in_room() {
  return reinterpret_cast<T&>(warp::shared<Room<(sizeof(T) > kSortRoom ? sizeof(T) : kSortRoom)>>());
}

POLY_INLINE u64 wide_from_lane(u64 value, u32 from) {
  const u64 high = warp::from_lane(static_cast<u32>(value >> 32), from);
  return high << 32 | warp::from_lane(static_cast<u32>(value), from);
}

POLY_INLINE u64 greatest_in_warp(u64 value) {
  const u32 high = warp::greatest(static_cast<u32>(value >> 32));
  return u64{high} << 32 | warp::greatest(value >> 32 == high ? static_cast<u32>(value) : 0);
}

/// The sum over the lanes up to this one.
POLY_INLINE u32 running_sum(u32 value) {
#pragma unroll
  for (u32 step = 1; step < kLanes; step *= 2) {
    const u32 earlier = warp::from_lane(value, (lane() - step) % kLanes);
    if (lane() >= step) value += earlier;
  }
  return value;
}

/// One cell from each of `samples` equal stretches, or a neighbour of it. No period in the keys lines up with them.
POLY_INLINE u32 sampled_cell(u32 sample, u32 samples, u32 cells, bool is_neighbour) {
  u32 noise = (sample + 1) * 0x9e3779b9;
  noise = (noise ^ noise >> 15) * 0x85ebca6b;
  const u32 stretch = max(cells / samples, 1);
  const u32 cell = sample * stretch + mul_high(noise, stretch);
  return min(is_neighbour ? cell + 1 + (noise >> 8) % 16 : cell, cells - 1);
}

/// Turns keys into single numbers, and keeps their order as far as 64 bits allow.
template <u32 kWords>
class Packer {
 public:
  POLY_INLINE void fit(const u64* lowest_inverted, const u64* highest) {
    // A bit more than the range takes, for the keys on either side of it.
    u32 needs[kWords];
    u32 later_needs = 0;
#pragma unroll
    for (u32 i = 0; i < kWords; ++i) {
      words_[i].lowest = ~lowest_inverted[i];
      later_needs += needs[i] = 65 - leading_zeros((highest[i] - words_[i].lowest) | 1);
    }
    u32 left = 64;
#pragma unroll
    for (u32 i = 0; i < kWords; ++i) {
      later_needs -= needs[i];
      const u32 bits = min(needs[i], max(left / (kWords - i), left - min(left, later_needs)));
      left -= bits;
      words_[i].shift = needs[i] - bits;
      words_[i].above = ((highest[i] - words_[i].lowest) >> words_[i].shift) + 1;
    }
  }

  template <class Key>
  POLY_INLINE u64 pack(const Key& key) const {
    u64 packed = 0;
#pragma unroll
    for (u32 i = 0; i < kWords; ++i) {
      const Word& word = words_[i];
      const u64 code = key[i] < word.lowest ? 0 : min((key[i] - word.lowest) >> word.shift, word.above) + 1;
      packed = packed * (word.above + 2) + code;
    }
    return packed;
  }

 private:
  struct Word {
    u64 lowest;
    u64 above;  ///< The first value past the range, once shifted.
    u32 shift;
  };

  Word words_[kWords];
};

/// Where a sample stands among the others, which it is shown one by one.
struct Standing {
  u32 rank = 0;
  u32 between = 0;  ///< The samples from it to its neighbour.

  POLY_INLINE void compare(u64 own, u64 neighbour, u64 other, bool is_other_earlier) {
    rank += other < own || (other == own && is_other_earlier) ? 1 : 0;
    between += own != neighbour && other >= min(own, neighbour) && other <= max(own, neighbour) ? 1 : 0;
  }

  POLY_INLINE bool is_stray() const { return between > 2; }
};

/// Otherwise near keys run together as it is.
POLY_INLINE bool is_worth_sorting(u32 strays, u32 samples) { return strays * 64 > samples; }

struct Splitters {
  const u64* values;
  u32 count;
  u32 fineness;  ///< The buckets that lead up to each. The last of them is for its equals.

  /// At most `count * fineness`.
  POLY_INLINE u32 bucket_of(u64 key, u32 cell, u32 cells) const {
    const u32 below = count_below(key);
    if (below == count) return count * fineness;
    const u64 next = values[below];
    if (next == key) {
      // A common key owns the buckets of all its splitters. Its cells then stay in order, and don't crowd one counter.
      const u32 owned = (count_below(key + 1) - below - 1) * fineness + 1;
      return (below + 1) * fineness - 1 + share_of(owned, static_cast<f32>(cell), static_cast<f32>(cells));
    }
    const u64 last = below == 0 ? 0 : values[below - 1];
    return below * fineness + share_of(fineness - 1, static_cast<f32>(key - last), static_cast<f32>(next - last));
  }

 private:
  /// Which of `buckets` holds the point `part` of `whole`.
  POLY_INLINE static u32 share_of(u32 buckets, f32 part, f32 whole) {
    return min(static_cast<u32>(static_cast<f32>(buckets) * fast_div(part, whole)), buckets - 1);
  }

  POLY_INLINE u32 count_below(u64 key) const {
    u32 first = 0;
#pragma unroll 1
    for (u32 left = count; left > 1; left -= left / 2) first += values[first + left / 2] < key ? left / 2 : 0;
    return first + (values[first] < key ? 1 : 0);
  }
};

/// A warp turns the counts of `kBuckets` buckets into their starts, in a stretch of places that it adds to `placed`.
template <u32 kBuckets>
POLY_INLINE void find_starts(u32* tallies, u32& placed) {
  constexpr u32 kOwn = kBuckets / kLanes;
  u32* const own = tallies + lane() * kOwn;
  u32 sum = 0;
#pragma unroll 4
  for (u32 i = 0; i < kOwn; ++i) sum += own[i];
  const u32 up_to_lane = running_sum(sum);
  const u32 first = warp::from_lane(lane() == kLanes - 1 ? warp::fetch_add(placed, up_to_lane) : 0, kLanes - 1);
  u32 start = first + up_to_lane - sum;
#pragma unroll 4
  for (u32 i = 0; i < kOwn; ++i) {
    const u32 count = own[i];
    own[i] = start;
    start += count;
  }
}

}  // namespace poly::device::buckets
