#pragma once

#include "base/support/code.h"

namespace polyc::expand::codes {

inline constexpr Code kNotExpandable{"P0720"};

}  // namespace polyc::expand::codes
