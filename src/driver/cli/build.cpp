// polyc FILE
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <span>
#include <string_view>

#include "back/emit/namer.h"
#include "driver/cli/commands.h"
#include "driver/cli/compile_file.h"
#include "driver/cli/files.h"
#include "driver/cli/rust_code.h"

namespace polyc::cli {
namespace {

namespace fs = std::filesystem;

bool is_letter_or_digit(unsigned char c) { return std::isalnum(c) != 0; }

/// The exports name the header in an `#include` line, which has no escapes.
void require_includable(std::string_view stem) {
  if (std::ranges::none_of(stem, [](unsigned char c) { return c == '"' || c == '\\' || c < ' '; })) return;
  throw Failure(ExitStatus::UserError,
                fmt::format("the exports can't include a header named {:?}; rename the file", stem));
}

/// `rolling-mean` gives `rolling_mean_poly`, and `3d` gives `poly_3d_poly`.
std::string default_namespace(std::string_view stem) {
  std::string name;
  for (const char c : fmt::format("{}_poly", stem)) {
    if (is_letter_or_digit(c)) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  // The bare `poly` is the runtime's.
  return name == "poly" || std::isdigit(name.front()) != 0 ? "poly_" + name : name;
}

bool is_namespace(std::string_view name) {
  const std::size_t end = name.find("::");
  const std::string_view first = name.substr(0, end);
  const bool is_identifier = !first.empty() && std::isalpha(static_cast<unsigned char>(first.front())) != 0 &&
                             std::ranges::all_of(first, [](char c) { return c == '_' || is_letter_or_digit(c); });
  if (!is_identifier || first == "std" || first == "poly" || emit::is_keyword_or_macro(first)) return false;
  return end == std::string_view::npos || is_namespace(name.substr(end + 2));
}

/// The path stays as it was given, since Make knows a target by its spelling.
std::string make_escaped(const fs::path& path) {
  // Make would run what follows either of these, and has no escape for them that Ninja and CMake read too.
  if (path.native().find_first_of("\n;") != std::string::npos) {
    throw Failure(ExitStatus::UserError,
                  fmt::format("a depfile can't name {:?}, which has a line break or a semicolon", path.native()));
  }
  std::string text;
  std::size_t backslashes = 0;
  for (const char c : path.native()) {
    if (c == ' ' || c == '\t' || c == '#') text.append(backslashes + 1, '\\');
    if (c == '$') text += '$';
    text += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return text.append(backslashes, '\\');
}

std::string dependency_rule(std::span<const OutputFile> outputs, std::span<const std::string> inputs) {
  std::string rule;
  for (const OutputFile& output : outputs) rule += (rule.empty() ? "" : " ") + make_escaped(output.path);
  rule += ':';
  for (const std::string& input : inputs) rule += " \\\n  " + make_escaped(input);
  return rule + '\n';
}

void fill_unused(emit::Files& files) {
  if (files.exports.empty()) files.exports = "#error \"The Poly file has no #[export] function.\"\n";
  if (files.library.empty()) files.library = "!<arch>\n";
}

}  // namespace

ExitStatus build(const Arguments& arguments) {
  CompileOptions options = arguments.options;
  std::string& stem = options.output.stem;
  std::string& name_space = options.output.name_space;
  options.output.is_test_program = options.with_tests;
  stem = fs::path(arguments.file).stem().string();
  if (name_space.empty()) {
    name_space = default_namespace(stem);
  } else if (!is_namespace(name_space)) {
    throw Failure(ExitStatus::WrongCommandLine, fmt::format("`{}` can't name a new C++ namespace", name_space));
  }

  auto compilation = compile_file(arguments, options);
  if (!compilation) return ExitStatus::UserError;
  if (options.goal != Goal::Code) return ExitStatus::Success;
  if (!compilation->files.exports.empty()) require_includable(stem);

  // A build system will be back, and has a folder of its own.
  const fs::path work = arguments.depfile.empty() ? "" : fs::path(arguments.output_folder) / (stem + ".poly.cargo");
  if (!add_rust_code(*compilation, arguments, work, !arguments.skips_ptx)) return ExitStatus::UserError;
  if (arguments.writes_all_files) fill_unused(compilation->files);
  std::vector<OutputFile> outputs = generated_files(arguments.output_folder, stem, compilation->files);
  const std::vector<std::string> inputs = inputs_of(*compilation, arguments);
  const std::string rule = arguments.depfile.empty() ? "" : dependency_rule(outputs, inputs);
  if (!rule.empty()) outputs.push_back({arguments.depfile, rule});
  refuse_to_replace(inputs, paths_of(outputs));
  write_files(outputs);
  return ExitStatus::Success;
}

}  // namespace polyc::cli
