#pragma once

#include "base/support/code.h"

namespace polyc::tuning::codes {

inline constexpr Code kChangedKernel{"W0851", "unused_tuning"};
inline constexpr Code kOtherCard{"W0852", "unused_tuning"};
inline constexpr Code kOtherProgram{"W0853", "unused_tuning"};

}  // namespace polyc::tuning::codes
