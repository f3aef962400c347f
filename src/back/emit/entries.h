#pragma once

#include "back/emit/device_code.h"
#include "back/emit/unit.h"
#include "back/emit/writer.h"

namespace polyc::emit {

/// Includes what the shapes of the module's entries need on a GPU.
void include_entry_headers(Writer& out, const ir::Module& module, Target target);

/// Prints the device code, and an entry for each kernel and test: a `__global__` of the shape that `ir::Entry` gives,
/// or a CPU function that loops over a range of cells. An entry's parameters are the slots of `poly::kParamKinds`.
void print_device_code(Writer& out, const CompilationUnit& unit, Target target);

}  // namespace polyc::emit
