#include "back/emit/foreign/functions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_set>

#include "back/emit/foreign/cuda_calls.h"
#include "back/emit/foreign/rust_calls.h"
#include "back/emit/namer.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"

namespace polyc::emit {

std::vector<ForeignFunction> foreign_functions(const ir::Module& module, Language language) {
  std::vector<ForeignFunction> found;
  for (const auto& function : module.functions) {
    const ForeignDef* def = as_foreign(function->source.def);
    if (def != nullptr && def->link.language == language) found.push_back({function.get(), def});
  }
  return found;
}

std::string device_only_callee(const ir::Kernel& kernel) {
  std::unordered_set<const ir::Function*> visited;
  std::vector<const ir::Function* const*> roots = kernel.join_functions();
  roots.insert(roots.begin(), &kernel.function);
  for (const ir::Function* const* root : roots) {
    for (const ir::Function* function : ir::callees_first(**root, visited)) {
      const ForeignDef* def = as_foreign(function->source.def);
      if (def != nullptr && def->is_device_only) return def->symbol;
    }
  }
  return "";
}

void print_foreign_functions(Writer& out, const ir::Module& module, DeviceCode& code, Target target,
                             const CodeScope& scope) {
  const std::vector<ForeignFunction> cuda = foreign_functions(module, Language::Cuda);
  const std::vector<ForeignFunction> rust = foreign_functions(module, Language::Rust);
  if (cuda.empty() && rust.empty()) return;
  out.blank();
  if (!rust.empty()) declare_rust_entries(out, rust.size());
  if (!cuda.empty()) print_cuda_includes(out, cuda, target);
  out.blank();
  out.line(scope.open);
  print_rust_calls(out, rust, code, target);
  print_cuda_calls(out, cuda, code, target);
  out.leave_source();
  out.blank();
  out.line(scope.close);
}

std::vector<std::string> open_definition(Writer& out, const ir::Function& function, DeviceCode& code, Target target) {
  const Callee& callee = code.callee(function);
  Namer names(Namer::Kind::Device, &code.names());
  std::vector<std::string> claimed;
  std::vector<std::string> params;
  if (callee.takes_context) params.emplace_back("[[maybe_unused]] Context cx");
  for (ir::LocalId id = 1; id <= function.param_count; ++id) {
    // The suffix keeps it from being one of the header's macros.
    claimed.push_back(names.claim(function.locals[id].name + " argument"));
    params.push_back(fmt::format("[[maybe_unused]] {} {}", code.type_name(function.locals[id].type), claimed.back()));
  }
  const Type result = function.result_type();
  out.open(fmt::format("{}inline {} {}({})", target == Target::Cuda ? "__device__ " : "",
                       ir::is_unit_like(result) ? "void" : code.type_name(result), callee.name,
                       fmt::join(params, ", ")));
  return claimed;
}

}  // namespace polyc::emit
