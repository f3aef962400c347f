#pragma once

#include <array>
#include <string_view>

#include "base/model/type.h"

namespace polyc {

struct ScalarInfo {
  std::string_view name;
  unsigned bits = 0;
};

/// In the order of `TypeKind`, from `Bool`.
// clang-format off
inline constexpr auto kScalars = std::to_array<ScalarInfo>({
    {"bool", 8},
    {"i8", 8}, {"i16", 16}, {"i32", 32}, {"i64", 64}, {"isize", 64},
    {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64}, {"usize", 64},
    {"f16", 16}, {"bf16", 16}, {"f32", 32}, {"f64", 64}});
// clang-format on

inline const ScalarInfo& scalar_info(TypeKind kind) {
  return kScalars.at(static_cast<std::size_t>(kind) - static_cast<std::size_t>(TypeKind::Bool));
}

}  // namespace polyc
