// A private type stays in its module, even where no path names it.
#pragma once

#include "base/model/defs.h"
#include "base/support/diagnostics.h"

namespace polyc::declare {

/// A struct or enum of the program, in `type`, that isn't visible in all of `reach`. A null `reach` is everywhere.
const Def* find_private_type(Type type, const Scope* reach);

/// Reports a part of `type` that `from` can't see. False if there is one.
bool check_type_privacy(Type type, const Scope& from, Span at, Diagnostics& diagnostics);

}  // namespace polyc::declare
