#pragma once

#include <span>
#include <string>
#include <vector>

#include "headers/host_view.h"
#include "model/defs.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace polyc::headers {

/// Finds what the `#[link]` of each foreign function among `defs` names, and notes it there. Gives the files read.
std::vector<std::string> resolve_links(std::span<const Def* const> defs, const Sources& sources, const Reader& read,
                                       Diagnostics& diagnostics);

}  // namespace polyc::headers
