// What libFuzzer calls, and what the targets share. Each target defines `LLVMFuzzerTestOneInput`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

extern "C" {
/// An exception that escapes is a finding, so a target states what must hold with `ensure`.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);
}

namespace polyc::fuzz {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace polyc::fuzz
