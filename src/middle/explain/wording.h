// What `polyc explain` and an editor say about divergence.
#pragma once

#include <string>

#include "middle/explain/divergence.h"

namespace polyc::explain {

/// Who runs the line, in a few words: "all", "Loud", "all + Loud", "A, B | C".
std::string describe(const Line& line);

/// "`Loud` runs while `Quiet` waits, inside a loop".
std::string describe(const Parting& parting);

/// One or two sentences on the whole function.
std::string summary(const Listing& listing);

}  // namespace polyc::explain
