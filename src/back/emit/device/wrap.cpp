#include "back/emit/device/wrap.h"

#include <algorithm>
#include <cstddef>

namespace polyc::emit {
namespace {

constexpr std::size_t kColumns = 118;
constexpr std::size_t kShortestLine = 32;
constexpr std::string_view kContinuation = "\n    ";

/// How unwelcome a break is at the space after `before`, among those in the same brackets; negative where none may be.
int break_cost(std::string_view before) {
  if (before.ends_with(',') || before.ends_with(';')) return 0;
  if (before.ends_with(" ?") || before.ends_with(" :") || before.ends_with("||")) return 1;
  if (before.ends_with("&&")) return 2;
  if (before.ends_with(" +") || before.ends_with(" -") || before.ends_with(" |") || before.ends_with(" ^")) return 3;
  return -1;
}

/// The best space to break at within `width`, or else the first after it.
std::size_t find_break(std::string_view code, std::size_t width) {
  constexpr int kCostOfBracket = 4;
  std::size_t best = std::string_view::npos;
  int best_cost = 0;
  int depth = 0;
  for (std::size_t i = 0; i < code.size() && (i <= width || best == std::string_view::npos); ++i) {
    if (code.substr(i).starts_with("/*")) i = std::min(code.find("*/", i), code.size() - 1);
    const char c = code[i];
    if (c == '(' || c == '{' || c == '[' || (c == '<' && i != 0 && code[i - 1] != ' ' && code[i - 1] != '<')) ++depth;
    if (c == ')' || c == '}' || c == ']') --depth;
    if (c == '>' && i != 0 && code[i - 1] != ' ' && code[i - 1] != '-' && !code.substr(0, i).ends_with(" >")) --depth;
    const int cost = c == ' ' && i >= kShortestLine ? break_cost(code.substr(0, i)) : -1;
    if (cost < 0 || (best != std::string_view::npos && cost + (depth * kCostOfBracket) > best_cost)) continue;
    best = i;
    best_cost = cost + (depth * kCostOfBracket);
  }
  return best;
}

}  // namespace

std::string wrapped(std::string_view code, const Writer& out) {
  const std::size_t first_width = kColumns - std::min(out.margin(), kColumns / 2);
  std::string lines;
  for (std::size_t width = first_width; code.size() > width; width = first_width - kContinuation.size()) {
    const std::size_t end = find_break(code, width);
    if (end == std::string_view::npos) break;
    lines.append(code.substr(0, end)).append(kContinuation);
    code.remove_prefix(end + 1);
  }
  return lines.append(code);
}

}  // namespace polyc::emit
