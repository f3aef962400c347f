// The calls of `extern "rust"` functions.
#pragma once

#include <span>
#include <string>

#include "back/emit/foreign/functions.h"
#include "back/emit/rust_program.h"
#include "back/emit/unit.h"

namespace polyc::emit {

void declare_rust_entries(Writer& out, std::size_t count);
void print_rust_calls(Writer& out, std::span<const ForeignFunction> functions, DeviceCode& code, Target target);

/// It has no functions if the unit calls none. `kernels` is the part of the CUDA code that runs on the GPU.
RustProgram describe_rust(const CompilationUnit& unit, const std::string& kernels);

}  // namespace polyc::emit
