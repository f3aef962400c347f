#include "back/emit/cuda_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "back/emit/entries.h"

namespace polyc::emit {
namespace {

void print_launcher(Writer& out, const CompilationUnit& unit, const KernelEntry& entry, bool calls_rust) {
  std::string instances = unit.instances(entry);
  if (const poly::Spreading& spreading = entry.kernel->spreading; spreading.is_spread && !spreading.is_measured) {
    const auto add = [&](const char* layout) { instances += ",\n    " + unit.qualified(entry.name, layout); };
    add("Even");
    if (spreading.has_whole_rows) std::ranges::for_each(std::array{"Narrow", "Wide"}, add);
  }
  out.blank();
  out.open(fmt::format("const char* launch_{}(poly::Grid grid, poly::Call call)", entry.name));
  out.line(calls_rust ? fmt::format("return poly::entry::launch_ptx(grid, call, {});", &entry - unit.gpu_entries.data())
                      : fmt::format("return poly::entry::launch(grid, call, {});", instances));
  out.close();
}

void print_test_runner(Writer& out, const CompilationUnit& unit, bool calls_rust) {
  out.blank();
  out.open("const char* run_test(std::size_t index, poly::device::Listener& listener)");
  if (calls_rust) {
    out.line("const auto& library = poly::entry::PtxLibrary::instance();");
    out.line("return library.failure() ? library.failure() : poly::entry::run_test(library.entry(index), listener);");
    return out.close();
  }
  out.open("void (*const tests[])(poly::device::Launch) =");
  for (const TestEntry& entry : unit.tests) out.line(unit.qualified(entry.name) + ",");
  out.close(";");
  out.line("return poly::entry::run_test(reinterpret_cast<const void*>(tests[index]), listener);");
  out.close();
}

}  // namespace

void print_cuda_kernels(Writer& out, const CompilationUnit& unit) {
  unit.print_notice(out, "The CUDA code");
  out.directive("#include <poly/device/launch.h>\n#include <poly/device/prelude.h>");
  if (unit.module.counts_lanes) out.directive("#include <poly/device/lane_counts.h>");
  include_entry_headers(out, unit.module, Target::Cuda);
  print_device_code(out, unit, Target::Cuda);
}

void print_cuda_launchers(Writer& out, const CompilationUnit& unit, bool calls_rust) {
  out.blank();
  out.directive("#ifndef __CUDACC_RTC__");
  out.directive(unit.tests.empty() ? "#include <poly/entry/cuda.h>" : "#include <poly/entry/cuda_test.h>");
  if (calls_rust) out.directive("#include <poly/entry/cuda_ptx.h>");
  out.blank();
  out.line(fmt::format("namespace {} {{", unit.linked_namespace("cuda")));
  for (const KernelEntry& entry : unit.gpu_entries) print_launcher(out, unit, entry, calls_rust);
  if (!unit.tests.empty()) print_test_runner(out, unit, calls_rust);
  out.blank();
  out.line(fmt::format("}}  // namespace {}", unit.linked_namespace("cuda")));
  out.directive("#endif");
}

}  // namespace polyc::emit
