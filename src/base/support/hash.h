#pragma once

#include <cstddef>
#include <cstdint>

namespace polyc {

/// The hash of a sequence, from that of its start and that of its next element.
inline std::size_t combine_hashes(std::size_t start, std::size_t next) {
  constexpr std::uint64_t kOddMultiplier = 0x9E37'79B9'7F4A'7C15;
  constexpr unsigned kHalfWidth = 32;
  const std::uint64_t mixed = ((start * kOddMultiplier) ^ next) * kOddMultiplier;
  return mixed ^ (mixed >> kHalfWidth);
}

}  // namespace polyc
