#pragma once

#include <vector>

#include "driver/compile/compile.h"

namespace polyc {

/// What the user is shown of all that the stages raised.
std::vector<Diagnostic> reported(const Diagnostics& diagnostics, const Sources& sources, const CompileOptions& options);

}  // namespace polyc
