#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "driver/bind/array.h"
#include "poly/host/error.h"

namespace polyc::python {

namespace nb = nanobind;

/// A call with the wrong number, names or types of arguments.
class ArgumentError : public poly::Error {
 public:
  using poly::Error::Error;
};

using bind::Refusal;

/// If `read` raises, asks the `why_not_plain` of a framework's `helpers` for a clearer reason.
template <class Read>
void read_or_explain(nb::handle helpers, nb::handle array, const Read& read) {
  try {
    read();
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    const nb::object reason = helpers.attr("why_not_plain")(array);
    if (reason.is_none()) throw;
    throw Refusal{nb::str(reason).c_str()};
  }
}

inline std::string type_name_of(nb::handle object) { return nb::inst_name(object).c_str(); }

/// Has the runtime's and the JIT's exceptions reach Python as those of `polyc._errors`.
void translate_errors();

}  // namespace polyc::python
