// Where one thread goes through a row that a parallel iterator would share among lanes.
#pragma once

#include <string>
#include <vector>

#include "base/support/span.h"

namespace polyc::ir {
struct Kernel;
}

namespace polyc::explain {

struct RowWalk {
  Span span;  ///< Of the user's loop, or call of the library.
  std::string label;
  std::string cost;
  std::string advice;
};

/// In source order, for a concrete kernel. It follows rows into the user's functions, but not into closures.
std::vector<RowWalk> find_row_walks(const ir::Kernel& kernel);

}  // namespace polyc::explain
