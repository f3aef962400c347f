// Shrinks a pool's frames by putting off work until a cell has waited for its arm.
//
//   normal = f(point); dice = g(cell); match kind { A => a(normal, dice), B => b(normal, dice) }
//
// needs only `point` in the frame if `normal` and `dice` are made after the wait. The arms then share a *prelude*,
// which makes them, and goes on to the arm that the warp has come for.
#pragma once

#include <set>

#include "middle/cut/phase_graph.h"

namespace polyc::middle::cut {

/// `fleeting` is as `Pieces` takes it, and `first` as in `Crowd`.
void add_preludes(PhaseGraph& graph, const std::set<ir::LocalId>& fleeting, const ir::Expr& first);

}  // namespace polyc::middle::cut
