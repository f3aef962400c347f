#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "back/rust/toolchain.h"

namespace polyc::rust {

struct BuiltCrates {
  /// One module for the host, with the dependencies, `core` and debug information, and little optimised.
  std::string ir;
  std::vector<std::string> inputs;  ///< The files that the user may edit.
};

/// Wraps the crates in one that has a panic handler, in `folder`, and builds that.
BuiltCrates build_crates(const std::vector<std::string>& crates, const std::filesystem::path& folder,
                         const Toolchain& tools);

}  // namespace polyc::rust
