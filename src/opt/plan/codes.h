#pragma once

#include "support/code.h"

namespace polyc::opt::codes {

inline constexpr Code kNotRegrouped{"W0801", "not_regrouped"};

}  // namespace polyc::opt::codes
