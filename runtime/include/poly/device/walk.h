// How a GPU's blocks follow a `Walk`. A thread takes a few cells, and holds their elements in registers. Those come as
// vectors, one by one, or through shared memory, as the host has chosen for each argument.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/warp.h"
#include "poly/device/words.h"

namespace poly::device {
namespace walking {

#ifdef __CUDACC__
extern __shared__ packing::Word<kVectorSize> stage_words[];
POLY_INLINE u8* stage() { return reinterpret_cast<u8*>(stage_words); }
#else
POLY_INLINE u8* stage() {
  return reinterpret_cast<u8*>(warp::shared<Array<packing::Word<16>, kMostStaged / 16>>().items);
}
#endif

template <class T>
inline constexpr bool kIsArray = false;
template <class T, usize kLength>
inline constexpr bool kIsArray<Array<T, kLength>> = true;

/// Where a thread's cells are. They lie in one plane of the first two axes, but may go on from row to row.
struct Spot {
  const Walk& walk;
  u32 x;
  u32 in_patch_x;
  u32 in_patch_y;
  bool is_left_over;  ///< Of a thread that has fewer cells than it could take. Its elements come one by one.

  POLY_INLINE u32 distance(u32 cell) const { return cell << walk.gap_shift; }
  /// What one of them adds to the first one's sum.
  POLY_INLINE u64 further(u64 hop, const u64* weights, u32 cell) const {
    u64 sum = 0;
    u32 at = x;
    POLY_UNROLL
    for (u32 i = 0; i < cell; ++i) {
      at += walk.hop_x;
      sum += hop;
      if (at < walk.hop_limit) continue;
      at -= walk.hop_limit;
      sum += weights[1];
    }
    return sum;
  }
};

template <class T, bool kIsHeld>
struct Walked {
  static constexpr bool kMayStage = kIsHeld && packing::kIsConst<T> && sizeof(T) <= kVectorSize;

  T* data;
  const Strides* strides;

  POLY_INLINE void advance(u32 axis, usize quotient) { data = displaced(data, quotient * strides->weights[axis]); }
  POLY_INLINE T* at(const Spot& spot, u32 cell) const {
    return displaced(data, spot.further(strides->hop, strides->weights, cell));
  }
  POLY_INLINE packing::Plain<T>* staged(u32 x, u32 y) const {
    return reinterpret_cast<packing::Plain<T>*>(stage() + strides->stage_start) + (y * strides->stage_pitch + x);
  }
};

/// What a thread's cells get of one argument.
template <u32 kCells, class Argument>
class Elements;

template <u32 kCells, class T>
class Elements<kCells, Walked<T, false>> {
 public:
  POLY_INLINE Elements(Walked<T, false> first, const Spot& spot) : first_(first), spot_(spot) {}

  POLY_INLINE T* at(u32 cell) const { return first_.at(spot_, cell); }
  POLY_INLINE void finish() const {}

 private:
  Walked<T, false> first_;
  const Spot& spot_;
};

/// The compiler drops the loads of what the cells only overwrite.
template <u32 kCells, class T>
class Elements<kCells, Walked<T, true>> {
 public:
  POLY_INLINE Elements(Walked<T, true> first, const Spot& spot)
      : first_(first), spot_(spot), reach_(spot.is_left_over ? Reach::Each : first.strides->reach) {
    if (kHasVectors && reach_ == Reach::Vector) {
      packing::load_words(items_, first.data);
    } else if (Walked<T, true>::kMayStage && reach_ == Reach::Staged) {
      POLY_UNROLL
      for (u32 cell = 0; cell < kCells; ++cell) {
        items_[cell] = *first.staged(spot.in_patch_x + spot.distance(cell), spot.in_patch_y);
      }
    } else {
      for_each_part([](u8* item, const Part* part) {
        const Part loaded = *part;
        packing::copy_bytes(item, &loaded, sizeof loaded);
      });
    }
  }

  POLY_INLINE T* at(u32 cell) { return items_ + cell; }

  POLY_INLINE void finish() {
    if constexpr (!packing::kIsConst<T>) {
      if (kHasVectors && reach_ == Reach::Vector) return packing::store_words(first_.data, items_, /*is_global=*/true);
      for_each_part([](const u8* item, Part* part) {
        Part stored;
        packing::copy_bytes(&stored, item, sizeof stored);
        *part = stored;
      });
    }
  }

 private:
  using Item = packing::Plain<T>;
  using Vector = packing::WordFor<sizeof(T) * kCells>;
  using Part = packing::WordFor<alignof(T)>;
  static constexpr bool kHasVectors = kCells > 1 || sizeof(Vector) > sizeof(Part);

  template <class Move>
  POLY_INLINE void for_each_part(Move move) {
    const u64 step = kIsArray<Item> ? first_.strides->word_step : sizeof(Part);
    POLY_UNROLL
    for (u32 cell = 0; cell < kCells; ++cell) {
      auto* const own = const_cast<Item*>(first_.at(spot_, cell));
      POLY_UNROLL
      for (u32 part = 0; part < sizeof(T) / sizeof(Part); ++part) {
        move(reinterpret_cast<u8*>(items_ + cell) + part * sizeof(Part),
             displaced(reinterpret_cast<Part*>(own), part * step));
      }
    }
  }

  Walked<T, true> first_;
  const Spot& spot_;
  Reach reach_;
  Item items_[kCells];
};

/// The cell at some place, and the first quotients of that.
struct Found {
  usize cell;
  usize row;
  usize plane;
};

/// Moves each of the arguments to its element there.
template <class... Arguments>
POLY_INLINE Found find(const Walk& walk, usize place, Arguments&... arguments) {
  Found found{};
  const auto add = [&](u32 axis, usize quotient) {
    found.cell += quotient * walk.cell_weights[axis];
    (arguments.advance(axis, quotient), ...);
    return quotient;
  };
  add(0, place);
  if (walk.rank == 1) return found;
  found.row = add(1, walk.quotient(1, place));
  if (walk.rank == 2) return found;
  usize quotient = found.plane = add(2, walk.quotient(2, found.row));
  POLY_NO_UNROLL
  for (u32 axis = 3; axis < walk.rank; ++axis) quotient = add(axis, walk.quotient(axis, quotient));
  return found;
}

template <u32 kCells, class Run, class... All>
POLY_INLINE void run_cells(usize first, const Spot& spot, Run& run, All... elements) {
  POLY_UNROLL
  for (u32 cell = 0; cell < kCells; ++cell) {
    run(first + spot.further(spot.walk.cell_hop, spot.walk.cell_weights, cell), elements.at(cell)...);
  }
  (elements.finish(), ...);
}

/// Runs a thread's cells together, unless they don't all lie before `end` and in one plane.
template <u32 kCells, class Run, class... Arguments>
POLY_INLINE bool run_together(Spot spot, usize place, usize end, Run& run, Arguments... arguments) {
  const Walk& walk = spot.walk;
  const Found found = find(walk, place, arguments...);
  if constexpr (kCells > 1) {
    const u32 last = spot.distance(kCells - 1);
    if (place + last >= end) return false;
    if (walk.is_narrow) {
      spot.x = static_cast<u32>(place) - static_cast<u32>(found.row) * walk.hop_limit;
      if (walk.rank > 2) {
        const u32 last_row = walk.by_extent[0].divide(static_cast<u32>(place) + last);
        if (last_row >= (static_cast<u32>(found.plane) + 1) * static_cast<u32>(walk.height)) return false;
      }
    } else if (place + last >= (found.row + 1) * walk.width) {
      return false;
    }
  }
  run_cells<kCells>(found.cell, spot, run, Elements<kCells, Arguments>(arguments, spot)...);
  return true;
}

/// A block's patch, without what lies past the edges.
struct Patch {
  u32 first;
  u32 columns;
  u32 rows;

  POLY_INLINE static Patch of_block(const Walk& walk) {
    const Walk::Patch& all = walk.patch;
    const auto width = static_cast<u32>(walk.width);
    const auto height = static_cast<u32>(walk.height);
    const u32 band = all.by_across.divide(warp::block());
    const u32 plane = all.by_down.divide(band);
    const u32 x = (warp::block() - band * all.across) << all.width_shift;
    const u32 y = (band - plane * all.down) << all.height_shift;
    const auto within = [](u32 left, u32 shift) { return left >> shift != 0 ? 1U << shift : left; };
    return {(plane * height + y) * width + x, within(width - x, all.width_shift), within(height - y, all.height_shift)};
  }
};

/// Lanes go along the second axis, which is the argument's fastest. A thread has several loads under way.
template <u32 kBlock, class T, bool kIsHeld>
POLY_INLINE void stage_patch(const Walk& walk, Patch patch, Walked<T, kIsHeld> argument) {
  if constexpr (Walked<T, kIsHeld>::kMayStage) {
    constexpr u32 kLoads = sizeof(T) <= 4 ? 8 : 4;
    if (argument.strides->reach != Reach::Staged) return;
    const u32 y = warp::thread() & ((1U << walk.patch.height_shift) - 1);
    const u32 step = kBlock >> walk.patch.height_shift;
    u32 x = warp::thread() >> walk.patch.height_shift;
    if (y >= patch.rows) return;
    find(walk, patch.first + y * static_cast<u32>(walk.width) + x, argument);
    const u64 distance = step * argument.strides->weights[0];
    POLY_NO_UNROLL
    for (; x + (kLoads - 1) * step < patch.columns; x += kLoads * step) {
      packing::Plain<T> items[kLoads];
      POLY_UNROLL
      for (u32 i = 0; i < kLoads; ++i, argument.data = displaced(argument.data, distance)) items[i] = *argument.data;
      POLY_UNROLL
      for (u32 i = 0; i < kLoads; ++i) *argument.staged(x + i * step, y) = items[i];
    }
    POLY_NO_UNROLL
    for (; x < patch.columns; x += step, argument.data = displaced(argument.data, distance)) {
      *argument.staged(x, y) = *argument.data;
    }
  }
}

}  // namespace walking

template <class T>
POLY_INLINE walking::Walked<T, true> in_registers(T* data, IfStrided<Strides> strides) {
  return {data, strides.given};
}

template <class T>
POLY_INLINE walking::Walked<T, false> in_place(T* data, IfStrided<Strides> strides) {
  return {data, strides.given};
}

/// Calls `run(cell, elements...)` for each of the block's cells.
template <u32 kBlock, u32 kCells, class Run, class... Arguments>
POLY_INLINE void run_walk(const Launch& launch, Run run, Arguments... arguments) {
  using namespace walking;
  const Walk& walk = *launch.walk;
  const bool has_patch = (Arguments::kMayStage || ...) && walk.patch.rounds != 0;
  Patch patch{};
  if (has_patch) {
    patch = Patch::of_block(walk);
    (stage_patch<kBlock>(walk, patch, arguments), ...);
    warp::meet_block();
  }
  u32 turn = warp::thread();
  POLY_NO_UNROLL
  do {
    const u32 in_gap = kCells == 1 ? 0 : turn & ((1U << walk.gap_shift) - 1);
    const u32 own = (turn - in_gap) * kCells + in_gap;
    Spot spot{walk, 0, 0, 0, false};
    usize place = launch.first + usize{warp::block()} * (kBlock * kCells) + own;
    usize end = launch.end;
    if (has_patch) {
      spot.in_patch_x = own & ((1U << walk.patch.width_shift) - 1);
      spot.in_patch_y = own >> walk.patch.width_shift;
      const u32 row = patch.first + spot.in_patch_y * static_cast<u32>(walk.width);
      place = row + spot.in_patch_x;
      end = spot.in_patch_y < patch.rows ? row + patch.columns : 0;
    }
    if (place < end && !run_together<kCells>(spot, place, end, run, arguments...)) {
      spot.is_left_over = true;
      POLY_NO_UNROLL
      for (u32 cell = 0; cell < kCells && place + spot.distance(cell) < end; ++cell) {
        run_together<1>(spot, place + spot.distance(cell), end, run, arguments...);
      }
    }
    turn += kBlock;
  } while (has_patch && turn < walk.patch.rounds * kBlock);
}

}  // namespace poly::device
