#pragma once

#include <filesystem>
#include <optional>

namespace polyc::jit {

/// The file of the NVRTC to use. It isn't loaded, which would take longer than all the rest of a cached start.
std::optional<std::filesystem::path> find_nvrtc();

}  // namespace polyc::jit
