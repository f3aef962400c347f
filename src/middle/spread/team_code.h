// Writes the function that each lane of a cell's team runs.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/ir/module.h"
#include "middle/spread/loops.h"

namespace polyc::middle::spread {

struct TeamCode {
  /// Callees first. The last takes what the kernel does, then the team's lanes, and then its `common` locals.
  std::vector<std::unique_ptr<ir::Function>> functions;
  std::unique_ptr<Record> common;
  std::uint64_t exchanged_bytes = 0;  ///< One value of each type that passes between warps.
  std::size_t loop_count = 0;         ///< With every call written out.
  bool needs_one_block = false;       ///< For what its lanes share, or pass to each other.
  bool may_fault_apart = false;
};

TeamCode write_team_code(const ir::Kernel& kernel, Types& types);

}  // namespace polyc::middle::spread
