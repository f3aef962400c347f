#include "back/headers/cpp_tokens.h"

#include <algorithm>
#include <string>

namespace polyc::headers {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_part(char c) {
  const auto lower = static_cast<char>(c | ' ');
  return is_digit(c) || (lower >= 'a' && lower <= 'z') || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

class CppLexer {
 public:
  explicit CppLexer(std::string_view text) : text_(text) {}

  std::vector<CppToken> run() {
    std::vector<CppToken> tokens;
    while (at_ < text_.size()) {
      const std::size_t start = at_;
      if (skip_blank()) continue;
      const CppToken::Kind kind = next();
      tokens.push_back({kind, text_.substr(start, at_ - start)});
    }
    return tokens;
  }

 private:
  bool sees(std::string_view start) const { return text_.substr(at_).starts_with(start); }

  void skip_past(std::string_view end) {
    const std::size_t found = text_.find(end, at_);
    at_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  bool skip_splice() {
    if (!sees("\\\n") && !sees("\\\r\n")) return false;
    skip_past("\n");
    return true;
  }

  bool is_in_line() const { return at_ < text_.size() && text_[at_] != '\n'; }

  bool skip_blank() {
    if (sees("//")) {
      while (is_in_line()) at_ += skip_splice() ? 0 : 1;
    } else if (sees("/*")) {
      at_ += 2;
      skip_past("*/");
    } else if (static_cast<unsigned char>(text_[at_]) <= ' ') {
      ++at_;
    } else {
      return skip_splice();
    }
    return true;
  }

  /// One that isn't closed ends with its line, as the apostrophe in an `#error` does.
  void skip_quoted() {
    const char quote = text_[at_++];
    while (is_in_line() && text_[at_] != quote) at_ = std::min(at_ + (text_[at_] == '\\' ? 2 : 1), text_.size());
    if (is_in_line()) ++at_;
  }

  CppToken::Kind word_or_number() {
    const std::size_t start = at_;
    const bool is_number = is_digit(text_[at_]);
    while (at_ < text_.size() && (is_word_part(text_[at_]) || (is_number && text_[at_] == '\''))) ++at_;
    if (is_number) return CppToken::Kind::Literal;
    if (text_[at_ - 1] != 'R' || at_ - start > 3 || !sees("\"")) return CppToken::Kind::Word;
    const std::size_t delimiter = at_ + 1;
    skip_past("(");
    skip_past(")" + std::string(text_.substr(delimiter, at_ - 1 - delimiter)) + "\"");
    return CppToken::Kind::Literal;
  }

  CppToken::Kind next() {
    const char first = text_[at_];
    if (is_word_part(first)) return word_or_number();
    if (first == '"' || first == '\'') {
      skip_quoted();
      return CppToken::Kind::Literal;
    }
    ++at_;
    if (first != '#' || is_in_directive_) return CppToken::Kind::Mark;
    is_in_directive_ = true;
    while (is_in_line()) {
      if (!skip_blank()) next();
    }
    is_in_directive_ = false;
    return CppToken::Kind::Directive;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  bool is_in_directive_ = false;
};

}  // namespace

std::vector<CppToken> cpp_tokens(std::string_view text) { return CppLexer(text).run(); }

}  // namespace polyc::headers
