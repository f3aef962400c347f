// What one concrete function asks of the machine.
#pragma once

#include <cstdint>
#include <span>

#include "base/ir/module.h"
#include "base/support/diagnostics.h"

namespace polyc::instantiate {

/// The bytes that its locals need. Temporaries that only carry a value from one place to another need none.
std::uint64_t frame_size(const ir::Function& function);

/// Reports the loop at which `#[unroll]` passes the limit on copies.
void check_unrolling(const ir::Function& function, Diagnostics& diagnostics);

/// Reports a kernel whose arguments are more than CUDA can pass, and returns false then.
bool check_kernel_arguments(const ir::Function& kernel, std::span<const ir::KernelParam> params,
                            Diagnostics& diagnostics);

}  // namespace polyc::instantiate
