#pragma once

#include <span>
#include <string_view>

#include "base/support/source.h"
#include "base/support/styled_text.h"
#include "middle/explain/divergence.h"

namespace polyc::explain {

/// The source of each `poly fn` and its helpers, with who runs each line in the margin, and then where threads part.
void write_listings(StyledText& out, std::span<const Divergence> functions, const Sources& sources);

/// The first line about an item: its title, and where it is.
void write_heading(StyledText& out, std::string_view title, Span name, const Sources& sources);

}  // namespace polyc::explain
