#pragma once

#include <string>

#include "back/emit/host_types.h"
#include "back/emit/unit.h"

namespace polyc::emit {

/// STEM.poly.cuh. `kernels` has the namespaces of STEM.poly.h, and `types` its types.
std::string print_exports_file(const CompilationUnit& kernels, const ir::Module& exports, const Sources& sources,
                               const HostTypes& types);

}  // namespace polyc::emit
