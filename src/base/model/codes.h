#pragma once

#include "base/support/code.h"

namespace polyc::model::codes {

inline constexpr Code kTypeTooLarge{"P0603"};

}  // namespace polyc::model::codes
