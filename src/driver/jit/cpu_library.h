#pragma once

#include <string_view>

#include "poly/entry/table.h"

namespace polyc::jit {

/// Loads what `compile_for_cpu` gave, for good, and returns its function.
void* load_on_cpu(std::string_view library);

/// A `poly::Kernel::run_on_cpu`, where `call.code` is such a function.
void run_loaded_on_cpu(const poly::device::Launch& launch, poly::Call call);

}  // namespace polyc::jit
