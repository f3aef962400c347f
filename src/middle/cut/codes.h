#pragma once

#include "base/support/code.h"

namespace polyc::codes {

inline constexpr Code kNotCut{"W0802", "not_cut"};

}  // namespace polyc::codes
