#pragma once

#include <memory>

#include "base/ir/module.h"

namespace polyc::instantiate {

/// What an entry makes is a constant, to which only the parameter itself refers. So a cell gets a copy of its own of
/// each `&mut Grid`, which it may replace, and of each grid that a field refers to. Null if the kernel has neither.
std::unique_ptr<ir::Function> with_own_grids(const ir::Kernel& kernel);

}  // namespace polyc::instantiate
