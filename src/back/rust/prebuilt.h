// A folder of products, for a machine that lacks Rust and LLVM. They hold wherever the program's files are moved.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "back/rust/build.h"

namespace polyc::rust {

std::string short_digest(std::string_view text);

/// Nothing unless the kernels and all the crates' files are as they were.
std::optional<Product> find_prebuilt(const std::filesystem::path& store, const Request& request);
void keep_prebuilt(const std::filesystem::path& store, const Request& request, const Product& product);

}  // namespace polyc::rust
