#include "front/syntax/tree/format_string.h"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/support/normal_form.h"
#include "front/syntax/codes.h"

namespace polyc::syntax {
namespace {

std::optional<std::uint32_t> small_number(std::string_view digits) {
  std::uint16_t value = 0;
  const char* last = digits.data() + digits.size();
  const auto [stop, status] = std::from_chars(digits.data(), last, value);
  return status == std::errc() && stop == last ? std::optional<std::uint32_t>(value) : std::nullopt;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name(std::string_view text) {
  const auto is_part = [](char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           static_cast<unsigned char>(c) >= 0x80;
  };
  return text != "_" && !is_digit(text[0]) && std::ranges::all_of(text, is_part);
}

std::string_view trim_end(std::string_view text) { return text.substr(0, text.find_last_not_of(' ') + 1); }

/// Names the feature of Rust's formats that `spec` asks for.
std::string_view unsupported_feature(std::string_view spec) {
  if (spec.find_first_of("<^>") != std::string_view::npos) return "alignment";
  if (spec.find_first_of("$*") != std::string_view::npos) return "width or precision from an argument";
  if (spec[0] == '+' || spec[0] == '-') return "sign flag";
  if (spec[0] == '#') return "`#` flag";
  if (is_digit(spec[0])) return "width";
  switch (spec[spec.find_last_not_of('?') == std::string_view::npos ? 0 : spec.find_last_not_of('?')]) {
    case 'x':
    case 'X': return "hexadecimal output";
    case 'o': return "octal output";
    case 'b': return "binary output";
    case 'e':
    case 'E': return "exponent notation";
    case 'p': return "pointer output";
    default: return "such option";
  }
}

bool read_spec(std::string_view spec, Placeholder& placeholder, Diagnostics& diagnostics) {
  std::string_view rest = spec;
  placeholder.piece.is_debug = rest.ends_with('?');
  if (placeholder.piece.is_debug) rest.remove_suffix(1);
  if (rest.starts_with('.')) placeholder.piece.precision = small_number(rest.substr(1));
  if (rest.empty() || placeholder.piece.precision) return true;
  diagnostics
      .error(codes::kFormat, placeholder.span, "Poly's formats have no {}: `{{:{}}}`", unsupported_feature(spec), spec)
      .note("they have `{}`, `{0}`, `{name}`, `{:?}` and `{:.3}`");
  return false;
}

}  // namespace

std::optional<FormatString> parse_format_string(const StringContent& content, Diagnostics& diagnostics) {
  const std::string_view text = content.text;
  FormatString result;
  std::uint32_t next_position = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_brace = c == '{' || c == '}';
    if (!is_brace || (at + 1 < text.size() && text[at + 1] == c)) {
      result.trailing_text += c;
      at += is_brace ? 1 : 0;
      continue;
    }
    const std::size_t end = text.find('}', at);
    if (c == '}' || end == std::string_view::npos) {
      diagnostics.error(codes::kFormat, content.span(at, at + 1), "invalid format string: unmatched `{}`", c)
          .fix("to print a brace, write it twice", content.span(at, at + 1), std::string(2, c));
      return std::nullopt;
    }
    Placeholder placeholder{.span = content.span(at, end + 1),
                            .piece = {.text = std::exchange(result.trailing_text, {})}};
    const std::string_view inside = trim_end(text.substr(at + 1, end - at - 1));
    const std::size_t colon = std::min(inside.find(':'), inside.size());
    const std::string_view argument = trim_end(inside.substr(0, colon));
    if (argument.empty()) {
      placeholder.position = next_position++;
    } else if (const auto position = small_number(argument)) {
      placeholder.position = *position;
    } else if (is_name(argument)) {
      placeholder.name = {normal_form(std::string(argument)), content.span(at + 1, at + 1 + argument.size())};
    } else {
      diagnostics
          .error(codes::kFormat, placeholder.span, "invalid format string: `{}` is not a name or a position", argument)
          .help("write `{}` here, and pass the expression as an argument");
      return std::nullopt;
    }
    if (!read_spec(inside.substr(std::min(colon + 1, inside.size())), placeholder, diagnostics)) return std::nullopt;
    result.placeholders.push_back(std::move(placeholder));
    at = end;
  }
  return result;
}

}  // namespace polyc::syntax
