#pragma once

#include <cstdio>
#include <optional>
#include <string_view>

#include "driver/cli/commands.h"

namespace polyc::cli {

bool wants_color(ColorMode mode, std::FILE* stream);

/// The line that follows diagnostics with errors among them.
void print_error_count(std::size_t count, std::string_view first_code);

void print_diagnostics(const Compilation& compilation, const Arguments& arguments);

/// Compiles `arguments.file`, and prints the diagnostics and any dump. Gives nothing if there were errors.
std::optional<Compilation> compile_file(const Arguments& arguments, const CompileOptions& options);

/// For a command that only prints. It stops at `goal`, unless the command line asks for a dump.
ExitStatus compile_with_tests(const Arguments& arguments, Goal goal);

}  // namespace polyc::cli
