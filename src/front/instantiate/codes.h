#pragma once

#include "base/support/code.h"

namespace polyc::instantiate::codes {

inline constexpr Code kConstantFaults{"E0080"};
inline constexpr Code kConstantCycle{"E0391"};
inline constexpr Code kRecursion{"P0601"};
inline constexpr Code kInstantiationTooDeep{"P0602"};
inline constexpr Code kTooManyLocals{"P0604"};
inline constexpr Code kUnrolledTooFar{"P0605"};
inline constexpr Code kTooManySteps{"P0606"};
inline constexpr Code kArgumentsTooLarge{"P0607"};
inline constexpr Code kExportNeedsLaunch{"P0608"};
inline constexpr Code kJoinedSize{"P0610"};
inline constexpr Code kCertainOverflow{"P0620", "arithmetic_overflow"};
inline constexpr Code kCertainFault{"P0621", "unconditional_panic"};
inline constexpr Code kLargeLocals{"W0601", "large_locals"};

}  // namespace polyc::instantiate::codes
