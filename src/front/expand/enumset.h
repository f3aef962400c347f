#pragma once

#include <string>

#include "base/model/defs.h"
#include "base/support/source.h"

namespace polyc {
class Traits;
}

namespace polyc::expand {

/// The Rust enums that stand for an enumset and its members, with their conversions and comparisons.
/// Each enum starts with `head`: the enumset's comments, attributes and visibility.
std::string enumset_in_rust(const AdtDef& set, std::string_view head, const Sources& sources, Traits& traits);

/// The name that turns a member's value into the set's, even in a constant.
inline constexpr std::string_view kWiden = "widen__";

}  // namespace polyc::expand
