#pragma once

#include <string_view>
#include <vector>

#include "base/support/source.h"

namespace polyc::ir {
struct Kernel;
}

namespace polyc::explain {

/// A test that may fault, and that runs in each round of some loop.
struct LoopCheck {
  Span span;              ///< In the user's code: the call, if the test is the library's.
  std::string_view kind;  ///< Such as "index".
};

/// In source order, with one of each kind for a line. `kernel` is folded. The checked copy of a loop, which runs only
/// if a test before it fails, does not count.
std::vector<LoopCheck> find_loop_checks(const ir::Kernel& kernel, const Sources& sources);

}  // namespace polyc::explain
