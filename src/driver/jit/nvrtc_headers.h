#pragma once

#include <span>

#include "base/support/embedded.h"

namespace polyc::jit {

/// NVRTC has no standard library, though it has most of its functions built in. These stand for the headers that a
/// user's header is most likely to include.
std::span<const EmbeddedFile> stand_in_headers();

}  // namespace polyc::jit
