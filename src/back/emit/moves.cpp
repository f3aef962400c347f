#include "back/emit/moves.h"

#include <fmt/format.h>

#include <algorithm>

#include "back/emit/unit.h"
#include "base/model/record.h"

namespace polyc::emit {
namespace {

bool has_parts(const ir::KernelParam& param) {
  return properties_of(param.kind).is_per_cell() && param.element->is(TypeKind::Array) && size_of(param.element) != 0;
}

}  // namespace

bool may_copy_parts(const ir::Kernel& kernel) { return std::ranges::any_of(kernel.params, has_parts); }

void MovePrinter::print_copying(const ir::Kernel& kernel, std::string_view early_return) {
  if (!may_copy_parts(kernel)) return;
  out_.open(fmt::format("if ({} == Layout::General && is_copying({}))", layout_, launch_));
  for (const PerCellParam& param : params_) {
    if (has_parts(kernel.params[param.index]))
      out_.line(fmt::format("copy_parts({}, {}, {});", launch_, param.name, param.strides));
  }
  out_.line(early_return);
  out_.close();
}

void MovePrinter::print_walk(const ir::Kernel& kernel, const std::string& run) {
  const ir::Entry& entry = kernel.entry.value();
  std::vector<std::string> passed = {launch_, run};
  for (const PerCellParam& param : params_) {
    const char* how = entry.params[param.index].is_held ? "in_registers" : "in_place";
    passed.push_back(fmt::format("{}({}, {})", how, param.name, param.strides));
  }
  const std::string call = fmt::format("run_walk</*block=*/{}, /*cells=*/{}>(", kernel.plan.block, entry.walking.cells);
  out_.line(wrap_list(out_, call, passed, ");"));
}

void MovePrinter::print_in_lines(const ir::Kernel* kernel, const std::vector<PerCellParam>& lined,
                                 const std::string& cell, const std::function<void()>& print_call) {
  if (lined.empty()) return print_call();
  std::vector<std::string> pointers;
  std::vector<std::string> passed;
  for (const PerCellParam& param : lined) {
    const ir::EntryParam& reach = kernel->entry.value().params[param.index];
    pointers.push_back(fmt::format("{} {}", param.pointer_type, param.name));
    passed.push_back(fmt::format("in_lines<{}, /*block=*/{}, /*loads=*/{}, /*stores=*/{}>({}, {})", param.index,
                                 kernel->plan.block, reach.loads_lines, reach.stores_lines, param.name, param.strides));
  }
  out_.open(wrap_list(out_, fmt::format("run_in_lines<{}>({}, {}, [&](", layout_, launch_, cell), pointers, ")"));
  print_call();
  out_.dedent();
  out_.line(wrap_list(out_, "}, ", passed, ");"));
}

}  // namespace polyc::emit
