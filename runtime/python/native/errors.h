#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "poly/host/error.h"

namespace polyc::python {

namespace nb = nanobind;

/// A call with the wrong number, names or types of arguments.
class ArgumentError : public poly::Error {
 public:
  using poly::Error::Error;
};

/// What is wrong with one argument, in words that follow its parameter's name: "is read-only".
struct Refusal {
  std::string reason;
  bool is_of_type = false;
};

inline std::string type_name_of(nb::handle object) { return nb::inst_name(object).c_str(); }

/// Has the runtime's and the JIT's exceptions reach Python as those of `polyc._errors`.
void translate_errors();

}  // namespace polyc::python
