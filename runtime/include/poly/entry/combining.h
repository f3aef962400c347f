// How the blocks of a kernel combine its atomic updates on chip. The compiler shares this with the runtime.
#pragma once

#include <cstdint>

namespace poly {

struct Combining {
  static constexpr std::uint32_t kWidest = 1024;

  /// A bit for each parameter of which a block may keep copies in shared memory, and the bytes that those may take.
  std::uint64_t copied = 0;
  std::uint32_t room = 0;
  std::uint32_t most_copies = 1;  ///< Of one buffer in a block. More would save no lane any waiting.
  /// If not zero, a grid may have any number of blocks, and a thread takes this many neighbouring cells at a time.
  std::uint32_t neighbours = 0;
  /// How many cells repay what a block of such a grid does at its start and end.
  std::uint32_t repaying_cells = 0;
  bool has_registers = false;  ///< Threads keep some elements there.
  bool is_light = false;       ///< A cell does little but its updates.
  bool may_widen = false;      ///< A block may have up to `kWidest` threads, so that fewer blocks update the buffers.
};

}  // namespace poly
