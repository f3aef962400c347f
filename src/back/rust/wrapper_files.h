#pragma once

#include <span>

#include "base/support/embedded.h"

namespace polyc::rust {

/// runtime/wrapper_crate/panic.rs.
std::span<const EmbeddedFile> wrapper_files();

}  // namespace polyc::rust
