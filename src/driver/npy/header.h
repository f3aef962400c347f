#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "driver/npy/array.h"

namespace polyc::npy {

inline constexpr std::string_view kMagic = "\x93NUMPY";

/// A part of an element that has big-endian numbers in it: `count` runs of `size` bytes from `offset`. Each run is one
/// number if it has no `parts`.
struct BigEndian {
  std::uint64_t offset = 0;
  std::uint64_t count = 1;
  std::uint64_t size = 0;
  std::vector<BigEndian> parts;
};

struct Header {
  Dtype dtype;
  std::vector<BigEndian> big_endian;
  Shape shape;
  bool is_fortran_order = false;
  std::size_t size = 0;  ///< From the start of the file.
};

/// Throws `FormatError`.
Header read_header(std::string_view file);

}  // namespace polyc::npy
