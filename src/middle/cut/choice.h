// Which scheduler a kernel is cut for, and how finely.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "middle/cut/sites.h"

namespace polyc::middle::cut {

struct Choice {
  Phases phases = Phases::None;
  std::uint32_t grain = 0;
  std::uint32_t cells = 1;  ///< As in a `Plan`.
  double gain = 1;          ///< The time in order, over the time that it promises.
  bool is_in_loops = false;
  std::string reason = {};
};

/// Those that promise enough to make up for what they cost where cells turn out to be alike. The best is first.
std::vector<Choice> promising_choices(const SiteFinder& finder, const ir::Kernel& kernel);

/// The ways to do as `plan` says, whatever they promise. A pool falls back on refilling.
std::vector<Choice> choices_for(const SiteFinder& finder, const Plan& plan);

}  // namespace polyc::middle::cut
