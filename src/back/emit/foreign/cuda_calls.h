// The calls of `extern "cuda"` functions, with the assertions that hold each header to its Poly declarations.
#pragma once

#include <span>

#include "back/emit/foreign/functions.h"

namespace polyc::emit {

void print_cuda_includes(Writer& out, std::span<const ForeignFunction> functions, Target target);
void print_cuda_calls(Writer& out, std::span<const ForeignFunction> functions, DeviceCode& code, Target target);

}  // namespace polyc::emit
