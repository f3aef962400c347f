// *Sifts* a counted loop that tests each of many candidates, and does more for the few that pass:
//
//   for sphere in scene { if meets(ray, sphere) { … } }
//
// A warp would run the arm for each sphere that any of its lanes meets, and wait for each load before the next. Sifted,
// a lane first notes in a mask which of 32 rounds pass, with no branch. It then runs only those, in their order.
#pragma once

#include <set>
#include <unordered_set>

#include "base/model/type.h"
#include "middle/cut/phase_graph.h"

namespace polyc::middle::cut {

/// Adds each function that has a loop of that form, or calls one that has.
void add_holders_of_sieves(const ir::Function& kernel, std::unordered_set<const ir::Function*>& holders);

/// Sifts the loops of that form where it is only the test on which cells part. `sites` has statements of `flat`, from
/// which `graph` was made, and gets a new verdict on each such test.
void sift_loops(PhaseGraph& graph, const ir::Function& flat, Sites& sites, Types& types);

}  // namespace polyc::middle::cut
