#pragma once

#include <algorithm>
#include <array>

#include "base/model/type.h"

namespace polyc {

/// `bool` and the numbers.
inline constexpr auto kScalars = [] {
  std::array<TypeKindInfo, std::ranges::count_if(kTypeKinds, &TypeKindInfo::is_scalar)> scalars;
  std::ranges::copy_if(kTypeKinds, scalars.begin(), &TypeKindInfo::is_scalar);
  return scalars;
}();

}  // namespace polyc
