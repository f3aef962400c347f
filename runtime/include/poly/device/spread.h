// The entry of a kernel whose cells are spread over teams of lanes. The host says how many lanes each has. Where cells
// may differ in that, a block first counts the items of each of its cells, and gives each a team that suits it.
#pragma once

#include "poly/device/ragged.h"
#include "poly/device/together.h"

#ifndef __CUDACC__
#include "poly/entry/test_teams.h"
#endif

namespace poly::device {
namespace team {

/// A block's cells by the size of their teams: 2 to the power of a kind, or the whole block for the last.
template <u32 kBlock>
struct Roster {
  static constexpr u32 kKinds = 7;

  u32 counts[kKinds];
  u16 cells[kKinds][kBlock];

  static POLY_INLINE u32 shift_of(u32 kind) { return kind == kKinds - 1 ? trailing_zeros(kBlock) : kind; }

  template <u32 kLeastLanes, class LanesOf>
  POLY_INLINE void fill(u32 cell_count, const LanesOf& lanes_of) {
    if (warp::thread() < kKinds) counts[warp::thread()] = 0;
    warp::meet_block();
    if (warp::thread() < cell_count) {
      const u32 wanted = max(lanes_of(warp::thread()), kLeastLanes);
      // While each warp has cells of its own, only a cell that would hold up the others gets the block.
      const u32 most = kWarp * (cell_count < kBlock / kWarp ? cell_count : kBlock / kWarp);
      const u32 kind = kLeastLanes > kWarp || wanted > most ? kKinds - 1
                       : wanted > kWarp                     ? kKinds - 2
                                                            : 32 - leading_zeros(wanted - 1);
      cells[kind][warp::fetch_add(counts[kind], 1)] = static_cast<u16>(warp::thread());
    }
    warp::meet_block();
  }

  /// The teams stand in a line, from the largest, and each kind starts a new warp. Moves on to the kind that has the
  /// lane at `place`, from which it takes those before. False if that is past the end.
  POLY_INLINE bool find(u32& kind, u32& place) const {
    for (u32 room; place >= (room = ((counts[kind] << shift_of(kind)) + kWarp - 1) / kWarp * kWarp); place -= room) {
      if (kind-- == 0) return false;
    }
    return true;
  }
};

template <class Common, u32 kTeams>
struct Commons {
  Common of_team[kTeams];
};

}  // namespace team

#ifdef __CUDACC__
/// For a row that is gone through several times. A block then asks nothing of the memory for most of its life, so it
/// starts by asking for the rows of a later block.
template <Layout kLayout, class T>
POLY_INLINE void fetch_ahead(const Launch& launch, RowArgument<const T> rows) {
  // In bytes: about what the memory must be working on to be busy.
  constexpr usize kAhead = 3 << 20;
  if (kAhead == 0 || kLayout == Layout::Compact || kLayout == Layout::General || warp::thread() != 0) return;
  const usize of_cluster = launch.cells_per_block * rows.length * sizeof(T);
  const u32 share = static_cast<u32>(min(of_cluster, kAhead)) / warp::blocks_in_cluster();
  const usize start =
      reinterpret_cast<usize>(rows.data) + kAhead + warp::cluster() * of_cluster + warp::block_in_cluster() * share;
  if (share > kAhead / 8 || start + share > reinterpret_cast<usize>(rows.data + launch.end * rows.length)) return;
  const usize first = start / kVectorSize * kVectorSize;
  const usize bytes = (start + share - first) / kVectorSize * kVectorSize;
  if (bytes != 0) warp::prefetch(reinterpret_cast<const void*>(first), static_cast<u32>(bytes));
}
#endif

/// Calls `run(cell, team, common)` in each lane of each of the block's cells. `common` is the team's own place in
/// shared memory. `lanes_of(cell)` says how many it would like, and is called only if the launch names no number.
template <Layout kLayout, u32 kBlock, u32 kLeastLanes, team::Risk kRisk, class Common, class LanesOf, class Run>
POLY_INLINE void run_spread(const Launch& launch, const LanesOf& lanes_of, const Run& run) {
  using Index = IndexOf<kLayout>;
  using Team = team::Team<kLayout, kRisk>;
  using Roster = team::Roster<kBlock>;
  const Index first = static_cast<Index>(kLayout != Layout::General ? 0 : launch.first) +
                      Index{Team::kMayBeCluster ? warp::cluster() : warp::block()} * launch.cells_per_block;
  if (first >= static_cast<Index>(launch.end)) return;
  const auto cells = static_cast<u32>(min(static_cast<Index>(launch.end) - first, Index{launch.cells_per_block}));
  const bool is_measured = (kLayout == Layout::Compact || kLayout == Layout::General) && launch.lanes == 0;
  if (is_measured) {
    warp::shared<Roster>().template fill<kLeastLanes>(cells, [&](u32 cell) { return lanes_of(first + cell); });
  }

  u32 kind = Roster::kKinds - 1;
  POLY_NO_UNROLL
  for (u32 place = warp::thread();; place += kBlock) {
    Team team = {launch.lanes};
    u32 cell = is_measured || team.has_warps() ? 0 : place >> trailing_zeros(team.width());
    if (team.is_cluster()) team::Mailbox::open();
    if (is_measured) {
      const Roster& roster = warp::shared<Roster>();
      if (!roster.find(kind, place)) return;
      team.lanes = 1U << Roster::shift_of(kind);
      cell = place >> Roster::shift_of(kind);
      cell = cell < roster.counts[kind] ? roster.cells[kind][cell] : cells;
    }
    Common* common = nullptr;
    if constexpr (!__is_empty(Common)) {
      constexpr u32 kTeams = kLeastLanes > team::kWarp ? 1 : kBlock / kLeastLanes;
      const u32 slot = team.has_warps() ? 0 : (warp::thread() - team.lane()) / kLeastLanes;
      common = &warp::shared<team::Commons<Common, kTeams>>().of_team[slot];
    }
    if (cell < cells) run(first + cell, team, common);
    if (!is_measured) return;
    // The next team may take over this one's place in shared memory.
    team.has_warps() ? warp::meet_block() : warp::meet_among(~0U);
  }
}

}  // namespace poly::device
