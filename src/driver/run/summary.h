#pragma once

#include <string>

#include "driver/jit/description.h"
#include "driver/run/dtypes.h"

namespace polyc::run {

/// An output's type and shape, its first and last values and, for numbers, their range and mean. Ends its last line.
std::string summarize(const jit::Parameter& param, const Elements& elements);

}  // namespace polyc::run
