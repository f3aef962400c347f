#pragma once

#include "front/lower/context.h"

namespace polyc::lower {

/// Writes the body of the context's owner, a method of a derived `impl`.
void lower_derived(Context& context, ir::Function& function);

}  // namespace polyc::lower
