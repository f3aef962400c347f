// Sorts all the cells of a launch by the key of their hint. Each pass is a grid of the kernel's own entry, of any size.
//
// The replays of a graph share its scratch memory, and some may run at once. So they count themselves in and out. One
// that finds another sorting makes it stop, and both then run in order. One that finds an order complete uses it, since
// any order of as many cells is right.
#pragma once

#include "poly/device/buckets.h"
#include "poly/device/sort_scratch.h"

namespace poly::device {
namespace buckets {

template <u32 kBlock, u32 kWords>
class LaunchSorter {
 public:
  POLY_INLINE explicit LaunchSorter(const Launch& launch)
      : scratch_(*launch.scratch), head_(scratch_.head), sizes_(launch.end) {}

  template <class KeyOf>
  POLY_INLINE void run(Pass pass, const KeyOf& key_of) {
    if (pass == Pass::Claim || pass == Pass::Seal || pass == Pass::Release) {
      if (thread() == 0) take_turn(pass);
      return;
    }
    if (warp::thread() == 0) {
      shared_.has_work = status_of(warp::load(head_.state)) == SortScratch::kSorting &&
                         (pass <= Pass::Split || is_worth_sorting(head_.strays, sizes_.samples));
      if (pass == Pass::Split || pass == Pass::Count) shared_.packer.fit(head_.lowest_inverted, head_.highest);
    }
    warp::meet_block();
    if (!shared_.has_work) return;
    if (pass == Pass::Sample || pass == Pass::Count) return take_keys(pass == Pass::Sample, key_of);
    if (pass == Pass::Split) return split();
    if (pass == Pass::Scatter) return scatter();
    count_ties();
    scan();
  }

 private:
  struct Shared {
    Packer<kWords> packer;
    u64 splitters[SortScratch::kMostSplitters];
    bool has_work;
  };

  POLY_INLINE static u32 thread() { return warp::block() * kBlock + warp::thread(); }
  POLY_INLINE static u32 threads() { return warp::blocks() * kBlock; }
  POLY_INLINE static u32 status_of(u32 state) { return state % SortScratch::kUser; }

  POLY_INLINE static u32 state_after(Pass pass, u32 state) {
    const bool is_sorting = status_of(state) == SortScratch::kSorting;
    if (pass == Pass::Release) return state - SortScratch::kUser;
    if (pass == Pass::Seal) return is_sorting ? state + SortScratch::kSorted : state;
    if (state < SortScratch::kUser) return SortScratch::kUser + SortScratch::kSorting;
    return state + SortScratch::kUser + (is_sorting ? u32{SortScratch::kAbandoned} : 0);
  }

  /// Returns the old one.
  POLY_INLINE u32 change_state(Pass pass) {
    while (true) {
      const u32 state = warp::load(head_.state);
      if (warp::replace(head_.state, state, state_after(pass, state))) return state;
    }
  }

  POLY_INLINE void take_turn(Pass pass) {
    const u32 before = change_state(pass);
    if (pass != Pass::Claim || before >= SortScratch::kUser) return;
    head_.strays = head_.ties = head_.placed = 0;
    for (u32 i = 0; i < kWords; ++i) head_.highest[i] = head_.lowest_inverted[i] = 0;
  }

  /// Two passes share this loop, since each copy of a key's code takes long to compile.
  template <class KeyOf>
  POLY_INLINE void take_keys(bool of_samples, const KeyOf& key_of) {
    of_samples ? clear_tallies() : load_splitters();
#pragma unroll 1
    for (u32 at = thread(); at < (of_samples ? 2 * sizes_.samples : sizes_.cells); at += threads()) {
      const u32 side = at < sizes_.samples ? 0 : 1;
      const u32 sample = at - side * sizes_.samples;
      const auto key = key_of(of_samples ? sampled_cell(sample, sizes_.samples, sizes_.cells, side == 1) : at);
      of_samples ? note_sample(side, sample, key) : count(at, key);
    }
  }

  POLY_INLINE void clear_tallies() {
#pragma unroll 1
    for (u32 bucket = thread(); bucket < sizes_.buckets; bucket += threads()) scratch_.tallies(sizes_)[bucket] = 0;
  }

  template <class Key>
  POLY_INLINE void note_sample(u32 side, u32 sample, const Key& key) {
#pragma unroll
    for (u32 i = 0; i < kWords; ++i) {
      scratch_.samples[side][i][sample] = key[i];
      const u64 lowest_inverted = greatest_in_warp(~key[i]);
      const u64 highest = greatest_in_warp(key[i]);
      if (lane() != 0) continue;
      warp::raise(head_.lowest_inverted[i], lowest_inverted);
      warp::raise(head_.highest[i], highest);
    }
  }

  POLY_INLINE u64 packed_sample(u32 side, u32 sample) const {
    u64 key[kWords];
#pragma unroll
    for (u32 i = 0; i < kWords; ++i) key[i] = scratch_.samples[side][i][sample];
    return shared_.packer.pack(key);
  }

  /// A warp ranks one sample.
  POLY_INLINE void split() {
#pragma unroll 1
    for (u32 sample = thread() / kLanes; sample < sizes_.samples; sample += threads() / kLanes) {
      const u64 own = packed_sample(0, sample);
      const u64 neighbour = packed_sample(1, sample);
      Standing part;
#pragma unroll 1
      for (u32 other = lane(); other < sizes_.samples; other += kLanes) {
        part.compare(own, neighbour, packed_sample(0, other), other < sample);
      }
      const Standing whole = {running_sum(part.rank), running_sum(part.between)};
      if (lane() != kLanes - 1) continue;
      scratch_.sorted_samples[whole.rank] = own;
      if (whole.is_stray()) warp::fetch_add(head_.strays, 1);
    }
  }

  POLY_INLINE void load_splitters() {
#pragma unroll 1
    for (u32 i = warp::thread(); i < sizes_.splitters; i += kBlock) {
      shared_.splitters[i] = scratch_.sorted_samples[(i + 1) * sizes_.samples / sizes_.splitters - 1];
    }
    warp::meet_block();
  }

  template <class Key>
  POLY_INLINE void count(u32 cell, const Key& key) {
    const Splitters splitters = {shared_.splitters, sizes_.splitters, sizes_.fineness};
    const u32 bucket = splitters.bucket_of(shared_.packer.pack(key), cell, sizes_.cells);
    scratch_.bucket_of_cell(sizes_)[cell] = bucket;
    warp::fetch_add(scratch_.tallies(sizes_)[bucket], 1);
  }

  /// Not in `split`, which takes as many registers as a light kernel can spare.
  POLY_INLINE void count_ties() {
#pragma unroll 1
    for (u32 rank = thread() + 1; rank < sizes_.samples; rank += threads()) {
      if (scratch_.sorted_samples[rank] == scratch_.sorted_samples[rank - 1]) warp::fetch_add(head_.ties, 1);
    }
  }

  /// The chunks take their places as they come, since each is long enough to fill the caches by itself.
  POLY_INLINE void scan() {
    constexpr u32 kChunk = SortScratch::kChunk;
#pragma unroll 1
    for (u32 chunk = thread() / kLanes; chunk < sizes_.buckets / kChunk; chunk += threads() / kLanes) {
      find_starts<kChunk>(scratch_.tallies(sizes_) + chunk * kChunk, head_.placed);
    }
  }

  POLY_INLINE void scatter() {
#pragma unroll 1
    for (u32 cell = thread(); cell < sizes_.cells; cell += threads()) {
      scratch_.order()[warp::fetch_add(scratch_.tallies(sizes_)[scratch_.bucket_of_cell(sizes_)[cell]], 1)] = cell;
    }
  }

  SortScratch& scratch_;
  SortScratch::Head& head_;
  SortScratch::Sizes sizes_;
  Shared& shared_ = in_room<Shared>();
};

}  // namespace buckets

/// Does the launch's pass, which is not `Run`. `key_of` gives `kWords` words.
template <u32 kBlock, u32 kWords, class KeyOf>
POLY_INLINE void sort_launch(const Launch& launch, const KeyOf& key_of) {
  static_assert(kBlock % buckets::kLanes == 0 && kWords <= kMostKeyWords);
  if (launch.end == 0) return;  // A limit has left no cell to sample.
  buckets::LaunchSorter<kBlock, kWords>(launch).run(launch.pass, key_of);
}

/// The order of a launch's cells, in its `Run`.
class LaunchOrder {
 public:
  POLY_INLINE explicit LaunchOrder(const Launch& launch) : launch_(launch) {
    if (launch.scratch == nullptr) return;
    const SortScratch::Head& head = launch.scratch->head;
    const u32 samples = SortScratch::Sizes(launch.end).samples;
    is_sorted_ =
        head.state % SortScratch::kUser != SortScratch::kAbandoned && buckets::is_worth_sorting(head.strays, samples);
    is_interleaved_ = head.ties * 8 < samples;
  }

  /// A place past the end stays there.
  template <class Index>
  POLY_INLINE Index cell_at(Index place) const {
    if (!is_sorted_ || place >= static_cast<Index>(launch_.end)) return place;
    return warp::load_unchanging(
        launch_.scratch
            ->order()[is_interleaved_ ? interleaved(static_cast<u32>(place), static_cast<u32>(launch_.end)) : place]);
  }

  /// Takes stretches from many parts of the order in turn, so that cells which wait for memory run beside those which
  /// compute. Only fine keys allow that, since the cells of one coarse key may share as much as the cache holds.
  POLY_INLINE static u32 interleaved(u32 place, u32 cells) {
    constexpr u32 kStretch = 256;
    constexpr u32 kParts = 64;
    const u32 stretch = place / kStretch;
    const u32 in_part = cells / (kParts * kStretch);
    if (stretch / kParts >= in_part) return place;
    return (stretch % kParts * in_part + stretch / kParts) * kStretch + place % kStretch;
  }

 private:
  const Launch& launch_;
  bool is_sorted_ = false;
  bool is_interleaved_ = false;
};

}  // namespace poly::device
