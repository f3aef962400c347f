#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

#include "poly/host/error.h"

namespace polyc::python {

namespace nb = nanobind;

/// Paths and quoted source needn't be UTF-8.
inline nb::str to_text(std::string_view bytes) {
  PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

inline std::string to_string(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

inline std::string to_path(const nb::bytes& bytes) {
  std::string path = to_string(bytes);
  if (path.find('\0') != std::string::npos) throw poly::Error("a path can't have a null byte");
  return path;
}

/// For an attribute's name that is looked up at each launch. It lasts as long as the process.
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

}  // namespace polyc::python
