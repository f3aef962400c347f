#pragma once

#include "front/lower/context.h"

namespace polyc::lower {

/// `pattern` is `name @ subpattern`. Reports a variable of the subpattern that can't exist together with `name`,
/// whether or not either is used.
void check_nested_bindings(Context& context, const ast::Pattern& pattern);

}  // namespace polyc::lower
