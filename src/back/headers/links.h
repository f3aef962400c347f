#pragma once

#include <span>
#include <string>
#include <vector>

#include "back/headers/host_view.h"
#include "base/model/defs.h"
#include "base/support/diagnostics.h"
#include "base/support/source.h"

namespace polyc::headers {

/// Finds what the `#[link]` of each foreign function among `defs` names, and notes it there. Gives the files read.
std::vector<std::string> resolve_links(std::span<const Def* const> defs, const Sources& sources,
                                       const HeaderReader& read, Diagnostics& diagnostics);

}  // namespace polyc::headers
