#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "back/emit/rust_program.h"
#include "base/support/diagnostics.h"

namespace polyc::rust {

inline constexpr std::string_view kEntryPrefix = "poly_rust_entry";

/// Adds to the crates' module an entry for each function, which takes all its values through memory. So the generated
/// code need not pass them as rustc does, which is the host's way even on a GPU. Reports each function that the module
/// lacks, or has with another signature.
std::string with_entries(std::string_view module, const std::vector<emit::RustFunction>& functions,
                         Diagnostics& diagnostics);

}  // namespace polyc::rust
