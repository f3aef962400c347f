#pragma once

#include "base/support/code.h"

namespace polyc::middle::codes {

inline constexpr Code kNotRegrouped{"W0801", "not_regrouped"};

}  // namespace polyc::middle::codes
