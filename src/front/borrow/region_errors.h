// The words for errors about regions that declarations and bodies share.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/support/diagnostics.h"
#include "front/borrow/assumptions.h"

namespace polyc::borrow {

/// Nothing if it is elided. `lifetimes` are the names of the universal regions after `'static`.
std::optional<std::string> region_name(std::span<const std::string> lifetimes, RegionId region);

void report_leak(Diagnostics& diagnostics, const Leak& leak);
void report_short_type(Diagnostics& diagnostics, const TypeRequirement& unproven,
                       std::span<const std::string> lifetimes);

}  // namespace polyc::borrow
