#pragma once

#include <optional>

#include "base/ir/ir.h"
#include "base/model/value.h"

namespace polyc::instantiate {

struct Context;

/// Runs the concrete body of a constant. Gives nothing after an error, which it reports.
/// Each run has its own state, because a function that it calls may need other constants before it has a body.
std::optional<Value> interpret(Context& context, const ir::Function& constant, Span used_at);

}  // namespace polyc::instantiate
