#pragma once

#include "back/emit/device_code.h"
#include "back/emit/unit.h"
#include "back/emit/writer.h"

namespace polyc::emit {

/// Prints the device code, and an entry for each kernel and test: a `__global__` that runs one cell in each thread,
/// or a CPU function that loops over a range of cells. An entry's parameters are the slots of `poly::kParamKinds`.
void print_device_code(Writer& out, const Unit& unit, Target target);

}  // namespace polyc::emit
