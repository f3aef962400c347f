#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "driver/jit/description.h"

namespace polyc::python {

/// As dictionaries with the same members, which `polyc._module` reads.
nanobind::list describe(const std::vector<jit::Overload>& overloads);

/// How Poly writes each kind of parameter, by the kind's name: its attribute, and its type.
nb::dict describe_spellings();

}  // namespace polyc::python
