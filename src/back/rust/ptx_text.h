#pragma once

#include <string_view>

#include "back/rust/back_ends.h"

namespace polyc::rust {

/// Takes the table of entries out of what `llc` wrote, and respells the instructions that ptxas gets wrong. Throws
/// `SystemError` if the code calls a function that a GPU lacks.
Ptx finished_ptx(std::string_view text);

}  // namespace polyc::rust
