#pragma once

#include "base/support/code.h"

namespace polyc::borrow::codes {

inline constexpr Code kMemberMismatch{"E0053"};
inline constexpr Code kLifetimesUnlikeTrait{"E0195"};
inline constexpr Code kFieldNotCopy{"E0204"};
inline constexpr Code kStricterBound{"E0276"};
inline constexpr Code kAmbiguousBounds{"E0283"};
inline constexpr Code kReceiverLifetimes{"E0308"};
inline constexpr Code kTypeTooShort{"E0309"};
inline constexpr Code kTypeNotStatic{"E0310"};
inline constexpr Code kTypeShorterThanElided{"E0311"};
inline constexpr Code kClosureOutlives{"E0373"};
inline constexpr Code kUninitialized{"E0381"};
inline constexpr Code kUseAfterMove{"E0382"};
inline constexpr Code kAssignedTwice{"E0384"};
inline constexpr Code kAssociatedTypeTooShort{"E0477"};
inline constexpr Code kLifetimeBoundUnmet{"E0478"};
inline constexpr Code kReferenceOutlivesData{"E0491"};
inline constexpr Code kTwoMutableBorrows{"E0499"};
inline constexpr Code kClosureNeedsUniqueAccess{"E0500"};
inline constexpr Code kClosureHasUniqueAccess{"E0501"};
inline constexpr Code kMutableAndSharedBorrow{"E0502"};
inline constexpr Code kUseWhileBorrowed{"E0503"};
inline constexpr Code kMoveWhileBorrowed{"E0505"};
inline constexpr Code kAssignWhileBorrowed{"E0506"};
inline constexpr Code kMoveOutOfBorrow{"E0507"};
inline constexpr Code kMoveOutOfIndex{"E0508"};
inline constexpr Code kReturnsLocal{"E0515"};
inline constexpr Code kBorrowEscapes{"E0521"};
inline constexpr Code kTwoUniqueClosures{"E0524"};
inline constexpr Code kAssignToImmutable{"E0594"};
inline constexpr Code kBorrowImmutable{"E0596"};
inline constexpr Code kDoesNotLiveLongEnough{"E0597"};
inline constexpr Code kExplicitLifetimeRequired{"E0621"};
inline constexpr Code kTemporaryDropped{"E0716"};
inline constexpr Code kLifetimeTooShort{"P0501"};
inline constexpr Code kNotGeneralEnough{"P0502"};

}  // namespace polyc::borrow::codes
