#pragma once

#include <filesystem>

#include "driver/cli/commands.h"

namespace polyc::cli {

/// Finishes the generated files of a program that calls Rust. cargo may keep its work in `folder`, if there is one.
/// False after errors, which it has printed.
bool add_rust_code(Compilation& compilation, const Arguments& arguments, const std::filesystem::path& folder,
                   bool wants_ptx);

}  // namespace polyc::cli
