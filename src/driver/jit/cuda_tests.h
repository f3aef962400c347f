#pragma once

#include <string>

#include "driver/jit/translation.h"
#include "poly/entry/table.h"

namespace polyc::jit {

/// As `Program::run_tests`.
bool run_tests_on_cuda(const Translation& program, const poly::device::Tables& tables, int device,
                       const std::string& filter);

}  // namespace polyc::jit
