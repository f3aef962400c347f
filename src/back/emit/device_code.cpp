#include "back/emit/device_code.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_set>
#include <vector>

#include "back/emit/device/function_printer.h"
#include "back/emit/device/symbols.h"
#include "back/emit/device/wrap.h"
#include "base/ir/calls.h"

namespace polyc::emit {
namespace {

void print_variants(const Symbols& symbols, Writer& out) {
  if (symbols.variant_identifiers().empty()) return;
  out.blank();
  out.comment("Which variant of a `poly fn` a thread runs.", "///");
  out.line(wrapped(fmt::format("enum class Variant {{ {} }};", fmt::join(symbols.variant_identifiers(), ", ")), out));
}

void print_constants(const Symbols& symbols, Target target, Writer& out) {
  out.blank();
  for (const NamedConstant& constant : symbols.named_constants()) {
    out.line(fmt::format("constexpr {} {} = {};", to_string(constant.type), constant.name,
                         scalar_literal(constant.bits, constant.type, TypeCarried::Convertible)));
  }
  out.blank();
  const std::string_view space = target == Target::Cuda ? "__device__ " : "";
  for (const Table& table : symbols.tables()) {
    out.line(wrapped(fmt::format("{}{} {} = {};", space, table.type, table.name, table.initializer), out));
  }
}

using Functions = std::unordered_set<const ir::Function*>;

/// What the roots reach, without those of each kernel that `left_out` lists.
template <typename List>
Functions reach_without(const ir::Module& module, Target target, const List& left_out) {
  std::vector<const ir::Function*> roots = module.roots();
  for (const ir::Kernel& kernel : module.kernels) {
    for (const ir::Function* root : left_out(kernel)) {
      if (root != nullptr) roots.erase(std::ranges::find(roots, root));
    }
  }
  Functions reach;
  const ir::CodeFor device = target == Target::Cuda ? ir::CodeFor::Gpu : ir::CodeFor::Any;
  for (const ir::Function* root : roots) ir::callees_first(*root, reach, device);
  return reach;
}

const ir::Function* gpu_function(const ir::Kernel& kernel) { return kernel.cut ? kernel.cut->step : kernel.together; }
const ir::Function* cpu_function(const ir::Kernel& kernel) {
  return gpu_function(kernel) != nullptr ? kernel.function : nullptr;
}
const ir::Function* combined_function(const ir::Kernel& kernel) { return kernel.combined.on_cpu; }
const ir::Function* uncombined_function(const ir::Kernel& kernel) {
  return kernel.combined.on_cpu != nullptr ? kernel.function : nullptr;
}
const ir::Function* twin_function(const ir::Kernel& kernel) { return kernel.twin ? kernel.twin->function : nullptr; }
const ir::Function* interior_of(const ir::Kernel* kernel) {
  return kernel != nullptr && kernel->interior ? kernel->interior->function : nullptr;
}
const ir::Function* twin_interior(const ir::Kernel& kernel) { return interior_of(kernel.twin.get()); }
const ir::Function* cpu_interior(const ir::Kernel& kernel) {
  return gpu_function(kernel) != nullptr ? interior_of(&kernel) : nullptr;
}

}  // namespace

struct DeviceCode::State {
  State(const ir::Module& printed, const Sources& sources) : module(printed), symbols(printed, sources) {}

  const ir::Module& module;
  Symbols symbols;
};

DeviceCode::DeviceCode(const ir::Module& module, const Sources& sources)
    : state_(std::make_unique<State>(module, sources)) {}

DeviceCode::~DeviceCode() = default;

void DeviceCode::print(Writer& out, Target target) const {
  const Symbols& symbols = state_->symbols;
  print_variants(symbols, out);
  print_records(symbols.types(), out);
  print_constants(symbols, target, out);
  const ir::Module& module = state_->module;
  const auto without = [&](auto... pick) {
    return reach_without(module, target, [&](const ir::Kernel& kernel) { return std::array{pick(kernel)...}; });
  };
  const Functions usual = target == Target::Cuda
                              ? without(cpu_function, combined_function, cpu_interior)
                              : without(gpu_function, uncombined_function, twin_function, twin_interior);
  const Functions on_test_warps = target == Target::Cuda ? usual : without(twin_function, twin_interior);
  const auto print_if = [&](const auto& is_wanted) {
    for (const auto& function : module.functions) {
      if (is_wanted(function.get())) FunctionPrinter(*function, symbols, target, out).print();
    }
    out.leave_source();
  };
  print_if([&](const ir::Function* function) { return usual.contains(function); });
  if (on_test_warps.size() != usual.size()) {
    out.blank();
    out.directive("#ifdef POLY_TEST_WARPS");
    print_if(
        [&](const ir::Function* function) { return on_test_warps.contains(function) && !usual.contains(function); });
    out.directive("#endif");
  }
  out.blank();
}

std::string DeviceCode::type_name(Type type) const { return state_->symbols.types().value_type(type); }

std::string DeviceCode::storage_name(Type type) const { return state_->symbols.types().storage_type(type); }

const std::string& DeviceCode::field_name(const Record& record, std::size_t field) const {
  return state_->symbols.types().names_of(record).cases[0].fields[field];
}

std::string DeviceCode::blame(const ir::Kernel& kernel, std::size_t param, std::string_view context) const {
  const Symbols& symbols = state_->symbols;
  return fmt::format("Blame{{{}, {}}}", symbols.context_at(context, kernel.function->locals[param + 1].span),
                     symbols.offsets_text(kernel.params[param]));
}

const Callee& DeviceCode::callee(const ir::Function& function) const { return state_->symbols.callee(function); }

const MessageTables& DeviceCode::tables() const { return state_->symbols.message_tables(); }

const Sources& DeviceCode::sources() const { return state_->symbols.sources(); }

Namer& DeviceCode::names() { return state_->symbols.names(); }

}  // namespace polyc::emit
