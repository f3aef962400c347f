#include "back/emit/loadable.h"

#include "back/emit/cpu_file.h"
#include "back/emit/cuda_file.h"
#include "back/emit/foreign/rust_calls.h"
#include "back/emit/grids.h"
#include "back/emit/unit.h"

namespace polyc::emit {

Loadable print_loadable(const ir::Module& module, const Sources& sources) {
  const Options options = {.stem = "kernel"};
  DeviceCode code(module, sources);
  const CompilationUnit unit(module, code, options);
  Writer cuda("kernel.poly.cu");
  print_cuda_kernels(cuda, unit);
  Writer cpu("kernel.poly.cpp");
  print_cpu_kernels(cpu, unit);

  Loadable result = {.cuda = cuda.take(), .cpu = cpu.take(), .tables = code.tables(), .prints = prints(module)};
  for (const KernelEntry& entry : unit.gpu_entries) result.entries.push_back(unit.qualified(entry.name));
  for (const TestEntry& entry : unit.tests) result.entries.push_back(unit.qualified(entry.name));
  for (const ir::Kernel* kernel : module.kernels_and_twins()) {
    result.device_only.push_back(device_only_callee(*kernel));
    result.joins_in_block.push_back(kernel->entry.value().joins_in_block);
    result.column_axes.push_back(column_axis_of(*kernel));
    result.combining.push_back(kernel->entry.value().combining);
    result.walking.push_back(kernel->entry.value().walking);
  }
  for (const ForeignFunction& foreign : foreign_functions(module, Language::Cuda)) {
    result.includes_headers = true;
    result.has_unknown_headers |= foreign.def->linked->has_unknown_files;
  }
  result.rust = describe_rust(unit, result.cuda);
  return result;
}

}  // namespace polyc::emit
