// A kernel's elements, from and to the arrays of files.
#pragma once

#include <string>

#include "base/model/type.h"
#include "driver/bind/dtypes.h"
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
/// Copies of `item`, along `axes` that come before its own.
Elements repeated(const Elements& item, const jit::DataType& type, npy::Shape axes);

/// Takes the bytes out of `array`, which `reading` is of, and lays them out as Poly does.
Elements from_array(npy::Array& array, const bind::Reading& reading, const jit::DataType& type);
npy::Array to_array(Elements elements, const jit::DataType& type);

/// The compiler's type for a scalar, with which it reads and prints numbers.
Type scalar_type(const jit::DataType& scalar);

}  // namespace polyc::run
