#pragma once

#include <span>

#include "base/support/embedded.h"

namespace polyc::jit {

/// Those that generated code includes, by the names that it has for them.
std::span<const EmbeddedFile> runtime_headers();

}  // namespace polyc::jit
