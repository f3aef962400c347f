#pragma once

#include "base/support/code.h"

namespace polyc::rust::codes {

inline constexpr Code kCrateMismatch{"P0802"};

}  // namespace polyc::rust::codes
