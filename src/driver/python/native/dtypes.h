#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <memory>

#include "driver/npy/array.h"

namespace polyc::python {

struct KeyedDtype : npy::Dtype {
  std::uint64_t key = 0;  ///< As in `bind::Array`.
};
using SharedDtype = std::shared_ptr<const KeyedDtype>;

/// From NumPy's, or from a name where NumPy has none. One that was read lately costs only a look-up.
SharedDtype read_dtype(nanobind::handle dtype);

}  // namespace polyc::python
