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

std::string Workbench::optimised(const std::string& module, const std::string& passes) const {
  write_input(folder / "before.ll", module);
  run_tool(
      {tools.opt, "-S", "-strip-debug", "-passes=" + passes,
       fmt::format("-internalize-public-api-list={}_*", kEntryPrefix), folder / "before.ll", "-o", folder / "after.ll"},
      "read the Rust code");
  return read_product(folder / "after.ll");
}

std::string trimmed(const std::string& module, const Workbench& bench) {
  std::string result = bench.optimised(module, "internalize,function(lower-invoke,simplifycfg),globaldce");
  // `core` comes built to unwind, and names a function that only `std` defines.
  replace_all(result, " personality ptr @rust_eh_personality", "");
  return result;
}

std::string make_library(std::string module, const std::string& prefix, const Workbench& bench) {
  replace_all(module, fmt::format("@{}", kEntryPrefix), "@" + prefix);
  const auto source = bench.folder / "cpu.ll";
  const auto object = bench.folder / "crates.o";
  const auto library = bench.folder / "crates.a";
  write_input(source, with_definitions(module, kCpuSupport));
  run_tool({bench.tools.clang, "-O3", "-fPIC", "-ffp-contract=off", "-w", "-c", source, "-o", object},
           "compile the Rust code for the CPU");
  run_tool({bench.tools.llvm_ar, "rcsD", library, object}, "make a library of the Rust code");
  return read_product(library);
}

}  // namespace polyc::rust
