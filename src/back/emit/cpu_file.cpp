#include "back/emit/cpu_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string_view>
#include <vector>

#include "back/emit/entries.h"
#include "back/emit/foreign/functions.h"
#include "back/emit/grids.h"
#include "back/emit/writer.h"
#include "base/model/record.h"

namespace polyc::emit {
namespace {

bool has_print(const ir::Block& block) {
  return std::ranges::any_of(block, [](const ir::Stmt& stmt) {
    return stmt.kind == ir::StmtKind::Print ||
           std::ranges::any_of(stmt.arms, [](const ir::Arm& arm) { return has_print(arm.body); });
  });
}

std::string param_row(const ir::KernelParam& param) {
  const poly::Param row =
      runtime_param(param.name.c_str(), param.kind, size_of(param.element), align_of(param.element));
  const std::string rest = param.joining     ? fmt::format(", {}", size_of(param.joining->value))
                           : param.axes != 0 ? fmt::format(", 0, /*axes=*/{}", param.axes)
                                             : "";
  return fmt::format("{{{}, poly::ParamKind::{}, {}, {}{}}}", string_literal(row.name),
                     properties_of(row.kind).enumerator, row.size, row.align, rest);
}

std::string spreading_row(const poly::Spreading& spreading) {
  if (!spreading.is_spread) return "/*spreading=*/{}";
  std::vector<std::string> lengths;
  for (const auto& [param, divisor] : spreading.lengths) lengths.push_back(fmt::format("{{{}, {}u}}", param, divisor));
  return fmt::format("/*spreading=*/{{{}, {}, {}, {}, {}, {}, {}, {}u, {{{}}}}}", spreading.is_spread,
                     spreading.least_lanes, spreading.is_measured, spreading.may_cluster, spreading.has_passes,
                     spreading.is_light, spreading.has_whole_rows, spreading.fixed_lanes, fmt::join(lengths, ", "));
}

std::string enumerator_of(Sort sort) {
  std::string name(kSortNames.at(static_cast<std::size_t>(sort)));
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name;
}

std::string initializer_of(const poly::Combining& each) {
  if (each.copied == 0 && !each.has_registers) return "{}";
  return fmt::format("{{{:#x}, {}, {}, {}, {}, {}, {}, {}}}", each.copied, each.room, each.most_copies, each.neighbours,
                     each.repaying_cells, each.has_registers, each.is_light, each.may_widen);
}

class CpuFile {
 public:
  explicit CpuFile(const CompilationUnit& unit)
      : unit_(unit), out_(unit.options.stem + ".poly.cpp"), prints_(prints(unit.module)) {}

  std::string print() {
    print_cpu_kernels(out_, unit_);
    if (unit_.kernels.empty() && !has_main()) return out_.take();

    out_.blank();
    out_.comment("These come last, to keep their macros away from the program's names.");
    if (!unit_.kernels.empty()) out_.directive("#include <poly/entry/cpu.h>");
    if (has_main()) out_.directive("#include <poly/entry/test_main.h>");
    in_namespace(fmt::format("poly::{}", unit_.build), [&] {
      in_namespace("cuda", [&] { declare_cuda_code(); });
      in_namespace("", [&] { print_private_tables(); });
      if (!unit_.kernels.empty()) in_namespace("tables", [&] { print_kernel_tables(); });
    });
    if (has_main()) print_main();
    return out_.take();
  }

 private:
  bool has_main() const { return unit_.options.is_test_program; }

  template <typename Print>
  void in_namespace(std::string_view name, const Print& print_contents) {
    const std::string head = fmt::format("namespace{}{}", name.empty() ? "" : " ", name);
    out_.blank();
    out_.line(head + " {");
    out_.blank();
    print_contents();
    out_.blank();
    out_.line("}  // " + head);
  }

  void declare_cuda_code() {
    for (const KernelEntry& entry : unit_.gpu_entries) {
      out_.line(fmt::format("POLY_IF_LINKED const char* launch_{}(poly::Grid grid, poly::Call call);", entry.name));
    }
    if (!unit_.tests.empty()) out_.line("POLY_IF_LINKED poly::entry::CudaTestRunner run_test;");
  }

  /// Returns its name, or `nullptr` if there are no rows: C++ has no empty arrays.
  std::string print_array(std::string_view type, const std::string& name, const std::vector<std::string>& rows) {
    if (rows.empty()) return "nullptr";
    out_.blank();
    out_.open(fmt::format("constexpr {} {}[] =", type, name));
    for (const std::string& row : rows) out_.line(row + ",");
    out_.close(";");
    return name;
  }

  std::string print_strings(const std::string& name, const std::vector<std::string>& strings) {
    std::vector<std::string> rows;
    rows.reserve(strings.size());
    for (const std::string& text : strings)
      rows.push_back(fmt::format("{{{}, {}}}", string_literal(text), text.size()));
    return print_array("poly::device::Tables::String", name, rows);
  }

  void print_private_tables() {
    const MessageTables& tables = unit_.code.tables();
    const std::vector<std::string> parts = {print_strings("texts", tables.texts), print_strings("files", tables.files),
                                            print_strings("variants", tables.variants)};
    out_.blank();
    out_.line(fmt::format("constexpr poly::device::Tables messages = {{{}}};", fmt::join(parts, ", ")));

    for (const KernelEntry& entry : unit_.kernels) {
      std::vector<std::string> rows;
      for (const ir::KernelParam* param : entry.kernel->arguments()) rows.push_back(param_row(*param));
      params_.push_back(fmt::format("{}, {}", print_array("poly::Param", "params_" + entry.name, rows), rows.size()));
    }
    if (has_main()) print_suite();
  }

  void print_suite() {
    std::vector<std::string> rows;
    rows.reserve(unit_.tests.size());
    for (const auto& [test, name] : unit_.tests) {
      const std::string expected = test->should_panic ? string_literal(test->expected) : "nullptr";
      rows.push_back(fmt::format("{{{}, {}, {}}}", string_literal(test->name), expected, unit_.qualified(name)));
    }
    const std::string tests = print_array("poly::entry::Test", "tests", rows);
    out_.blank();
    out_.line(fmt::format("const poly::entry::TestSuite suite = {{{}, {}, &messages, {}}};", tests, rows.size(),
                          rows.empty() ? "nullptr" : "cuda::run_test"));
  }

  void print_kernel_tables() {
    for (std::size_t i = 0; i < unit_.kernels.size(); ++i) {
      const KernelEntry& entry = unit_.kernels[i];
      const ir::Kernel& kernel = *entry.kernel;
      if (kernel.twin != nullptr) {
        open_table("", {kernel.twin.get(), entry.twin_name}, params_[i], "/*run_on_cpu=*/nullptr");
        out_.close(";");
      }
      open_table("POLY_EXPORT extern ", entry, params_[i],
                 fmt::format("poly::entry::run_on_cpu<{}>", unit_.instances(entry)));
      const auto text_or_null = [](const std::string& text) { return text.empty() ? "nullptr" : string_literal(text); };
      out_.line(fmt::format("/*tuned_for=*/{}, /*device_only=*/{},", text_or_null(kernel.tuned_for),
                            text_or_null(device_only_callee(kernel))));
      if (kernel.twin != nullptr) {
        out_.line(fmt::format("&kernel_{}, /*needs_many_cells=*/{},", entry.twin_name, kernel.needs_many_cells()));
      }
      out_.close(";");
    }
  }

  void open_table(std::string_view linkage, const KernelEntry& entry, const std::string& params,
                  const std::string& run_on_cpu) {
    const ir::Kernel& kernel = *entry.kernel;
    out_.blank();
    out_.open(fmt::format("{}const poly::Kernel kernel_{} =", linkage, entry.name));
    out_.line(fmt::format("{}, {}, /*block=*/{}, /*cells_per_block=*/{}, /*regroups=*/{}, /*is_cut=*/{},",
                          string_literal(fmt::to_string(fmt::join(kernel.path, "::"))), params, kernel.plan.block,
                          kernel.plan.cells_per_block(), kernel.plan.tile != 0, kernel.cut.has_value()));
    out_.line(fmt::format(
        "/*may_join_blocks=*/{}, /*pool_bytes=*/{}, poly::Sort::{}, /*combining=*/{}, /*prints=*/{}, &messages,",
        kernel.plan.may_join_blocks(), kernel.pool_bytes(), enumerator_of(kernel.plan.sort),
        initializer_of(kernel.entry.value().combining), prints_));
    out_.line(spreading_row(kernel.spreading) + ",");
    out_.line(run_on_cpu + ",");
    out_.line(fmt::format("cuda::launch_{}, /*joins_in_block=*/{},", entry.name, kernel.entry.value().joins_in_block));
    const poly::Walking& walking = kernel.entry.value().walking;
    out_.line(fmt::format("/*walking=*/{{{}, {}, {:#x}}},", walking.cells, walking.may_reorder, walking.held));
    out_.line(fmt::format("/*column_axis=*/{},", column_axis_of(kernel)));
  }

  void print_main() {
    out_.blank();
    out_.line(
        fmt::format("int main(int argc, char** argv) {{ return poly::entry::test_main(poly::{}::suite, argc, argv); }}",
                    unit_.build));
  }

  const CompilationUnit& unit_;
  Writer out_;
  bool prints_;
  std::vector<std::string> params_;  ///< For each kernel, its array of parameters and their count.
};

}  // namespace

bool prints(const ir::Module& module) {
  return std::ranges::any_of(module.functions, [](const auto& each) { return has_print(each->body); });
}

void print_cpu_kernels(Writer& out, const CompilationUnit& unit) {
  unit.print_notice(out, "The CPU code");
  out.directive("#include <poly/device/launch.h>\n#include <poly/device/prelude.h>\n#include <poly/device/rows.h>");
  include_entry_headers(out, unit.module, Target::Cpu);
  print_device_code(out, unit, Target::Cpu);
}

std::string print_cpu_file(const CompilationUnit& unit) { return CpuFile(unit).print(); }

}  // namespace polyc::emit
