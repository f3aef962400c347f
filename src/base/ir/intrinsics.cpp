#include "base/ir/intrinsics.h"

#include <algorithm>
#include <array>

namespace polyc::ir {
namespace {

#define POLYC_NAME(name) #name,
constexpr auto kIntrinsicNames = std::to_array<std::string_view>({POLYC_INTRINSICS(POLYC_NAME)});
#undef POLYC_NAME

}  // namespace

std::string_view name_of(Intrinsic intrinsic) { return kIntrinsicNames.at(static_cast<std::size_t>(intrinsic)); }

std::optional<Intrinsic> intrinsic_named(std::string_view name) {
  const auto* found = std::ranges::find(kIntrinsicNames, name);
  if (found == kIntrinsicNames.end()) return std::nullopt;
  return static_cast<Intrinsic>(found - kIntrinsicNames.begin());
}

}  // namespace polyc::ir
