#pragma once

#include <filesystem>
#include <vector>

namespace polyc {

/// The folders that may hold a CUDA toolkit, the user's choices first. One may hold only a part of it, or nothing.
std::vector<std::filesystem::path> cuda_toolkit_folders();

}  // namespace polyc
