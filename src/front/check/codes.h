#pragma once

#include "base/support/code.h"

namespace polyc::check::codes {

inline constexpr Code kNonExhaustive{"E0004"};
inline constexpr Code kRefutable{"E0005"};
inline constexpr Code kNotConst{"E0015"};
inline constexpr Code kPatternFieldCount{"E0023"};
inline constexpr Code kPatternFieldRepeated{"E0025"};
inline constexpr Code kPatternFieldUnknown{"E0026"};
inline constexpr Code kPatternFieldMissing{"E0027"};
inline constexpr Code kRangePatternType{"E0029"};
inline constexpr Code kEmptyRangePattern{"E0030"};
inline constexpr Code kAmbiguousMember{"E0034"};
inline constexpr Code kArgumentCount{"E0061"};
inline constexpr Code kFieldRepeated{"E0062"};
inline constexpr Code kFieldMissing{"E0063"};
inline constexpr Code kInvalidAssignTarget{"E0070"};
inline constexpr Code kNeedsUnsafe{"E0133"};
inline constexpr Code kPatternNotConstant{"E0158"};
inline constexpr Code kBindingNamedLikeCase{"E0170", "bindings_with_variant_name"};
inline constexpr Code kJumpOutsideLoop{"E0268"};
inline constexpr Code kProjectionMismatch{"E0271"};
inline constexpr Code kProofOverflow{"E0275"};
inline constexpr Code kUnsatisfiedBound{"E0277"};
inline constexpr Code kCannotInfer{"E0282"};
inline constexpr Code kAmbiguousImpl{"E0283"};
inline constexpr Code kMismatchedTypes{"E0308"};
inline constexpr Code kMissingElse{"E0317"};
inline constexpr Code kNoAssignOperator{"E0368"};
inline constexpr Code kNoBinaryOperator{"E0369"};
inline constexpr Code kCycle{"E0391"};
inline constexpr Code kBindingNotInAll{"E0408"};
inline constexpr Code kBindingRepeated{"E0416"};
inline constexpr Code kUnknownLabel{"E0426"};
inline constexpr Code kUpdateOfNonStruct{"E0436"};
inline constexpr Code kArrayPatternLength{"E0527"};
inline constexpr Code kNotASequence{"E0529"};
inline constexpr Code kBindingShadowsItem{"E0530"};
inline constexpr Code kWrongKindOfPath{"E0532"};
inline constexpr Code kFieldUnknown{"E0560"};
inline constexpr Code kBreakWithValue{"E0571"};
inline constexpr Code kReturnOutsideFunction{"E0572"};
inline constexpr Code kNoMember{"E0599"};
inline constexpr Code kNoUnaryOperator{"E0600"};
inline constexpr Code kInvalidCast{"E0605"};
inline constexpr Code kNotIndexable{"E0608"};
inline constexpr Code kNoField{"E0609"};
inline constexpr Code kNotDereferenceable{"E0614"};
inline constexpr Code kPrivateField{"E0616"};
inline constexpr Code kNotCallable{"E0618"};
inline constexpr Code kPrivateMember{"E0624"};
inline constexpr Code kCallableMismatch{"E0631"};
inline constexpr Code kAmbiguousNumber{"E0689"};
inline constexpr Code kJumpThroughBlock{"E0695"};

inline constexpr Code kLiteralOutOfRange{"P0301", "overflowing_literals"};
inline constexpr Code kStringOutsideMessage{"P0302"};
inline constexpr Code kMisplacedSyntax{"P0303"};
inline constexpr Code kPatternTooComplex{"P0304"};
inline constexpr Code kAtomicOrdering{"P0305", "invalid_atomic_ordering"};
inline constexpr Code kNeverFallback{"P0306", "dependency_on_unit_never_type_fallback"};
inline constexpr Code kOutsidePolyFn{"P0310"};
inline constexpr Code kUnknownVariant{"P0311"};
inline constexpr Code kUncoveredVariant{"P0312"};
inline constexpr Code kPolymatchPattern{"P0313"};
inline constexpr Code kMemberLacksCase{"P0314"};
inline constexpr Code kMissingSelector{"P0320"};
inline constexpr Code kNeedlessSelector{"P0321"};
inline constexpr Code kInvalidSelector{"P0322"};
inline constexpr Code kSuppliedArgument{"P0323"};
inline constexpr Code kTypeVariesByVariant{"P0324"};

inline constexpr Code kUnusedVariable{"W0301", "unused_variables"};
inline constexpr Code kUnreachableArm{"W0302", "unreachable_patterns"};
inline constexpr Code kDefaultedLiteral{"W0303", "variant_literal_default"};
inline constexpr Code kUnusedResult{"W0304", "unused_must_use"};

}  // namespace polyc::check::codes
