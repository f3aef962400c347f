#include "driver/npy/python_value.h"

#include <algorithm>
#include <charconv>

#include "driver/npy/array.h"

namespace polyc::npy {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  const unsigned followers = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const std::uint32_t lead = followers == 0 ? 0 : 0xff80U >> followers;
  text += static_cast<char>(lead | code >> 6 * followers);
  for (unsigned i = followers; i-- > 0;) text += static_cast<char>(0x80U | (code >> 6 * i & 0x3fU));
}

class PythonParser {
 public:
  PythonParser(std::string_view text, Encoding encoding) : rest_(text), encoding_(encoding) {}

  PythonValue whole() {
    PythonValue result = value(0);
    skip_space();
    if (!rest_.empty()) refuse_header("text follows its end");
    return result;
  }

 private:
  using Kind = PythonValue::Kind;

  static constexpr int kMaxDepth = 200;

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view word) {
    skip_space();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  PythonValue value(int depth) {
    if (depth > kMaxDepth) refuse_header("it is nested too deeply");
    if (take("True")) return {Kind::Bool, 1};
    if (take("False")) return {Kind::Bool, 0};
    if (take("(")) return sequence(Kind::Tuple, ")", depth);
    if (take("[")) return sequence(Kind::List, "]", depth);
    if (take("{")) return sequence(Kind::Dict, "}", depth);
    // Python 2 marks its Unicode strings, and its long integers.
    if (take("'") || take("u'")) return {Kind::String, 0, string('\'')};
    if (take("\"") || take("u\"")) return {Kind::String, 0, string('"')};
    const std::uint64_t integer = number(rest_, 10);
    take("L");
    return {Kind::Integer, integer};
  }

  PythonValue sequence(Kind kind, std::string_view close, int depth) {
    PythonValue result = {kind};
    for (bool may_go_on = true; !take(close); may_go_on = take(",")) {
      if (!may_go_on) refuse_header("a comma or a bracket is missing");
      result.items.push_back(value(depth + 1));
      if (kind != Kind::Dict) continue;
      if (!take(":")) refuse_header("a colon is missing");
      result.items.push_back(value(depth + 1));
    }
    return result;
  }

  /// `digits` is the start of what is left.
  std::uint64_t number(std::string_view digits, int base) {
    std::uint64_t result = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), result, base);
    if (error != std::errc()) refuse_header("a value is missing, negative or too large");
    rest_.remove_prefix(static_cast<std::size_t>(end - digits.data()));
    return result;
  }

  char next_in_string() {
    if (rest_.empty()) refuse_header("a string has no end");
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  std::uint32_t escaped() {
    switch (const char c = next_in_string()) {
      case 'n': return '\n';
      case 'r': return '\r';
      case 't': return '\t';
      case 'x': return static_cast<std::uint32_t>(number(rest_.substr(0, 2), 16));
      case 'u': return static_cast<std::uint32_t>(number(rest_.substr(0, 4), 16));
      case 'U': return static_cast<std::uint32_t>(number(rest_.substr(0, 8), 16));
      default: return static_cast<unsigned char>(c);
    }
  }

  std::string string(char quote) {
    std::string text;
    for (char c = next_in_string(); c != quote; c = next_in_string()) {
      if (c == '\\') {
        append_utf8(text, escaped());
      } else if (encoding_ == Encoding::Latin1) {
        append_utf8(text, static_cast<unsigned char>(c));
      } else {
        text += c;
      }
    }
    return text;
  }

  std::string_view rest_;
  Encoding encoding_;
};

}  // namespace

PythonValue parse_python(std::string_view text, Encoding encoding) { return PythonParser(text, encoding).whole(); }

void refuse_header(std::string_view reason) { throw FormatError("has a damaged header: " + std::string(reason)); }

}  // namespace polyc::npy
