// NumPy's arrays, and the .npy files that hold them.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace polyc::npy {

using Shape = std::vector<std::uint64_t>;

struct Field;

struct Dtype {
  /// NumPy's letter: `b`, `i`, `u` or `f`, `V` for opaque bytes and for structures, or one that Poly has no use for.
  char kind = 'V';
  std::uint64_t size = 0;
  bool is_structured = false;
  std::vector<Field> fields;  ///< In a file, they are in the order of their offsets, and apart.
  std::string name;           ///< For messages, where the rest doesn't say it, as for `bfloat16`.
};

struct Field {
  std::string name;
  std::uint64_t offset = 0;
  Dtype dtype;
  Shape shape;  ///< Empty unless the field is an array.
};

/// In C's order, and little-endian.
struct Array {
  Dtype dtype;
  Shape shape;
  std::string bytes;
};

/// Its message says what the file does, to follow the file's name: "is cut short: …".
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes any bytes, and allocates in proportion to how many they are, whatever they claim.
Array read(std::string file);
std::string write(const Array& array);

/// Saturates.
std::uint64_t count_of(std::span<const std::uint64_t> shape);
/// As Python prints it: `(3,)`.
std::string to_string(std::span<const std::uint64_t> shape);
/// Such as `float32` or `[('x', float32, (3,)), ('id', uint8)]`.
std::string to_string(const Dtype& dtype);

}  // namespace polyc::npy
