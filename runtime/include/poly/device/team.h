// The lanes that run one cell together: its team. Each runs the cell's own code, and they share out its parallel loops.
//
// Up to 32 lanes are a power of two, and an aligned part of a warp. More are a whole block, or a whole cluster of
// blocks. The teams in one warp have one size. A lane that faults ends its thread, and the others end when they next
// miss it.
#pragma once

#include "poly/device/context.h"
#include "poly/device/warp.h"
#include "poly/device/words.h"

namespace poly::device {
namespace team {

inline constexpr u32 kWarp = 32;

/// Gives what `move` makes of each word of `value`.
template <class T, class Move>
POLY_INLINE T moved(T value, const Move& move) {
  u32 words[(sizeof(T) + 3) / 4] = {};
  packing::copy_bytes(words, &value, sizeof(T));
  POLY_UNROLL
  for (u32& word : words) word = move(word);
  packing::copy_bytes(&value, words, sizeof(T));
  return value;
}

template <class Move>
POLY_INLINE bool moved(bool value, const Move& move) {
  return move(value ? 1U : 0U) != 0;
}

/// What the kernel's code allows.
enum class Risk : u8 {
  None,    ///< Its lanes can be in several blocks.
  Shares,  ///< They need the shared memory of one block.
  Faults,  ///< One may also fault without the others.
};

template <Layout kLayout, Risk kRisk>
struct Team {
  static constexpr bool kMayBePart = kLayout != Layout::Wide;
  static constexpr bool kMayBeCluster = kRisk == Risk::None && kLayout != Layout::Narrow;

  /// Other runs then take a way that is short and slow.
  static constexpr bool kExpectsWholeRuns = kLayout == Layout::Narrow || kLayout == Layout::Wide;

  u32 lanes;  ///< In one block.

  POLY_INLINE u32 size() const { return kMayBeCluster ? lanes * warp::blocks_in_cluster() : lanes; }
  POLY_INLINE bool has_warps() const { return kLayout != Layout::Narrow && lanes > kWarp; }
  POLY_INLINE bool is_cluster() const { return kMayBeCluster && has_warps() && warp::blocks_in_cluster() > 1; }

  // Of its lanes in this warp: how many they are, which of them this is, and where they are.
  POLY_INLINE u32 width() const { return !kMayBePart || has_warps() ? kWarp : lanes; }
  POLY_INLINE u32 lane() const { return warp::thread() & (width() - 1); }
  POLY_INLINE u32 mask() const { return ~0U >> (kWarp - width()) << (warp::thread() % kWarp - lane()); }

  /// This thread's number in the whole team.
  POLY_INLINE u32 rank() const {
    if (!has_warps()) return lane();
    return warp::thread() + (kMayBeCluster ? warp::block_in_cluster() * warp::threads() : 0);
  }

  /// Calls `act` with the mask for its shuffles. A GPU checks any mask but a constant one at length.
  template <class Act>
  POLY_INLINE void with_mask(const Act& act) const {
    !kMayBePart || warp::is_in_step() ? act(~0U) : act(mask());
  }

  /// Waits for its lanes in this warp, if one may be missing, and then ends.
  POLY_INLINE void check_warp(u32 among) const {
    if (kRisk == Risk::Faults && (warp::present_among(among) & mask()) != mask()) message::end_cell();
  }

  POLY_INLINE void meet_block() const {
    if (kRisk != Risk::Faults) return warp::meet_block();
    if (warp::count_block() != warp::threads()) message::end_cell();
  }

  template <class T>
  POLY_INLINE T of_first(u32 among, T value) const {
    return moved(value, [&](u32 word) { return warp::from_lane_among(among, word, warp::thread() % kWarp - lane()); });
  }
};

/// Where a team of several warps passes values on, in shared memory.
template <class T>
struct Exchange {
  T of_warps[kWarp];
  T result;
};

}  // namespace team

/// Waits for all the lanes, each of which then sees what the others have written.
template <class Team>
POLY_INLINE void meet_team(Team team) {
  if (team.is_cluster()) return warp::meet_cluster(/*publishes=*/true);
  if (team.has_warps()) return team.meet_block();
  team.with_mask([&](u32 among) {
    warp::meet_among(among);
    team.check_warp(among);
  });
}

template <class Team>
POLY_INLINE bool is_first_lane(Team team) {
  return team.rank() == 0;
}

/// The team has just met.
template <class Team, class T>
POLY_INLINE T of_first_lane(Team team, T value) {
  if (!team.has_warps()) return team.of_first(team.mask(), value);
  T& passed = warp::shared<team::Exchange<T>>().result;
  if (warp::thread() == 0) passed = value;
  warp::meet_block();
  value = passed;
  warp::meet_block();
  return value;
}

/// Of an array that the team shares.
template <class Team, class T, usize kLength, class Value>
POLY_INLINE void fill_together(Team team, Array<T, kLength>* array, Value value) {
  for (u32 at = team.rank(); at < kLength; at += team.size()) (*array)[at] = value;
}

}  // namespace poly::device
