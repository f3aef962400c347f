#pragma once

#include <cstddef>

#include "driver/jit/description.h"

namespace polyc::jit {

/// Whether two values of `type` have the same bits, but for padding, the payloads of NaNs, and how `true` is spelt.
bool is_same_value(const DataType& type, const std::byte* left, const std::byte* right);

}  // namespace polyc::jit
