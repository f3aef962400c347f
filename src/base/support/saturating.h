// Arithmetic on sizes and counts that a program may make as large as it likes.
#pragma once

#include <cstdint>

namespace polyc {

/// Past every limit, and far from overflow.
inline constexpr std::uint64_t kSaturated = std::uint64_t{1} << 60;

inline std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b) {
  return a >= kSaturated || b >= kSaturated - a ? kSaturated : a + b;
}

inline std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  return a != 0 && b >= kSaturated / a ? kSaturated : a * b;
}

}  // namespace polyc
