#pragma once

#include "front/borrow/typing.h"

namespace polyc::borrow {

/// What a closure needs of the regions around it. Reports what it needs of the regions that last only for one call,
/// which no caller could grant.
ClosureSummary summarize_regions(const Subject& subject, const Typing& typing, const Assumptions& assumptions);

}  // namespace polyc::borrow
