#pragma once

#include <string>

#include "back/emit/unit.h"

namespace polyc::emit {

/// STEM.poly.cpp: the CPU code, the table of each kernel and, for tests, a `main`.
std::string print_cpu_file(const CompilationUnit& unit);

/// The start of that: the device code and its entries.
void print_cpu_kernels(Writer& out, const CompilationUnit& unit);

bool prints(const ir::Module& module);

}  // namespace polyc::emit
