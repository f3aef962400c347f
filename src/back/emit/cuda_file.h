// STEM.poly.cu, in its two parts.
#pragma once

#include "back/emit/unit.h"
#include "back/emit/writer.h"

namespace polyc::emit {

/// The part that runs on the GPU. It stands alone, so that NVRTC can compile it.
void print_cuda_kernels(Writer& out, const CompilationUnit& unit);
/// The host functions through which STEM.poly.cpp reaches the kernels. It needs `CompilationUnit::build`. Kernels that
/// call Rust will be there as PTX.
void print_cuda_launchers(Writer& out, const CompilationUnit& unit, bool calls_rust);

}  // namespace polyc::emit
