#pragma once

#include <string>

#include "back/emit/host_types.h"
#include "back/emit/unit.h"

namespace polyc::emit {

/// STEM.poly.h: the host's types, and a typed stub for each kernel.
std::string print_header(const CompilationUnit& unit, const HostTypes& types);

}  // namespace polyc::emit
