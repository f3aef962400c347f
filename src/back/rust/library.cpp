// What both processors' code starts from, and the CPU's.
#include <fmt/format.h>

#include <string_view>

#include "back/rust/back_ends.h"
#include "back/rust/entries.h"
#include "back/rust/llvm_text.h"

namespace polyc::rust {
namespace {

constexpr std::string_view kCpuSupport = R"(
@poly_rust_running = internal thread_local global ptr null
define internal zeroext i1 @poly_rust_is_on_cpu() {
  ret i1 true
}
define internal void @poly_rust_enter(ptr %context) {
  store ptr %context, ptr @poly_rust_running
  ret void
}
define internal ptr @poly_rust_context() {
  %context = load ptr, ptr @poly_rust_running
  ret ptr %context
}
define internal void @poly_rust_fail(ptr, ptr, i64, i32, i32, ptr, i64) {
  unreachable
}
)";

}  // namespace

std::string Workbench::run_opt(const std::string& module, const CommandLine& options) const {
  write_input(folder / "before.ll", module);
  CommandLine command = {tools.opt, "-S", folder / "before.ll", "-o", folder / "after.ll"};
  command.insert(command.end(), options.begin(), options.end());
  run_tool(command, "read the Rust code");
  return read_product(folder / "after.ll");
}

std::string Workbench::optimised(const std::string& module, const std::string& passes) const {
  return run_opt(module,
                 {"-strip-debug", "-passes=" + passes, fmt::format("-internalize-public-api-list={}_*", kEntryPrefix)});
}

std::string Workbench::renamed(const std::string& module, const std::map<std::string, std::string>& rules) const {
  std::string yaml;
  for (const auto& [from, to] : rules)
    yaml += fmt::format("function: {{ source: '^{}$', transform: '{}' }}\n", from, to);
  write_input(folder / "names.yaml", yaml);
  return run_opt(module, {"-passes=rewrite-symbols", "-rewrite-map-file", folder / "names.yaml"});
}

std::string trimmed(const std::string& module, const Workbench& bench) {
  // `core` comes built to unwind, and names a function that only `std` defines.
  static constexpr std::string_view kPersonality = " personality ptr @rust_eh_personality";
  return edit_lines(bench.optimised(module, "internalize,function(lower-invoke,simplifycfg),globaldce"),
                    [](std::string& line) {
                      if (line.starts_with("define ") && has(line, kPersonality))
                        line.erase(line.find(kPersonality), kPersonality.size());
                    });
}

std::string make_library(const std::string& module, const std::string& prefix, const Workbench& bench) {
  const auto source = bench.folder / "cpu.ll";
  const auto object = bench.folder / "crates.o";
  const auto library = bench.folder / "crates.a";
  write_input(source, bench.renamed(with_definitions(module, kCpuSupport),
                                    {{fmt::format("{}(_[0-9]+)", kEntryPrefix), prefix + "\\1"}}));
  run_tool({bench.tools.clang, "-O3", "-fPIC", "-ffp-contract=off", "-w", "-c", source, "-o", object},
           "compile the Rust code for the CPU");
  run_tool({bench.tools.llvm_ar, "rcsD", library, object}, "make a library of the Rust code");
  return read_product(library);
}

}  // namespace polyc::rust
