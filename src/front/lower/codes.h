#pragma once

#include "base/support/code.h"

namespace polyc::lower::codes {

inline constexpr Code kClosureLacksTrait{"E0277"};
inline constexpr Code kBorrowOfMoved{"E0382"};
inline constexpr Code kConstantCycle{"E0391"};
inline constexpr Code kConstantMayChange{"E0492"};
inline constexpr Code kTwoMutableBorrows{"E0499"};
inline constexpr Code kMixedBorrows{"E0502"};
inline constexpr Code kMoveOfBorrowed{"E0505"};
inline constexpr Code kCannotMoveOut{"E0507"};
inline constexpr Code kMatchedPlaceChanged{"E0510"};
inline constexpr Code kClosureModeTooStrict{"E0525"};
inline constexpr Code kCannotAssign{"E0594"};
inline constexpr Code kCannotBorrowMutably{"E0596"};
inline constexpr Code kCyclicClosure{"E0644"};
inline constexpr Code kConstantBorrowsMutably{"E0764"};
inline constexpr Code kCannotUnroll{"P0401"};
inline constexpr Code kConstantBorrowsVariable{"P0402"};

}  // namespace polyc::lower::codes
