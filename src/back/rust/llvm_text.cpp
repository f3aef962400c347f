#include "back/rust/llvm_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/system/error.h"

namespace polyc::rust {
namespace {

/// The first place from `start` on, outside brackets and quotes, that has `wanted` or closes an earlier bracket.
std::size_t find_outside_brackets(std::string_view text, char wanted, std::size_t start) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t i = start; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (depth == 0 && c == wanted) return i;
    if (std::string_view("([{<").find(c) != std::string_view::npos) ++depth;
    if (std::string_view(")]}>").find(c) != std::string_view::npos && --depth < 0) return i;
  }
  return text.size();
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::string edit_lines(std::string_view text, const std::function<void(std::string& line)>& edit) {
  std::string result;
  for (const std::string_view original : lines_of(text)) {
    std::string line(original);
    edit(line);
    result.append(line).push_back('\n');
  }
  return result;
}

std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; (start = text.find_first_not_of(' ', start)) < text.size();) {
    const std::size_t end = find_outside_brackets(text, separator, start);
    if (end != start) parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string_view enclosed(std::string_view text, std::size_t open) {
  if (open >= text.size()) return {};
  return text.substr(open + 1, find_outside_brackets(text, '\0', open + 1) - open - 1);
}

std::string_view global_name(std::string_view line) {
  const std::size_t at = line.find('@');
  if (at == std::string_view::npos) return {};
  return line.substr(at + 1, std::min(find_outside_brackets(line, '(', at), line.find(' ', at)) - at - 1);
}

void refuse_text(std::string_view text) {
  throw SystemError(fmt::format("polyc can't read this part of what LLVM made of the Rust code:\n{}", text));
}

std::string with_definitions(std::string_view module, std::string_view definitions) {
  std::set<std::string_view> names;
  for (const std::string_view line : lines_of(definitions)) {
    if (line.starts_with("define ") || line.starts_with("declare ")) names.insert(global_name(line));
  }
  return edit_lines(module,
                    [&](std::string& line) {
                      if (line.starts_with("declare ") && names.contains(global_name(line))) line.clear();
                    })
      .append(definitions);
}

}  // namespace polyc::rust
