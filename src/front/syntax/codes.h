#pragma once

#include "base/support/code.h"

namespace polyc::syntax::codes {

inline constexpr Code kSelfImport{"E0429"};
inline constexpr Code kMalformedLint{"E0452"};
inline constexpr Code kMissingModule{"E0583"};
inline constexpr Code kStrayDocComment{"E0585"};
inline constexpr Code kOpenInclusiveRange{"E0586"};
inline constexpr Code kUnknownAbi{"E0703"};
inline constexpr Code kUnclosedComment{"E0758"};
inline constexpr Code kAmbiguousModule{"E0761"};
inline constexpr Code kUnclosedString{"E0765"};
inline constexpr Code kUnexpectedToken{"P0100"};
inline constexpr Code kEncoding{"P0101"};
inline constexpr Code kUnknownCharacter{"P0102"};
inline constexpr Code kDelimiter{"P0103"};
inline constexpr Code kLiteral{"P0104"};
inline constexpr Code kMalformed{"P0105"};
inline constexpr Code kUnsupported{"P0106"};
inline constexpr Code kUnknownMacro{"P0107"};
inline constexpr Code kFormat{"P0108"};
inline constexpr Code kMisplacedAttribute{"P0109"};
inline constexpr Code kLimit{"P0110"};
inline constexpr Code kModuleFile{"P0111"};
inline constexpr Code kDirectionInComment{"P0112", "text_direction_codepoint_in_comment"};
inline constexpr Code kDirectionInLiteral{"P0113", "text_direction_codepoint_in_literal"};

}  // namespace polyc::syntax::codes
