#pragma once

#include <optional>

#include "driver/tuner/workload.h"

namespace polyc::jit {

/// Runs a kernel that was compiled with `counts_lanes`, on a GPU. Gives the share of a warp's lanes that ran its
/// average instruction, or nothing if it has no instruction to count.
std::optional<double> measure_busy_lanes(const poly::Kernel& counting, poly::Device device, poly::device::Layout layout,
                                         Workload& workload);

}  // namespace polyc::jit
