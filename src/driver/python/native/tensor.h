#pragma once

#include "driver/python/native/array.h"

namespace polyc::python {

/// Reads a tensor of PyTorch. Throws a `Refusal` if its memory is not all there, or is not all that it stands for.
void read_torch(Array& array, bool is_written);

}  // namespace polyc::python
