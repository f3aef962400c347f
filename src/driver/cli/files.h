#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "back/emit/emit.h"
#include "base/system/files.h"
#include "driver/cli/commands.h"

namespace polyc::cli {

std::vector<OutputFile> generated_files(const std::filesystem::path& folder, const std::string& stem,
                                        const emit::Files& files);

/// The files that a compilation has read.
std::vector<std::string> inputs_of(const Compilation& compilation, const Arguments& arguments);

std::vector<std::filesystem::path> paths_of(std::span<const OutputFile> files);

/// Throws if an output would replace an input or another output.
void refuse_to_replace(std::span<const std::string> inputs, std::span<const std::filesystem::path> outputs);

}  // namespace polyc::cli
