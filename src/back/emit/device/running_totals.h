// GCC 12 vectorises an outer loop wrongly if an inner one adds to an integer that the outer both keeps and reads: each
// element of the vector gets a total of its own.
#pragma once

#include "back/emit/device/declarations.h"
#include "base/ir/effects.h"
#include "base/ir/ir.h"

namespace polyc::emit {

/// Whether `loop` may be such an outer loop, once its calls are inlined.
bool has_running_total(const ir::Stmt& loop, const Declarations& declarations, const ir::CallEffects& calls);

}  // namespace polyc::emit
