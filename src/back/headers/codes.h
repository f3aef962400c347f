#pragma once

#include "base/support/code.h"

namespace polyc::headers::codes {

inline constexpr Code kMissingLink{"P0801"};

}  // namespace polyc::headers::codes
