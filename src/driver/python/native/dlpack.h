// Arrays that come through DLPack. What is wrong with one is thrown as a `Refusal`.
#pragma once

#include <dlpack/dlpack.h>
#include <nanobind/nanobind.h>

#include "driver/python/native/array.h"

namespace polyc::python {

/// The ordinal of what `__dlpack_device__` gives.
int dlpack_device_of(nb::handle object);

/// Describes an array with no capsule, at a tenth of the cost, and orders no stream.
using ViewFunction = DLPackDLTensorFromPyObjectNoSync;
/// Null if the type predates DLPack 1.3.
ViewFunction view_function_of(nb::handle type);
void read_view(Array& array, ViewFunction view);

/// The capsule isn't marked as used, so it frees the tensor when it goes.
void read_capsule(Array& array, nb::object capsule);

}  // namespace polyc::python
