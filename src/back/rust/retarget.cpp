#include "back/rust/retarget.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "back/rust/entries.h"
#include "back/rust/instructions.h"
#include "back/rust/llvm_text.h"
#include "base/system/error.h"

namespace polyc::rust {
namespace {

constexpr std::string_view kGpuSupport = R"(
define internal zeroext i1 @poly_rust_is_on_cpu() {
  ret i1 false
}
define internal void @poly_rust_enter(ptr %context) {
  ret void
}
)";

/// Takes out what is said of the host, and asks for inlining. `#[inline(never)]` stays if `spares_marked`.
void retarget_attributes(std::string& line, bool spares_marked) {
  std::vector<std::string_view> kept = split_outside_brackets(enclosed(line, line.find('{')), ' ');
  const auto is_there = [&](std::string_view word) { return std::ranges::count(kept, word) != 0; };
  const bool stays_apart = spares_marked && is_there("noinline") && !is_there("noreturn");
  std::erase_if(kept, [](std::string_view word) {
    return word.starts_with('"') || word.ends_with("inline") || word.starts_with("uwtable") || word == "nonlazybind";
  });
  kept.emplace_back(stays_apart ? "noinline" : "alwaysinline");
  line = fmt::format("{}{{ {} }}", line.substr(0, line.find('{')), fmt::join(kept, " "));
}

std::string retargeted(const std::string& module, bool spares_marked) {
  const auto edit = [&](std::string& line) {
    if (line.starts_with("target triple")) line = "target triple = \"nvptx64-nvidia-cuda\"";
    if (line.starts_with("target datalayout") || line.starts_with("!llvm.module.flags")) line.clear();
    if (line.starts_with("attributes #")) retarget_attributes(line, spares_marked);
  };
  return with_definitions(edit_lines(module, edit), kGpuSupport);
}

/// A GPU has no thread-local storage. But once the panic handler is inlined into an entry, the context is at hand.
/// Gives nothing if it is also left in another function, whose name is then in `culprit`.
std::optional<std::string> with_contexts(const std::string& module, std::string& culprit) {
  std::string function;
  culprit.clear();
  std::string result = edit_lines(module, [&](std::string& line) {
    if (line.starts_with("define ")) function = global_name(line);
    if (!line.starts_with("  ") || !has(line, "@poly_rust_context(")) return;
    if (!function.starts_with(kEntryPrefix)) culprit = function;
    line = reading_entry_context(line);
  });
  return culprit.empty() ? std::optional(std::move(result)) : std::nullopt;
}

std::string inlined_into_entries(const std::string& module, const Workbench& bench) {
  // The handler's formatting goes first, since it would keep functions that can't be inlined.
  const std::string passes =
      "ipsccp,function(simplifycfg),globaldce,always-inline,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg),"
      "globaldce";
  std::string culprit;
  for (const bool spares_marked : {true, false}) {
    if (auto result = with_contexts(bench.optimised(retargeted(module, spares_marked), passes), culprit))
      return *result;
  }
  throw SystemError(fmt::format(
      "Rust code that can panic must be inlined into its kernel, and `{}` is recursive or is called through a pointer",
      culprit));
}

/// The host's C library becomes CUDA's.
std::string with_device_library(const std::string& module, const Workbench& bench) {
  std::map<std::string, std::string> rules;
  for (const std::string_view line : lines_of(module)) {
    const std::string_view name = line.starts_with("declare ") ? global_name(line) : "";
    if (name.empty() || name.starts_with("llvm.") || name.starts_with("poly_rust_")) continue;
    if (name.find_first_of("\"$") != std::string_view::npos) refuse_text(line);
    rules.emplace(name, fmt::format("{}{}", kDevicePrefix, name));
  }
  return rules.empty() ? module : bench.renamed(module, rules);
}

}  // namespace

std::string moved_to_gpu(const std::string& module, const Workbench& bench) {
  return with_gpu_instructions(with_device_library(inlined_into_entries(module, bench), bench));
}

}  // namespace polyc::rust
