// polyc explain CODE
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string>

#include "driver/cli/commands.h"
#include "driver/cli/explanations.h"
#include "driver/cli/files.h"

namespace polyc::cli {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Turns the tests' mark, such as `//~ ERROR word`, into a plain comment.
std::string example_line(std::string_view line) {
  const std::size_t mark = line.find("//~");
  if (mark == std::string_view::npos) return std::string(line);
  return fmt::format("{}// {}", line.substr(0, mark), line.substr(mark).starts_with("//~ W") ? "warning" : "error");
}

std::string explanation_text(std::string_view source) {
  std::string text;
  while (source.starts_with("//") && !source.starts_with("///")) {
    const std::string_view line = take_line(source);
    text += fmt::format("{}\n", line.substr(line.starts_with("// ") ? 3 : 2));
  }
  while (source.starts_with('\n')) source.remove_prefix(1);
  if (!source.empty()) text += "\nFor example:\n\n";
  while (!source.empty()) {
    const std::string line = example_line(take_line(source));
    text += line.empty() ? "\n" : fmt::format("    {}\n", line);
  }
  return text;
}

/// A letter and digits, so that a mistyped code isn't reported as a missing file.
bool looks_like_code(std::string_view text) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  return text.size() > 1 && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
         std::ranges::all_of(text.substr(1), is_digit);
}

}  // namespace

ExitStatus explain(const Arguments& arguments) {
  std::string code = arguments.file;
  for (char& c : code) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));

  const auto found = std::ranges::find(explanations(), code, &EmbeddedFile::stem);
  if (found == explanations().end()) {
    if (!looks_like_code(code)) return explain_file(arguments);
    throw Failure(ExitStatus::WrongCommandLine, fmt::format("no diagnostic has the code `{}`", arguments.file));
  }
  print(stdout, explanation_text(found->text));
  return ExitStatus::Success;
}

}  // namespace polyc::cli
