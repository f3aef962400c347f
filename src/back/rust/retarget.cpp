#include "back/rust/retarget.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "back/rust/entries.h"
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
    line = line.substr(0, line.find('=')) + "= getelementptr i8, ptr %context, i64 0";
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

/// Rewrites an instruction that a GPU lacks, or that LLVM would not make exact there, and adds what it then calls.
void translate_instruction(std::string& line, std::set<std::string>& declarations) {
  const std::vector<std::string_view> words = split_outside_brackets(line, ' ');
  const std::string_view callee = global_name(line);
  if (words.size() >= 6 && words[2] == "frem") {
    const std::string_view type = words[words.size() - 3];
    const std::string function = fmt::format("{} @{}fmod{}", type, kDevicePrefix, type == "float" ? "f" : "");
    declarations.insert(fmt::format("declare {0}({1}, {1})\n", function, type));
    line = fmt::format("  {0} = call {1}({2} {3} {2} {4})", words[0], function, type, words[words.size() - 2],
                       words.back());
  } else if (has(line, " asm ") && (has(line, "\"sqrtss ${0:x}, ${0:x}\"") || has(line, "\"sqrtsd ${0:x}, ${0:x}\""))) {
    // This is how the crate libm takes a root.
    const bool is_single = has(line, "sqrtss");
    const std::string_view type = is_single ? "float" : "double";
    const std::string function = fmt::format("{} @llvm.sqrt.f{}", type, is_single ? 32 : 64);
    declarations.insert(fmt::format("declare {}({})\n", function, type));
    line = fmt::format("  {} = call {}({})", words[0], function, enclosed(line, line.rfind("\"(") + 1));
  } else if (callee.starts_with("llvm.x86.") || callee.starts_with("llvm.aarch64.") ||
             (has(line, " asm ") && !has(line, " \"\", \""))) {
    throw SystemError(
        fmt::format("the Rust code uses an instruction of the CPU's, which a GPU lacks:\n{}\n"
                    "Turn off the feature that asks for it; for libm, with `default-features = false`.",
                    line));
  }
}

/// The host's C library becomes CUDA's.
std::string with_device_library(const std::string& module) {
  std::set<std::string> external;
  std::set<std::string> declarations;
  std::string result = edit_lines(module, [&](std::string& line) {
    const std::string_view name = global_name(line);
    if (line.starts_with("declare ") && !name.starts_with("llvm.") && !name.starts_with("poly_rust_")) {
      external.emplace(name);
    }
    if (line.starts_with("  ")) translate_instruction(line, declarations);
  });
  for (const std::string& name : external) {
    replace_all(result, "@" + name + "(", fmt::format("@{}{}(", kDevicePrefix, name));
  }
  return with_definitions(result, fmt::to_string(fmt::join(declarations, "")));
}

}  // namespace

std::string moved_to_gpu(const std::string& module, const Workbench& bench) {
  return with_device_library(inlined_into_entries(module, bench));
}

}  // namespace polyc::rust
