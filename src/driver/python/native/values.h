#pragma once

#include <nanobind/nanobind.h>

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "driver/jit/description.h"

namespace polyc::python {

/// Writes a `bool`, `int` or `float` that plainly suits `type`. All else, and every error, is left to `polyc._types`.
inline bool pack_quickly(const jit::DataType& type, nanobind::handle value, void* target) {
  using enum jit::DataType::Kind;
  const auto put = [&](auto number) {
    std::memcpy(target, &number, type.size);  // The host is little-endian, as CUDA's are.
    return true;
  };
  if (type.kind == Bool) return PyBool_Check(value.ptr()) && put(value.is(Py_True));
  if (type.kind == Float && PyFloat_CheckExact(value.ptr())) {
    const double number = PyFloat_AS_DOUBLE(value.ptr());
    if (type.size == sizeof(double)) return put(number);
    return type.size == sizeof(float) && std::abs(number) <= FLT_MAX && put(static_cast<float>(number));
  }
  if ((type.kind != Signed && type.kind != Unsigned) || !PyLong_CheckExact(value.ptr())) return false;
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  const std::int64_t sign = number >> (8 * type.size - 1);
  return overflow == 0 && (sign == 0 || sign == (type.kind == Signed ? -1 : 1)) && put(number);
}

}  // namespace polyc::python
