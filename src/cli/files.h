#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "emit/emit.h"
#include "system/files.h"

namespace polyc::cli {

std::vector<OutputFile> generated_files(const std::filesystem::path& folder, const std::string& stem,
                                        const emit::Files& files);

}  // namespace polyc::cli
