#include "back/emit/combined.h"

#include <fmt/format.h>

#include <cctype>
#include <string_view>

#include "back/emit/unit.h"

namespace polyc::emit {
namespace {

/// `Update::Add` for `atomic_add`.
std::string update_name(std::optional<ir::Intrinsic> update) {
  if (!update) return "Update::None";
  std::string name(ir::name_of(*update).substr(std::string_view("atomic_").size()));
  name[0] = static_cast<char>(std::toupper(name[0]));
  return "Update::" + name;
}

}  // namespace

void print_combined(Writer& out, const DeviceCode& code, const CombinedScope& scope,
                    const std::function<void()>& print_body) {
  const ir::Kernel& kernel = scope.kernel;
  const ir::Entry& entry = kernel.entry.value();
  const bool is_cpu = scope.target == Target::Cpu;
  const std::vector<ir::CombinedBuffer>& buffers = is_cpu ? kernel.combined.buffers : entry.combined;
  if (buffers.empty()) return print_body();

  std::vector<std::string> params;
  std::vector<std::string> keepers;
  if (is_cpu) params.push_back("const Launch& " + scope.part);
  for (const ir::CombinedBuffer& buffer : buffers) {
    const auto& [pointer, length] = scope.slots[buffer.param];
    std::string types = code.storage_name(kernel.function->locals[buffer.param + 1].type->pointee()->element());
    params.push_back(fmt::format("const StandIn<{}> {}", types, pointer));
    for (const std::optional<ir::Intrinsic> update : buffer.updates) types += ", " + update_name(update);
    keepers.push_back(
        fmt::format("{}<{}>({}, {})", buffer.is_in_registers ? "InRegisters" : "InCopies", types, pointer, length));
  }
  const std::string choices =
      is_cpu ? "" : fmt::format("</*by_block=*/{}, /*is_light=*/{}>", !kernel.cut, entry.combining.is_light);
  out.open(
      wrap_list(out, fmt::format("combine_updates{}({}, [&](", choices, scope.launch), params, ") POLY_INLINE_LAMBDA"));
  print_body();
  out.dedent();
  out.line(wrap_list(out, "}, ", keepers, ");"));
}

}  // namespace polyc::emit
