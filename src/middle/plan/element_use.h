// A guess at which bytes of its own elements a cell reads and writes. Only speed depends on it.
#pragma once

#include <bitset>
#include <cstddef>

#include "base/ir/ir.h"

namespace polyc::middle::plan {

struct ElementUse {
  static constexpr std::size_t kMostBytes = 256;
  using Bytes = std::bitset<kMostBytes>;

  Bytes read;  ///< Before it has written them.
  Bytes written;
  bool is_sure = false;  ///< It touches some whichever arms it takes.
};

/// Of what the parameter `param` of the folded `kernel` refers to, which has at most `kMostBytes`. It takes as long as
/// inlining all the kernel's calls would.
ElementUse guess_element_use(const ir::Function& kernel, ir::LocalId param);

}  // namespace polyc::middle::plan
