#pragma once

#include "base/support/code.h"

namespace polyc::well_formed::codes {

inline constexpr Code kMissingMember{"E0046"};
inline constexpr Code kGenericCount{"E0049"};
inline constexpr Code kParameterCount{"E0050"};
inline constexpr Code kMemberMismatch{"E0053"};
inline constexpr Code kRecursiveType{"E0072"};
inline constexpr Code kUnusedAliasParam{"E0091"};
inline constexpr Code kForeignInherentImpl{"E0116"};
inline constexpr Code kOrphanImpl{"E0117"};
inline constexpr Code kOverlappingImpls{"E0119"};
inline constexpr Code kReceiverOnlyInImpl{"E0185"};
inline constexpr Code kReceiverOnlyInTrait{"E0186"};
inline constexpr Code kNeedlessUnsafeImpl{"E0199"};
inline constexpr Code kMissingUnsafeImpl{"E0200"};
inline constexpr Code kFieldNotCopy{"E0204"};
inline constexpr Code kUnconstrainedParam{"E0207"};
inline constexpr Code kUncoveredParam{"E0210"};
inline constexpr Code kProjectionMismatch{"E0271"};
inline constexpr Code kProofOverflow{"E0275"};
inline constexpr Code kStricterBound{"E0276"};
inline constexpr Code kUnsatisfiedBound{"E0277"};
inline constexpr Code kReceiverType{"E0307"};
inline constexpr Code kAutoTraitOnForeignType{"E0321"};
inline constexpr Code kConstInTrait{"E0379"};
inline constexpr Code kUnusedParam{"E0392"};
inline constexpr Code kNotInTrait{"E0407"};
inline constexpr Code kPrivateInInterface{"E0446"};
inline constexpr Code kDuplicateInherentMember{"E0592"};
inline constexpr Code kPatternWithoutBody{"E0642"};
inline constexpr Code kTransparentFields{"E0690"};

inline constexpr Code kRefused{"P0201"};
inline constexpr Code kKernelSignature{"P0209"};
inline constexpr Code kMissingDefinition{"P0211"};
inline constexpr Code kTestSignature{"P0213"};
inline constexpr Code kForeignSignature{"P0214"};
inline constexpr Code kExportSignature{"P0215"};
inline constexpr Code kMutWithoutBody{"P0220", "patterns_in_fns_without_body"};
inline constexpr Code kNotReducible{"P0230"};

}  // namespace polyc::well_formed::codes
