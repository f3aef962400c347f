// A block that joins or packs the values of a tile of cells, of which each thread has `kCells` neighbours. Both sizes
// are powers of two, so that a tile is a node of the tree.
#pragma once

#include "poly/device/join_places.h"
#include "poly/device/join_tree.h"
#ifdef __CUDACC__
#include "poly/device/packed.h"
#endif

namespace poly::device {
namespace joins {

/// How a thread's cells get their own values, beside the arguments that `per_cell` makes.
template <class T, u32 kCells>
struct OwnValues {
  Values<T, kCells>& values;

  POLY_INLINE T* at(u32 cell) const { return values.items + cell; }
  POLY_INLINE void finish() const {}
};

template <u32 kCells, class T>
POLY_INLINE OwnValues<T, kCells> all_of(OwnValues<T, kCells> own, usize /*first*/) {
  return own;
}

/// Cells that run in a loop all take the last value, since an index that varies would keep them out of registers.
template <Layout kLayout, class T, u32 kCells>
POLY_INLINE T* next_of(OwnValues<T, kCells> own, const Launch& /*launch*/, IndexOf<kLayout> /*cell*/) {
#pragma unroll
  for (u32 i = 1; i < kCells; ++i) *own.at(i - 1) = *own.at(i);
  return own.at(kCells - 1);
}

#ifdef __CUDACC__
template <u32 kCells, class T>
POLY_INLINE packing::Pack<T, kCells> all_of(PerCell<T> argument, usize first) {
  return packing::Pack<T, kCells>(argument.data + first);
}

template <Layout kLayout, class T>
POLY_INLINE T* next_of(PerCell<T> argument, const Launch& launch, IndexOf<kLayout> cell) {
  return launch.element<kLayout>(argument.data, argument.strides, cell);
}
#endif

}  // namespace joins

template <class T, u32 kCells>
POLY_INLINE joins::OwnValues<T, kCells> own_values(joins::Values<T, kCells>& values) {
  return {values};
}

/// Items that fit in `kStageBytes` of shared memory are packed there first, so that a warp writes them side by side.
template <Layout kLayout, u32 kBlock, u32 kCells, u32 kStageBytes>
class JoinedTile {
 public:
  using Index = IndexOf<kLayout>;
  template <class T>
  using Values = joins::Values<T, kCells>;

  /// With a `shift`, nodes of `2^shift` cells take the place of cells.
  POLY_INLINE explicit JoinedTile(const Launch& launch, u32 shift = 0)
      : launch_(launch),
        first_(static_cast<Index>(kLayout == Layout::Compact ? 0 : launch.first) + Index{warp::block()} * kTile),
        end_(static_cast<Index>(joins::count_nodes(launch.end, shift))),
        cells_{usize{first_} << shift, shift, first_ >= end_ ? 0 : static_cast<u32>(min(end_ - first_, kTile))} {}

  /// A limit may leave a block with no cells. The first still has to write the results.
  POLY_INLINE bool is_idle() const { return cells_.count == 0 && first_ != 0; }

  /// Calls `run(cell, pointers...)` for each of the thread's cells.
  template <class Run, class... Arguments>
  POLY_INLINE void run(Run run, Arguments... arguments) const {
    const Index first = first_ + warp::thread() * kCells;
#ifdef __CUDACC__
    if (kCells > 1 && launch_.is_packable && cells_.count == kTile) {
      return packing::run_neighbours<kCells>(first, run, joins::all_of<kCells>(arguments, first)...);
    }
#endif
#pragma unroll 1
    for (u32 i = 0; i < kCells; ++i) {
      run_if(i < own().count, run, first + i, joins::next_of<kLayout>(arguments, launch_, first + i)...);
    }
  }

  /// For what an earlier grid has stored. A pass either packs or reduces, and skips the other parameters.
  template <bool kPacks, class Join>
  POLY_INLINE void load_and_join(const Join& stored) {
    if constexpr (Join::kAppends == kPacks) {
      using Own = Values<typename Join::Value>;
      Own values{};
      if (own().count != 0) values = *reinterpret_cast<const Own*>(stored.at(first_ + warp::thread() * kCells));
      join(stored, values);
    }
  }

  template <class Join, class T>
  POLY_INLINE void join(const Join& join, Values<T>& values) {
    if (has_used_shared_) warp::meet_block();
    has_used_shared_ = true;
    if constexpr (Join::kAppends) {
      pack(join, values);
    } else {
      reduce(join, values);
    }
  }

 private:
  static constexpr u32 kLanes = joins::kLanes;
  static constexpr u32 kTile = kBlock * kCells;
  static constexpr u32 kWarps = kBlock / kLanes;

  template <usize kStaged>
  struct Packing {
    alignas(kVectorSize) u8 staged[kStaged + 1];
    u32 counts[kWarps];
    usize start;
  };

  /// With these gaps, threads that have equally many items write to different banks.
  POLY_MEMBER static u32 with_gaps(u32 place) { return place + place / kLanes; }

  template <class Run, class... Pointers>
  POLY_INLINE static void run_if(bool exists, Run& run, Index cell, Pointers... pointers) {
    if (exists) run(cell, pointers...);
  }

  POLY_INLINE static u32 own_warp() { return warp::thread() / kLanes; }
  POLY_INLINE joins::Nodes own() const { return cells_.part(warp::thread(), kCells); }

  template <class Join, class T>
  POLY_INLINE void reduce(const Join& join, Values<T>& values) const {
    joins::join_in_warp(join, values, cells_.part(own_warp(), kLanes * kCells));
    T& value = values.items[0];
    if constexpr (kWarps > 1) {
      T* const of_warps = warp::shared<joins::Values<T, kWarps>>().items;
      if (joins::lane() == 0) of_warps[own_warp()] = value;
      joins::meet_whole_block(kBlock);
      if (own_warp() != 0) return;
      value = of_warps[joins::lane() % kWarps];
      joins::join_lanes<kWarps>(join, value, cells_.template parents<kLanes * kCells>());
    }
    if (joins::lane() != 0) return;
    if (warp::blocks() != 1 || first_ != 0) {
      static_cast<T*>(join.scratch.spare)[first_ / kTile] = value;
    } else {
      *join.result = cells_.count == 0 ? join.identity(0) : value;
    }
  }

  /// Calls `take(place, item)` for each of the thread's items, whose places start at `place`.
  template <class Join, class T, class Take>
  POLY_INLINE void for_each_item(const Join& join, const Values<T>& values, u32 place, Take take) const {
    constexpr u32 kCopies = Join::kMostItems <= 8 ? Join::kMostItems : 1;
    static_cast<void>(kCopies);
#pragma unroll
    for (u32 cell = 0; cell < kCells; ++cell) {
      const u32 count = count_of(join, values, cell);
#pragma unroll kCopies
      for (u32 i = 0; i < Join::kMostItems; ++i) {
        if (i < count) take(place + i, join.item_of(values.items + cell, i));
      }
      place += count;
    }
  }

  template <class Join, class T>
  POLY_INLINE u32 count_of(const Join& join, const Values<T>& values, u32 cell) const {
    return cell < own().count ? static_cast<u32>(join.count_of(values.items + cell)) : 0;
  }

  template <class Join, class T>
  POLY_INLINE void pack(const Join& join, const Values<T>& values) const {
    using Item = typename Join::Item;
    constexpr bool kIsStaged = usize{kTile} * Join::kMostItems * sizeof(Item) <= kStageBytes;
    auto& shared = warp::shared<Packing<kIsStaged ? with_gaps(kTile * Join::kMostItems) * sizeof(Item) : 0>>();
    [[maybe_unused]] Item* const staged = reinterpret_cast<Item*>(shared.staged);

    u32 count = 0;
#pragma unroll
    for (u32 cell = 0; cell < kCells; ++cell) count += count_of(join, values, cell);
    const u32 in_warp = buckets::running_sum(count);
    if (joins::lane() == kLanes - 1) shared.counts[own_warp()] = in_warp;
    joins::meet_whole_block(kBlock);
    u32 place = in_warp - count;
    u32 total = 0;
#pragma unroll
    for (u32 other = 0; other < kWarps; ++other) {
      if (other < own_warp()) place += shared.counts[other];
      total += shared.counts[other];
    }

    const joins::Places places(launch_, join.scratch.spare, first_ / kTile);
    places.tell_count(total);
    if constexpr (kIsStaged)
      for_each_item(join, values, place, [&](u32 at, Item item) { staged[with_gaps(at)] = item; });
    if (own_warp() == 0) {
      const usize found = places.find_start(total);
      if (joins::lane() == 0) shared.start = found;
    }
    joins::meet_whole_block(kBlock);

    const usize start = shared.start;
    if (start + total <= join.room) {
      Item* const out = join.items + start;
      if constexpr (kIsStaged) {
        for (u32 at = warp::thread(); at < total; at += kBlock) out[at] = staged[with_gaps(at)];
      } else {
        for_each_item(join, values, place, [&](u32 at, Item item) { out[at] = item; });
      }
    }
    if (warp::thread() == 0 && end_ - first_ <= kTile) join.finish(launch_, start + total);
  }

  const Launch& launch_;
  const Index first_;
  const Index end_;
  const joins::Nodes cells_;
  bool has_used_shared_ = false;
};

}  // namespace poly::device
