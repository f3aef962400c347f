// What the commands that launch a kernel share.
#pragma once

#include <optional>

#include "driver/cli/commands.h"
#include "driver/jit/program.h"
#include "driver/run/invocation.h"

namespace polyc::cli {

/// Prints the program's warnings and errors, and gives nothing if it has errors.
std::optional<jit::Program> load_program(const Arguments& arguments, CompileOptions options);

/// Reads the values that the command line gives, onto the device that it names.
run::Invocation load_invocation(const Arguments& arguments, const jit::Program& program);

}  // namespace polyc::cli
