#pragma once

#include "front/borrow/typing.h"

namespace polyc::borrow {

/// Reports where a function needs one of its lifetimes or types to outlive a lifetime, and its signature doesn't say
/// so.
void check_universal_regions(const Subject& subject, const Typing& typing, const Assumptions& assumptions);

}  // namespace polyc::borrow
