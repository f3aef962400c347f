// Which elements the parts of slice patterns stand for, in generic IR.
#pragma once

#include "base/ir/ir.h"

namespace polyc::ir {

/// Each is an `Element`, or the `Subslice` of a pattern, of one array or slice. Whether they have an element in common
/// at some length that both patterns match.
bool may_share_element(const Expr& first, const Expr& second);

/// Whether `outer` has every element of `inner`, at any length.
bool has_all_elements(const Expr& outer, const Expr& inner);

}  // namespace polyc::ir
