// rustc seldom has `core` for a GPU, so the host's IR is moved over. The two lay out every type alike.
#pragma once

#include <string>
#include <string_view>

#include "back/rust/back_ends.h"

namespace polyc::rust {

/// Starts the name of each function of C's library that CUDA has.
inline constexpr std::string_view kDevicePrefix = "__nv_";

/// Takes a `trimmed` module. Throws `SystemError` for code that a GPU can't run.
std::string moved_to_gpu(const std::string& module, const Workbench& bench);

}  // namespace polyc::rust
