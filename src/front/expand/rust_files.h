#pragma once

#include <span>

#include "base/support/embedded.h"

namespace polyc::expand {

/// The Rust in `runtime/rust`, which defines what Poly builds in.
std::span<const EmbeddedFile> rust_files();

}  // namespace polyc::expand
