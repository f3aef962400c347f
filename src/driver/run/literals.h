// Values on the command line, written as in Poly.
#pragma once

#include <string_view>

#include "driver/jit/description.h"
#include "driver/run/dtypes.h"

namespace polyc::run {

/// One value of `type`, whose shape is empty, or lists of them: `[[1, 2], [3, 4]]`, `[0; 256]`.
/// Throws `poly::Error` for one that `type` can't hold.
Elements parse_literal(std::string_view text, const jit::DataType& type);

}  // namespace polyc::run
