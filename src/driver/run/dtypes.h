// Poly's types as NumPy's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/model/type.h"
#include "driver/jit/description.h"
#include "driver/npy/array.h"

namespace polyc::run {

/// A kernel's elements, laid out as it takes them. Where one is an array, that array's axes are not in `shape`.
struct Elements {
  npy::Shape shape;
  std::string bytes;
};

/// Throws `poly::Error` if the machine has no room for them.
Elements zeros(const jit::DataType& type, npy::Shape shape);

/// Why `array` doesn't hold values of `type`, if it doesn't, to follow the file's name. Only layouts may differ: a
/// structure's fields are found by their names.
std::optional<std::string> mismatch(const npy::Array& array, const jit::DataType& type);
/// For an array with no mismatch.
Elements from_array(npy::Array array, const jit::DataType& type);
npy::Array to_array(Elements elements, const jit::DataType& type);

/// The compiler's type for a scalar, with which it reads and prints numbers.
Type scalar_type(const jit::DataType& scalar);

}  // namespace polyc::run
