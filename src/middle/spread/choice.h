// Whether a kernel's cells are spread over teams of lanes, and how many items each lane should get.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ir/module.h"

namespace polyc::middle::spread {

struct Choice {
  std::uint32_t items = 0;  ///< As in a `Plan`. With 0, it has nothing else.
  poly::Spreading spreading = {};
  std::vector<ir::ParallelLoop> loops = {};
  std::vector<std::size_t> rows_read_again = {};
  std::string reason = {};
};

/// For a concrete kernel. `items` for each lane were asked for, if it has a value.
Choice choose(const ir::Kernel& kernel, std::optional<std::uint32_t> items);

}  // namespace polyc::middle::spread
