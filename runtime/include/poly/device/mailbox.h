// How the blocks of a cluster pass values to each other. A barrier of the cluster would empty the first-level cache,
// which holds the row for the next pass.
#pragma once

#include "poly/device/team.h"

namespace poly::device::team {

/// Each word of a value comes with the number of its round, in one store, so that it needs no fence.
struct Mailbox {
  static constexpr u32 kMostBlocks = 8;
  static constexpr u32 kMostWords = 4;

  /// A block can be one round ahead of another, and no more.
  u64 words[2][kMostBlocks][kMostWords];
  u32 rounds;

  /// By all the cluster's threads, before any other use.
  static POLY_INLINE void open() {
    if (warp::thread() == 0) warp::shared<Mailbox>().rounds = 0;
    if (warp::thread() < 2 * kMostBlocks * kMostWords) {
      warp::shared<Mailbox>()
          .words[warp::thread() % 2][warp::thread() / 2 % kMostBlocks][warp::thread() / 2 / kMostBlocks] = 0;
    }
    warp::meet_block();
    warp::meet_cluster(/*publishes=*/false);
  }

  /// By one warp of each block, whose lanes have one `value`. Gives each lane that of the block with its number. No
  /// block ends before all that is sent to it has come.
  template <class T>
  static POLY_INLINE T swap(T value) {
    static_assert(sizeof(T) <= kMostWords * sizeof(u32));
    Mailbox& box = warp::shared<Mailbox>();
    const u32 lane = warp::thread();
    const u32 round = box.rounds + 1;
    warp::meet_among(~0U);
    if (lane == 0) box.rounds = round;
    if (lane >= warp::blocks_in_cluster()) return value;
    u32 sent = 0;
    moved(value, [&](u32 word) {
      warp::send(box.words[round % 2][warp::block_in_cluster()][sent++], lane, u64{round} << 32 | word);
      return word;
    });
    u32 taken = 0;
    return moved(value, [&](u32 /*word*/) {
      const volatile u64& place = box.words[round % 2][lane][taken++];
      u64 word = place;
      while (word >> 32 != round) word = place;
      return static_cast<u32>(word);
    });
  }
};

}  // namespace poly::device::team
