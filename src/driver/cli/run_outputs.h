// The files that `--out` names.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "driver/cli/commands.h"
#include "driver/jit/program.h"
#include "driver/run/invocation.h"

namespace polyc::cli {

struct RunOutput {
  std::size_t param;
  std::filesystem::path file;
};

/// Throws unless each can be written, and neither it nor the tuning file of `polyc tune` would replace a file that must
/// stay. This comes before the launch, so that no long run is lost to a slip.
std::vector<RunOutput> check_outputs(const Arguments& arguments, const jit::Program& program,
                                     const jit::Overload& overload);

void write_outputs(const std::vector<RunOutput>& outputs, const jit::Overload& overload,
                   const run::Invocation& invocation);

}  // namespace polyc::cli
