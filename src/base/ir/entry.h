// How a kernel's entry runs its cells. `shape_entries` decides all of it, and the printer decides nothing.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/ir/combined.h"
#include "poly/entry/combining.h"
#include "poly/entry/walking.h"

namespace polyc::ir {

/// On a GPU. On the CPU, every entry is a loop over a range of cells.
enum class EntryShape : std::uint8_t {
  OneCell,    ///< To each thread.
  InTurn,     ///< A thread loops over the plan's `cells`.
  Packed,     ///< A thread has a copy of the code for each of the plan's `cells`, which move as vectors.
  Lasting,    ///< A thread goes on from cell to cell, in a grid of any size, and then applies its combined updates.
  Regrouped,  ///< A block sorts a tile of cells by the kernel's `key`.
  Hinted,     ///< The same, where that is a hint's.
  Refilled,   ///< A lane runs the steps of the kernel's `cut`, and takes a new cell when its own is done.
  Pooled,     ///< A block queues its cells for those steps, by their phases.
  Spread,     ///< Each cell has a team of lanes, which share its parallel loops.
  Tiled,      ///< A block takes a box of a stencil's cells, and a thread a column of the plan's `cells`.
};

std::string_view shape_name(EntryShape shape);

/// How a GPU's entry reaches one parameter's elements.
struct EntryParam {
  bool is_packed = false;   ///< Those of a thread's cells move as vectors.
  bool is_aligned = false;  ///< They are assumed to have their `natural_alignment`, in a compact launch.
  bool is_held = false;     ///< They are copied to registers, in a general launch.
  // In a compact launch, a warp moves its elements as whole lines, through shared memory.
  bool loads_lines = false;
  bool stores_lines = false;
};

struct Entry {
  EntryShape shape = EntryShape::OneCell;
  std::vector<EntryParam> params;             ///< One for each of the kernel's.
  std::vector<CombinedBuffer> combined = {};  ///< Those of the kernel's for which a GPU's cells get stand-ins.
  poly::Combining combining = {};
  poly::Walking walking = {};
  bool has_launch_bounds = false;  ///< It tells ptxas the size of the plan's block.
  /// Each block joins the values of its own cells. Otherwise they store them, for later grids.
  bool joins_in_block = false;
  std::uint32_t stage_bytes = 0;  ///< Of shared memory, in which such a block may pack the items of each appending.
  bool is_small = false;          ///< On the CPU, all its calls may be inlined.
};

}  // namespace polyc::ir
