#include "base/ir/module.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "base/model/foreign.h"

namespace polyc::ir {
namespace {

template <class Kernels>
auto with_twins(Kernels& kernels) {
  std::vector<decltype(kernels.data())> all;
  all.reserve(2 * kernels.size());
  for (auto& kernel : kernels) all.push_back(&kernel);
  for (auto& kernel : kernels) {
    if (kernel.twin != nullptr) all.push_back(kernel.twin.get());
  }
  return all;
}

template <class Params>
auto join_functions_of(Params& params) {
  std::vector<decltype(&params.front().joining->op)> all;
  for (auto& param : params) {
    if (!param.joining) continue;
    auto& joining = *param.joining;
    for (auto* function : {&joining.start, &joining.op, &joining.count, &joining.item, &joining.check_room}) {
      if (*function != nullptr) all.push_back(function);
    }
  }
  return all;
}

std::vector<const KernelParam*> arguments_for(std::span<const KernelParam> params) {
  std::vector<const KernelParam*> all;
  for (const KernelParam& param : params) {
    if (properties_of(param.kind).takes_argument()) all.push_back(&param);
    for (const KernelParam* field : arguments_for(param.fields)) all.push_back(field);
  }
  return all;
}

}  // namespace

std::vector<const KernelParam*> Kernel::arguments() const { return arguments_for(params); }

std::size_t Kernel::argument_number(std::size_t param) const {
  return arguments_for(std::span(params).first(param)).size();
}

bool Kernel::takes_atomics() const {
  return std::ranges::any_of(arguments(),
                             [](const KernelParam* each) { return properties_of(each->kind).is_atomic(); });
}

bool Kernel::has_joins() const { return !join_functions().empty(); }

std::vector<const Function**> Kernel::join_functions() { return join_functions_of(params); }

std::vector<const Function* const*> Kernel::join_functions() const { return join_functions_of(params); }

std::string Kernel::overload_name() const {
  std::vector<std::string> args;
  args.reserve(type_args.size());
  for (const Type arg : type_args) args.push_back(to_string(arg));
  const std::string name = fmt::to_string(fmt::join(path, "::"));
  return args.empty() ? name : fmt::format("{}<{}>", name, fmt::join(args, ", "));
}

std::vector<Kernel*> Module::kernels_and_twins() { return with_twins(kernels); }

std::vector<const Kernel*> Module::kernels_and_twins() const { return with_twins(kernels); }

std::vector<const Function*> Module::roots() const {
  std::vector<const Function*> all;
  for (const Kernel& kernel : kernels) {
    if (kernel.key != nullptr) all.push_back(kernel.key);
    all.push_back(kernel.function);
    for (const Function* const* function : kernel.join_functions()) all.push_back(*function);
    if (kernel.cut) all.push_back(kernel.cut->step);
    if (kernel.combined.on_cpu != nullptr) all.push_back(kernel.combined.on_cpu);
    if (kernel.together != nullptr) all.push_back(kernel.together);
    if (kernel.interior) all.push_back(kernel.interior->function);
    if (kernel.twin != nullptr) all.push_back(kernel.twin->function);
    if (kernel.twin != nullptr && kernel.twin->interior) all.push_back(kernel.twin->interior->function);
    for (const ParallelLoop& loop : kernel.parallel_loops) {
      all.insert(all.end(), {loop.alone, loop.item});
      if (loop.join != nullptr) all.push_back(loop.join);
    }
  }
  for (const Test& test : tests) all.push_back(test.function);
  for (const Export& exported : exports) all.push_back(exported.function);
  for (const auto& function : functions) {
    if (as_foreign(function->source.def) != nullptr) all.push_back(function.get());
  }
  return all;
}

}  // namespace polyc::ir
