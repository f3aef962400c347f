// Makes a function of each phase, and the one that the scheduler calls.
#pragma once

#include <memory>
#include <vector>

#include "middle/cut/frames.h"

namespace polyc::middle::cut {

/// The phases, and last the step, as `ir::Cut` describes it.
std::vector<std::unique_ptr<ir::Function>> make_functions(PhaseGraph graph, const Sweep& sweep, const Frames& frames,
                                                          const Crowd& crowd, Types& types);

}  // namespace polyc::middle::cut
