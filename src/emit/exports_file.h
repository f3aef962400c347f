#pragma once

#include <string>

#include "emit/host_types.h"
#include "emit/unit.h"

namespace polyc::emit {

/// STEM.poly.cuh. `kernels` has the namespaces of STEM.poly.h, and `types` its types.
std::string print_exports_file(const Unit& kernels, const ir::Module& exports, const Sources& sources,
                               const HostTypes& types);

}  // namespace polyc::emit
