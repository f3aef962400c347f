#include "driver/cli/compile_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/support/render.h"
#include "base/support/suggest.h"
#include "base/system/process.h"
#include "driver/cli/files.h"

namespace polyc::cli {

void print_diagnostics(const Compilation& compilation, const Arguments& arguments) {
  const bool is_json = arguments.diagnostics == DiagnosticFormat::Json;
  const bool has_color = wants_color(arguments.color, stderr);
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    print(stderr, is_json ? render_json(diagnostic, compilation.sources)
                          : render_text(diagnostic, compilation.sources, has_color));
  }

  const auto first_error = std::ranges::find(compilation.diagnostics, Severity::Error, &Diagnostic::severity);
  if (is_json || first_error == compilation.diagnostics.end()) return;
  print_error_count(compilation.error_count(), first_error->code.id);
}

bool wants_color(ColorMode mode, std::FILE* stream) {
  if (mode != ColorMode::Auto) return mode == ColorMode::Always;
  return isatty(fileno(stream)) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

void print_error_count(std::size_t count, std::string_view first_code) {
  print(stderr, fmt::format("polyc: {}. See `polyc explain {}`.\n", counted(count, "error"), first_code));
}

std::optional<Compilation> compile_file(const Arguments& arguments, const CompileOptions& options) {
  std::optional<std::string> text = read_source(arguments.file);
  if (!text) throw Failure(ExitStatus::UserError, fmt::format("there is no file `{}`", arguments.file));

  // A module that exists but can't be read is the user's to mend, so that must not pass as a fault of a stage.
  std::optional<SystemError> unreadable;
  const auto read_module = [&](const std::string& path) -> std::optional<std::string> {
    try {
      return read_source(path);
    } catch (const SystemError& failure) {
      unreadable = failure;
      return std::nullopt;
    }
  };
  Compilation compilation = compile(arguments.file, std::move(*text), read_module, options);
  if (unreadable) throw SystemError(*unreadable);

  print(stdout, compilation.dump);
  std::fflush(stdout);
  print_diagnostics(compilation, arguments);
  if (compilation.internal_error) throw Failure(ExitStatus::InternalError, *compilation.internal_error);
  if (compilation.error_count() != 0) return std::nullopt;
  return compilation;
}

ExitStatus compile_with_tests(const Arguments& arguments, Goal goal) {
  CompileOptions options = arguments.options;
  options.with_tests = true;
  if (options.goal == Goal::Code) options.goal = goal;
  return compile_file(arguments, options) ? ExitStatus::Success : ExitStatus::UserError;
}

}  // namespace polyc::cli
