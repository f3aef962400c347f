#pragma once

#include "base/ir/ir.h"

namespace polyc::ir {

/// The opposite of a `bool`, in its plainest form.
Expr negated(Expr condition);
/// Whether that form needs no `Not`.
bool has_plain_opposite(const Expr& condition);

}  // namespace polyc::ir
