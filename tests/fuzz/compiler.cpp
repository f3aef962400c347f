// Any text gets diagnostics that can be shown. One that has no error goes through every later stage too.
#include <array>
#include <optional>
#include <string>

#include "base/support/internal_error.h"
#include "base/support/render.h"
#include "driver/compile/compile.h"
#include "target.h"

namespace polyc::fuzz {
namespace {

/// What follows a form feed is each module and header beside the main file.
bool compiles(std::string_view input, const CompileOptions& options) {
  const std::size_t end = input.find('\f');
  const auto read = [&](const std::string& path) -> std::optional<std::string> {
    if (end == std::string_view::npos || (path.ends_with(".poly") && path.find('/') != std::string::npos)) return {};
    return std::string(input.substr(end + 1));
  };
  const Compilation result = compile("main.poly", std::string(input.substr(0, end)), read, options);
  if (result.internal_error) throw InternalError(*result.internal_error);
  for (const Diagnostic& diagnostic : result.diagnostics) {
    render_text(diagnostic, result.sources, false);
    render_json(diagnostic, result.sources);
  }
  return result.error_count() == 0;
}

/// The length chooses the options, so that an input is a plain source file.
void run(std::string_view input) {
  const bool has_tests = input.find("#[test]") != std::string_view::npos;
  CompileOptions options = {.with_tests = has_tests,
                            .defaults = {.schedule = static_cast<Schedule>(input.size() / 3 % kScheduleNames.size())},
                            .overflow_checks = input.size() % 5 == 0,
                            .output = {.stem = "main", .name_space = "main_poly", .is_test_program = has_tests}};
  if (!compiles(input, options)) return;
  // An explanation also merges the functions that no kernel or test calls.
  options.goal = input.size() % 3 == 0 ? Goal::Rust : Goal::Explanation;
  compiles(input, options);
}

}  // namespace
}  // namespace polyc::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  polyc::fuzz::run(polyc::fuzz::as_text(data, size));
  return 0;
}
