#pragma once

#include "front/lower/context.h"

namespace polyc::lower {

/// Reports each lowered closure of the body whose type holds itself, or others too deeply, and forgets its captures, so
/// that no walk over types is endless. Inference can't see such a cycle, since captures are found after it.
void refuse_cyclic_closures(Context& context);

}  // namespace polyc::lower
