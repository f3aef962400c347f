#pragma once

#include <optional>

#include "driver/cli/commands.h"

namespace polyc::cli {

/// Gives nothing if it has answered by itself, as for `--help`. Throws `Failure` for a wrong command line.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace polyc::cli
