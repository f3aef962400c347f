// What the cache's keys are made of.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "driver/compile/compile.h"
#include "driver/jit/digest.h"

namespace polyc::jit {

/// Starts with this build of polyc, and so with the runtime's headers and the standard library, which it embeds.
Key key_for(std::string_view kind);

void add_options(Key& key, const CompileOptions& options);

/// Tells one installation of a program or library from another, without running or loading it.
void add_tool(Key& key, const std::filesystem::path& file);

}  // namespace polyc::jit
