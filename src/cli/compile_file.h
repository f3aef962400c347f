#pragma once

#include <cstdio>
#include <optional>

#include "cli/commands.h"

namespace polyc::cli {

bool wants_color(ColorMode mode, std::FILE* stream);

/// Compiles `arguments.file`, and prints the diagnostics and any dump. Gives nothing if there were errors.
std::optional<Compilation> compile_file(const Arguments& arguments, const CompileOptions& options);

}  // namespace polyc::cli
