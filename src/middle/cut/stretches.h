// A *stretch* is the rounds that a cut loop runs between two counts of its lanes.
#pragma once

#include <cstdint>

#include "base/ir/ir.h"
#include "base/model/type.h"

namespace polyc::middle::cut {

/// As many as make the count cheap beside them. A loop inside another tends to have few rounds, and gets fewer.
std::uint32_t rounds_in_stretch(const ir::Block& round, bool is_inner);

/// Runs `round` that many times, unrolled. A `Continue` or `Break` to `next_round` ends one of them.
ir::Stmt make_stretch(ir::Function& function, ir::Block round, ir::LabelId next_round, std::uint32_t rounds, Span span,
                      Types& types);

}  // namespace polyc::middle::cut
