// The parallel loops of `poly::par`, as a team runs them.
//
// Each warp of the team takes one span of the items, and goes through it a tile at a time. Of a tile, a lane has
// `kRuns` runs of `kLength` neighbours, and the lanes' runs lie side by side. All these sizes are powers of two, so
// each run, row of runs, tile and span is a whole subtree of a reduction.
//
// `item(index, at, rows...)` gives an item from the elements at `at` of the `rows`, for which it gets short copies.
#pragma once

#include "poly/device/mailbox.h"
#include "poly/device/staging.h"
#include "poly/device/team.h"

namespace poly::device {
namespace team {

template <class Count>
struct Span {
  Count first;
  Count count;
  u32 spans;  ///< How many of the team's warps have any items.
};

/// This warp's share of `count` items, of which there is at least one.
template <u32 kTile, class Team, class Count>
POLY_INLINE Span<Count> span_of(Team team, Count count) {
  if (!team.has_warps()) return {0, count, 1};
  Count size = kTile * kWarp;
  Count last = (count - 1) / (kTile * kWarp);
  POLY_NO_UNROLL
  for (; last >= team.size() / kWarp; last /= 2) size *= 2;
  const Count first = team.rank() / kWarp * size;
  return {first, first < count ? min(count - first, size) : 0, static_cast<u32>(last + 1)};
}

/// Calls `item` on the elements where they lie.
template <class Count, class Item, class... T>
POLY_INLINE auto item_in_place(Count first, u32 at, const Item& item, Slice<T>... rows) {
  return item(first + at, sizeof...(rows) == 0 ? first + at : at, Slice<T>{rows.data + first, rows.length - first}...);
}

template <class Count, class Item, class... Rows>
POLY_INLINE auto item_on_copies(Count index, u32 at, const Item& item, Rows&... rows) {
  return item(index, sizeof...(rows) == 0 ? index : at, rows.opened()...);
}

/// Of a tile that starts at `first` and has `count` items in whole runs.
template <u32 kLength, class Team, class Count>
POLY_INLINE Runs<Count> runs_of(Team team, Count first, u32 count) {
  const u32 before = team.lane() * kLength;
  return {first + before, team.width() * kLength, static_cast<i32>(count - before)};
}

/// Joins the leaves from `first` on for which `exists` holds: the first, and at most `kMost`.
template <u32 kMost, class Exists, class Leaf, class Join>
POLY_INLINE auto tree(u32 first, const Exists& exists, const Leaf& leaf, const Join& join) {
  if constexpr (kMost == 1) {
    return leaf(first);
  } else {
    const auto left = tree<kMost / 2>(first, exists, leaf, join);
    return exists(first + kMost / 2) ? join(left, tree<kMost / 2>(first + kMost / 2, exists, leaf, join)) : left;
  }
}

/// Gives the first lane the join of `count` values, which lie in rows across the lanes.
template <bool kIsPartial, u32 kRuns, class Team, class T, class Join>
POLY_INLINE T join_lanes(Team team, u32 among, T (&values)[kRuns], u32 count, const Join& join) {
  // A lane is a left operand only at the distances below its lowest bit. What it makes at the others is never used.
  const u32 lane = team.lane();
  const auto later = static_cast<i32>(count - lane);
  POLY_UNROLL
  for (u32 distance = 1; distance < kWarp; distance *= 2) {
    if (distance >= team.width()) break;
    if (kIsPartial || distance == 1) team.check_warp(among);
    POLY_UNROLL
    for (u32 run = 0; run < kRuns; ++run) {
      const T right = moved(values[run], [&](u32 word) { return warp::from_later_among(among, word, distance); });
      const bool has_right = static_cast<i32>(distance + run * team.width()) < later;
      if (has_right && (!kIsPartial || lane % (2 * distance) == 0)) values[run] = join(values[run], right);
    }
  }
  const auto exists = [&](u32 run) { return lane == 0 && run * team.width() < count; };
  return tree<kRuns>(0, exists, [&](u32 run) { return values[run]; }, join);
}

/// Gives each of a lane's runs the join of its items. The one run that may be short takes a way of its own.
template <u32 kLength, u32 kRuns, class T, class Team, class Count, class Item, class Join, class... E>
POLY_INLINE void join_runs(T (&values)[kRuns], Team team, Count first, u32 count, const Item& item, const Join& join,
                           Slice<E>... rows) {
  constexpr bool kIsWhole = Team::kExpectsWholeRuns && sizeof...(E) != 0;
  const u32 rest = kIsWhole ? 0 : count % kLength;
  const Runs<Count> runs = runs_of<kLength>(team, first, count - rest);
  const auto join_all = [&](auto&&... staged) {
    T of_rest = {};
    if (rest != 0 && team.lane() == (count / kLength & (team.width() - 1))) {
      const auto leaf = [&](u32 at) { return item_in_place(first + (count - rest), at, item, rows...); };
      of_rest = tree<kLength>(0, [&](u32 at) { return at < rest; }, leaf, join);
    }
    POLY_UNROLL
    for (u32 run = 0; run < kRuns; ++run) {
      values[run] = of_rest;
      if (!runs.has(run)) continue;
      (staged.open(run), ...);
      const auto leaf = [&](u32 at) { return item_on_copies(runs.start(run) + at, at, item, staged...); };
      values[run] = tree<kLength>(0, [](u32 /*at*/) { return true; }, leaf, join);
      (staged.close(run), ...);
    }
  };
  join_all(Staged<E, kLength, kRuns, kIsWhole>(rows, runs)...);
}

/// The same, for items that have no effects. The last is repeated in place of those that are missing, so that no branch
/// stands between their loads, and these overlap.
template <u32 kLength, u32 kRuns, class T, class Team, class Count, class Item, class Join, class... E>
POLY_INLINE void join_padded_runs(T (&values)[kRuns], Team team, Count first, u32 count, const Item& item,
                                  const Join& join, Slice<E>... rows) {
  const Runs<u32> runs = runs_of<kLength>(team, 0U, count);
  const auto place_of = [&](u32 run, u32 at) { return min(runs.start(run) + at, count - 1); };
  T items[kRuns][kLength];
  const auto find_all = [&](auto&&... staged) {
    POLY_UNROLL
    for (u32 run = 0; run < kRuns; ++run) {
      (staged.open(run), ...);
      POLY_UNROLL
      for (u32 at = 0; at < kLength; ++at)
        items[run][at] = item_on_copies(first + place_of(run, at), at, item, staged...);
    }
  };
  find_all(Staged<E, kLength, kRuns>(rows.data + first, place_of)...);
  POLY_UNROLL
  for (u32 run = 0; run < kRuns; ++run) {
    const auto exists = [&](u32 at) { return runs.start(run) + at < count; };
    values[run] = tree<kLength>(0, exists, [&](u32 at) { return items[run][at]; }, join);
  }
}

/// Gives its result in the first lane.
template <class T, u32 kLength, u32 kRuns, bool kPads, bool kIsPartial, class Team, class Count, class Item, class Join,
          class... E>
POLY_INLINE T join_span(Team team, const Span<Count>& span, const Item& item, const Join& join, Slice<E>... rows) {
  const auto of_tile = [&](Count first, u32 count) {
    T values[kRuns];
    if constexpr (kPads) {
      join_padded_runs<kLength>(values, team, first, count, item, join, rows...);
    } else {
      join_runs<kLength>(values, team, first, count, item, join, rows...);
    }
    T total;
    team.with_mask(
        [&](u32 among) { total = join_lanes<kIsPartial>(team, among, values, (count + kLength - 1) / kLength, join); });
    return total;
  };
  const u32 tile = team.width() * kLength * kRuns;
  T subtrees[8 * sizeof(Count)];
  u32 depth = 0;
  POLY_NO_UNROLL
  for (Count first = span.first, left = span.count, done = 0;; first += tile, left -= tile, ++done) {
    const bool is_last = left <= tile;
    T value = of_tile(first, is_last ? static_cast<u32>(left) : tile);
    if (is_last && done == 0) return value;
    if (team.lane() == 0) {
      // Each trailing one of `done` stands for a subtree that this tile completes.
      POLY_NO_UNROLL
      for (Count whole = done; depth != 0 && (is_last || whole % 2 != 0); whole /= 2)
        value = join(subtrees[--depth], value);
      subtrees[depth++] = value;
    }
    if (is_last) return value;
  }
}

/// By a whole warp, whose first `count` lanes have one `value` each.
template <bool kIsPartial, Layout kLayout, Risk kRisk, class T, class Join>
POLY_INLINE T join_parts(Team<kLayout, kRisk> /*team*/, T value, u32 count, const Join& join) {
  T values[1] = {value};
  return join_lanes<kIsPartial>(Team<Layout::Wide, kIsPartial ? kRisk : Risk::None>{kWarp}, ~0U, values, count, join);
}

/// Gives all the lanes the join of the first `spans` warps' values.
template <bool kIsPartial, class Team, class T, class Join>
POLY_INLINE T join_warps(Team team, T value, u32 spans, const Join& join) {
  Exchange<T>& exchange = warp::shared<Exchange<T>>();
  if (team.lane() == 0) exchange.of_warps[warp::thread() / kWarp] = value;
  team.meet_block();
  if (warp::thread() < kWarp) {
    const u32 warps = warp::threads() / kWarp;
    const u32 before = team.rank() / kWarp;
    const u32 own = spans > before ? min(spans - before, warps) : 0;
    value = join_parts<kIsPartial>(team, exchange.of_warps[team.lane() < own ? team.lane() : 0], own, join);
    if constexpr (Team::kMayBeCluster) {
      if (team.is_cluster()) {
        value = Mailbox::swap(team.of_first(~0U, value));
        value = join_parts<kIsPartial>(team, value, (spans + warps - 1) >> trailing_zeros(warps), join);
      }
    }
    if (team.lane() == 0) exchange.result = value;
  }
  team.meet_block();
  return exchange.result;
}

/// Whether a team that expects whole runs, at whole words, has others.
template <class Team, u32 kLength, class Count, class... E>
POLY_INLINE bool are_runs_amiss([[maybe_unused]] Count count, [[maybe_unused]] Slice<E>... rows) {
  if constexpr (!Team::kExpectsWholeRuns || sizeof...(E) == 0) {
    return false;
  } else {
    return ((count % kLength) | ... |
            (reinterpret_cast<usize>(rows.data) % sizeof(packing::WordFor<sizeof(E) * kLength>))) != 0;
  }
}

/// How many items lie before the first of `row` that starts a word.
template <u32 kLength, class T, class... Others>
POLY_INLINE u32 head_of(Slice<T> row, Others... /*others*/) {
  constexpr u32 kWord = sizeof(packing::WordFor<sizeof(T) * kLength>);
  return kWord % sizeof(T) == 0 ? (0 - static_cast<u32>(reinterpret_cast<usize>(row.data))) % kWord / sizeof(T) : 0;
}
template <u32 kLength>
POLY_INLINE u32 head_of() {
  return 0;
}

}  // namespace team

template <class T>
POLY_INLINE bool starts_vector(Slice<T> slice) {
  return reinterpret_cast<usize>(slice.data) % kVectorSize == 0;
}

/// Lets nvcc load a chunk of constant length as vectors.
template <class T>
POLY_INLINE Slice<T> assume_starts_vector(Slice<T> slice) {
  return {static_cast<T*>(__builtin_assume_aligned(slice.data, kVectorSize)), slice.length};
}

/// Gives each lane the reduction of `count` items, of which there is at least one. `join` has no effect but to fault.
/// Unless it `kIsPartial`, it can take any two values.
template <u32 kLength, u32 kRuns, bool kPads, bool kIsPartial, class Team, class Count, class Item, class Join,
          class... E>
POLY_INLINE auto join_together(Team team, Count count, const Item& item, const Join& join, Slice<E>... rows) {
  using T = decltype(item(count, count, rows...));
  const team::Span<Count> span = team::span_of<kLength * kRuns>(team, count);
  T value = {};
  if (!team.has_warps() || span.count != 0) {
    value = !kPads && team::are_runs_amiss<Team, kLength>(count, rows...)
                ? team::join_span<T, 1, 1, false, kIsPartial>(team, span, item, join, rows...)
                : team::join_span<T, kLength, kRuns, kPads, kIsPartial>(team, span, item, join, rows...);
  }
  if (team.has_warps()) return team::join_warps<kIsPartial>(team, value, span.spans, join);
  team.with_mask([&](u32 among) {
    if (kIsPartial) team.check_warp(among);
    value = team.of_first(among, value);
  });
  return value;
}

/// Runs `count` items in any order, and so starts its runs where those of the first row are aligned.
template <u32 kLength, u32 kRuns, class Team, class Count, class Item, class... E>
POLY_INLINE void each_together(Team team, Count count, const Item& item, Slice<E>... rows) {
  constexpr bool kIsWhole = Team::kExpectsWholeRuns && sizeof...(E) != 0;
  const auto head = kIsWhole ? 0 : static_cast<u32>(min(Count{team::head_of<kLength>(rows...)}, count));
  const Count body = team::are_runs_amiss<Team, kLength>(count, rows...) ? 0 : (count - head) / kLength * kLength;
  if (body != 0) {
    const team::Span<Count> span = team::span_of<kLength * kRuns>(team, body);
    const u32 tile = team.width() * kLength * kRuns;
    POLY_NO_UNROLL
    for (Count done = 0; done < span.count; done += tile) {
      const auto items = static_cast<u32>(min(span.count - done, Count{tile}));
      const team::Runs<Count> runs = team::runs_of<kLength>(team, head + span.first + done, items);
      const auto run_all = [&](auto&&... staged) {
        POLY_UNROLL
        for (u32 run = 0; run < kRuns; ++run) {
          if (!runs.has(run)) break;
          (staged.open(run), ...);
          POLY_UNROLL
          for (u32 at = 0; at < kLength; ++at) team::item_on_copies(runs.start(run) + at, at, item, staged...);
          (staged.close(run), ...);
        }
      };
      run_all(team::Staged<E, kLength, kRuns, kIsWhole>(rows, runs)...);
    }
  }
  if constexpr (kLength > 1 || kIsWhole) {
    POLY_NO_UNROLL
    for (Count edge = team.rank(); edge < count - body; edge += team.size()) {
      team::item_in_place(edge < head ? edge : body + edge, 0, item, rows...);
    }
  }
}

}  // namespace poly::device
