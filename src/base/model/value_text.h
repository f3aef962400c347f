#pragma once

#include <cstdint>
#include <string>

#include "base/model/type.h"

namespace polyc {

/// A scalar's bits as a literal with no suffix: `true`, `-3`, `1.0`.
std::string scalar_to_string(std::uint64_t bits, Type type);

}  // namespace polyc
