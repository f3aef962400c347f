// How many lanes a launch gives each cell, where a kernel has parallel loops.
#pragma once

#include <cstddef>

namespace poly {

/// What the compiler found out about those loops.
struct Spreading {
  static constexpr unsigned kWarp = 32;
  static constexpr unsigned kMostThreads = 512;
  static constexpr unsigned kMostBlocks = 8;
  static constexpr std::size_t kRunBytes = 32;  ///< The most neighbours that a lane takes.
  static constexpr std::size_t kMostLengths = 4;

  /// A loop would like a lane for each `divisor` of the length of a row or slice, or of the value of an integer.
  struct Length {
    unsigned param = 0;
    unsigned divisor = 0;  ///< Zero where there is none.
  };

  bool is_spread = false;
  unsigned least_lanes = 1;  ///< With fewer, a block's teams would not fit into shared memory.
  bool is_measured = false;  ///< Only a cell can tell how long some loop is.
  bool may_cluster = false;
  bool has_passes = false;      ///< There are several loops, so a row may be read again.
  bool is_light = false;        ///< Its time goes to moving rows, so that how lanes reach them matters most.
  bool has_whole_rows = false;  ///< Each loop is as long as some row or slice of the host.
  std::size_t fixed_lanes = 1;  ///< For the loops of constant length.
  Length lengths[kMostLengths] = {};
};

struct Teams {
  unsigned lanes;  ///< As in `Launch`.
  unsigned cells_per_block;
  unsigned threads;
  unsigned blocks_in_cluster = 1;
};

/// For `cells` that would each like so many lanes, and no fewer than the least, in a kernel whose plan has that
/// `block`.
inline Teams even_teams(const Spreading& kernel, unsigned block, std::size_t wanted, std::size_t cells,
                        unsigned multiprocessors) {
  constexpr unsigned kWarp = Spreading::kWarp;
  if (wanted <= kWarp) {
    unsigned lanes = 1;
    while (lanes < wanted) lanes *= 2;
    return {lanes, block / lanes, block};
  }
  // Smaller blocks end more evenly, but a row that is read again must not leave the cache meanwhile.
  const bool are_few = cells < 2 * std::size_t{multiprocessors};
  const std::size_t most_warps = Spreading::kMostThreads / kWarp / (kernel.has_passes || are_few ? 1 : 2);
  // A cluster serves that too, or else it fills the card, with blocks that all run at once.
  unsigned most_blocks = kernel.may_cluster ? Spreading::kMostBlocks : 1;
  while (!kernel.has_passes && most_blocks > 1 && cells * most_blocks > 2 * std::size_t{multiprocessors})
    most_blocks /= 2;
  std::size_t warps = (wanted - 1) / kWarp + 1;
  // A warp's span is a power of two, so half as many warps take twice as much each. Two tiles cost less than a cluster.
  if (warps > most_warps) warps = (warps + 1) / 2;
  while (warps > most_warps * most_blocks) warps = (warps + 1) / 2;
  const auto threads = static_cast<unsigned>((warps < most_warps ? warps : most_warps) * kWarp);
  return {threads, 1, threads, static_cast<unsigned>((warps - 1) / most_warps + 1)};
}

/// For cells that each block measures. A block takes many, to fill its warps, but leaves enough blocks to even out.
inline Teams measured_teams(unsigned block, std::size_t cells, unsigned multiprocessors) {
  const std::size_t share = cells / (32 * std::size_t{multiprocessors}) + 1;
  return {0, share < block ? static_cast<unsigned>(share) : block, block};
}

}  // namespace poly
