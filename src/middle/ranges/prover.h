// Decides inequalities by eliminating one term at a time, as Fourier and Motzkin do, with a fixed budget for each.
#pragma once

#include <optional>
#include <vector>

#include "middle/ranges/constraints.h"

namespace polyc::middle::ranges {

/// False means only that no proof was found.
bool proves(Constraints& known, const Fact& goal);
bool proves(Constraints& known, const Facts& goals);

/// Forms over named symbols alone, such that `goal >= 0` if they all are. The search is no proof: it only proposes.
std::optional<std::vector<Form>> find_conditions(Constraints& known, const Form& goal);

}  // namespace polyc::middle::ranges
