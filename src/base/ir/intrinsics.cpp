#include "base/ir/intrinsics.h"

#include <algorithm>

namespace polyc::ir {

std::optional<Intrinsic> intrinsic_named(std::string_view name) {
  const auto* found = std::ranges::find(kIntrinsics, name, &IntrinsicInfo::name);
  if (found == kIntrinsics.end()) return std::nullopt;
  return found->intrinsic;
}

}  // namespace polyc::ir
