#pragma once

#include <span>

#include "base/support/embedded.h"

namespace polyc::cli {

/// The programs in `tests/diagnostics`. Each is named after a code, and has that diagnostic under comments that explain
/// it. The tests hold the compiler to each.
std::span<const EmbeddedFile> explanations();

}  // namespace polyc::cli
