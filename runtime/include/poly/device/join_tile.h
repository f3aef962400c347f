// A block that joins or packs the values of a tile of cells, of which each thread has `kCells` neighbours. Both sizes
// are powers of two, so that a tile is a node of the tree.
#pragma once

#include "poly/device/join_held.h"
#include "poly/device/join_places.h"
#include "poly/device/join_tree.h"
#ifdef __CUDACC__
#include "poly/device/packed.h"
#endif

namespace poly::device {
namespace joins {

// A tile's cells take pointers into what a thread holds, and into the arguments that `per_cell` makes.

template <class Held>
struct Lent {
  Held* held;

  POLY_INLINE auto* at(u32 cell) const { return held->at(cell); }
  POLY_INLINE void finish() const { held->finish(); }
};

template <u32 kCells, class Held>
POLY_INLINE Lent<Held> all_of(Held* held, usize /*first*/) {
  return {held};
}

template <Layout kLayout, class Held>
POLY_INLINE auto* next_of(Held* held, const Launch& /*launch*/, IndexOf<kLayout> /*cell*/) {
  held->advance();
  return held->last();
}

template <class Held>
POLY_INLINE void finish_next(Held* held) {
  held->finish_last();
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

template <class T>
POLY_INLINE void finish_next(PerCell<T> /*argument*/) {}
#endif

}  // namespace joins

/// Items that fit in `kStageBytes` of shared memory are packed there first, so that a warp writes them side by side.
template <Layout kLayout, u32 kBlock, u32 kCells, u32 kStageBytes>
class JoinedTile {
 public:
  using Index = IndexOf<kLayout>;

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
  POLY_INLINE void run(Run run, Arguments... arguments) {
    // Meanwhile the count takes no register, since one more can cost a multiprocessor a block.
    const bool is_full = cells_.count == kTile;
    if (!is_full) {
      if (warp::thread() == 0) warp::shared<ShortTile>().count = cells_.count;
      warp::meet_block();
    }
    run_cells(run, arguments...);
    cells_.count = is_full ? u32{kTile} : warp::load(warp::shared<ShortTile>().count);
  }

  /// For what an earlier grid has stored. A pass either packs or reduces, and skips the other parameters.
  template <bool kPacks, class Join>
  POLY_INLINE void load_and_join(const Join& stored) {
    if constexpr (Join::kAppends == kPacks) {
      using Own = joins::Values<typename Join::Value, kCells>;
      auto held = joins::hold<kCells>(stored);
      if (own().count != 0) held.values = *reinterpret_cast<const Own*>(stored.at(first_ + warp::thread() * kCells));
      // Only now, so that both loads are under way together.
      if (joins::has_faulted(launch_)) message::end_cell();
      held.finish();
      join(held);
    }
  }

  template <class Held>
  POLY_INLINE void join(Held& held) {
    join(held.join, held);
  }

 private:
  static constexpr u32 kLanes = joins::kLanes;
  static constexpr u32 kTile = kBlock * kCells;
  static constexpr u32 kWarps = kBlock / kLanes;

  struct ShortTile {
    u32 count;
  };

  template <usize kStaged>
  struct Packing {
    alignas(kVectorSize) u8 staged[kStaged + 1];
    u32 counts[kWarps];
    usize start;
  };

  /// With these gaps, threads that have equally many items write to different banks.
  POLY_MEMBER static u32 with_gaps(u32 place) { return place + place / kLanes; }

  template <class Run, class... Arguments>
  POLY_INLINE void run_cells(Run run, Arguments... arguments) const {
    const Index first = first_ + warp::thread() * kCells;
#ifdef __CUDACC__
    if (kCells > 1 && launch_.is_packable && cells_.count == kTile) {
      return packing::run_neighbours<kCells>(first, run, joins::all_of<kCells>(arguments, first)...);
    }
#endif
#pragma unroll 1
    for (u32 i = 0; i < kCells; ++i) {
      run_if(i < own().count, run, first + i, joins::next_of<kLayout>(arguments, launch_, first + i)...);
      (joins::finish_next(arguments), ...);
    }
  }

  template <class Run, class... Pointers>
  POLY_INLINE static void run_if(bool exists, Run& run, Index cell, Pointers... pointers) {
    if (exists) run(cell, pointers...);
  }

  POLY_INLINE static u32 own_warp() { return warp::thread() / kLanes; }
  POLY_INLINE joins::Nodes own() const { return cells_.part(warp::thread(), kCells); }

  /// Two joins may have the same object.
  template <class T>
  POLY_INLINE T& take_shared() {
    if (has_used_shared_) warp::meet_block();
    has_used_shared_ = true;
    return warp::shared<T>();
  }

  template <class Join, class Held>
  POLY_INLINE void join(const Join& join, Held& held) {
    if constexpr (Join::kAppends) {
      pack(join, held);
    } else {
      reduce(join, held.values);
    }
  }

  template <class Join, class T>
  POLY_INLINE void reduce(const Join& join, joins::Values<T, kCells>& values) {
    joins::join_in_warp(join, values, cells_.part(own_warp(), kLanes * kCells));
    T& value = values.items[0];
    if constexpr (kWarps > 1) {
      T* const of_warps = take_shared<joins::Values<T, kWarps>>().items;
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
  template <u32 kMost, class Held, class Take>
  POLY_INLINE void for_each_item(const Held& held, u32 place, Take take) const {
    [[maybe_unused]] constexpr u32 kCopies = kMost <= 8 ? kMost : 1;
#pragma unroll
    for (u32 cell = 0; cell < kCells; ++cell) {
      const u32 count = held.count_of(cell, own().count);
#pragma unroll kCopies
      for (u32 i = 0; i < kMost; ++i) {
        if (i < count) take(place + i, held.item_of(cell, i));
      }
      place += count;
    }
  }

  template <class Join, class Held>
  POLY_INLINE void pack(const Join& join, const Held& held) {
    using Item = typename Join::Item;
    constexpr bool kIsStaged = usize{kTile} * Join::kMostItems * sizeof(Item) <= kStageBytes;
    auto& shared = take_shared<Packing<kIsStaged ? with_gaps(kTile * Join::kMostItems) * sizeof(Item) : 0>>();
    [[maybe_unused]] Item* const staged = reinterpret_cast<Item*>(shared.staged);

    const u32 count = held.count(own().count);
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
      for_each_item<Join::kMostItems>(held, place, [&](u32 at, Item item) { staged[with_gaps(at)] = item; });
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
        for_each_item<Join::kMostItems>(held, place, [&](u32 at, Item item) { out[at] = item; });
      }
    }
    if (warp::thread() == 0 && end_ - first_ <= kTile) join.finish(launch_, start + total);
  }

  const Launch& launch_;
  const Index first_;
  const Index end_;
  joins::Nodes cells_;
  bool has_used_shared_ = false;
};

}  // namespace poly::device
