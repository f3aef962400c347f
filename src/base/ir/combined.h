// What `combine_atomics` finds out about a kernel.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/ir/intrinsics.h"

namespace polyc::ir {

struct Function;

/// An atomic parameter that the kernel only updates, and never looks at.
struct CombinedBuffer {
  std::size_t param = 0;
  /// Then `updates` has one for each of the first elements, and no other is touched. Otherwise it has one for all.
  bool is_in_registers = false;
  std::vector<std::optional<Intrinsic>> updates;
  bool only_counts = false;  ///< Each update adds 1 to an integer.
};

struct Combined {
  std::vector<CombinedBuffer> buffers;
  /// What the CPU runs in place of the kernel's function. It also takes a `bool` for each buffer that is not in
  /// registers: whether the cell has got its thread's own copy.
  const Function* on_cpu = nullptr;
  double cost = 0;  ///< Of a cell, in instructions.
  bool has_loops = false;
  std::vector<std::string> verdicts;  ///< For people, on each other atomic parameter that the kernel uses.
};

}  // namespace polyc::ir
