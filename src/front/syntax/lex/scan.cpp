// Runs the generated lexer.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/support/unicode.h"
#include "front/syntax/lex/token.h"

// Last, because ANTLR undefines `EOF`.
#include "grammar/PolyLexer.h"

namespace polyc::syntax {
namespace {

/// Gives the lexer code points while it counts bytes, so that a token's indices are offsets into the file.
class Utf8Stream final : public antlr4::CharStream {
 public:
  explicit Utf8Stream(std::string_view text) : text_(text) {}

  void set_reader(const antlr4::Lexer& lexer) { reader_ = &lexer; }

  void consume() override { at_ += at_ < text_.size() ? character_at(at_).size : 0; }
  std::size_t LA(ssize_t ahead) override {
    std::size_t at = at_;
    for (; ahead > 1 && at < text_.size(); --ahead) at += character_at(at).size;
    if (at >= text_.size()) return antlr4::IntStream::EOF;
    // ANTLR remembers its steps only for ASCII, and is 30 times slower on the rest. In a comment, any letter will do.
    const char32_t code = character_at(at).code;
    return code >= 0x80 && is_in_comment() ? 'x' : code;
  }
  ssize_t mark() override { return -1; }
  void release(ssize_t /*marker*/) override {}
  std::size_t index() override { return at_; }
  void seek(std::size_t index) override { at_ = std::min(index, text_.size()); }
  std::size_t size() override { return text_.size(); }
  std::string getSourceName() const override { return {}; }
  std::string getText(const antlr4::misc::Interval& interval) override {
    return std::string(text_.substr(static_cast<std::size_t>(interval.a), interval.length()));
  }
  std::string toString() const override { return std::string(text_); }

 private:
  Character character_at(std::size_t at) const {
    const auto byte = static_cast<unsigned char>(text_[at]);
    return byte < 0x80 ? Character{byte, 1} : first_character(text_.substr(at));
  }

  bool is_in_comment() const {
    return reader_->mode != antlr4::Lexer::DEFAULT_MODE || text_.substr(reader_->tokenStartCharIndex).starts_with("//");
  }

  const antlr4::Lexer* reader_ = nullptr;
  std::string_view text_;
  std::size_t at_ = 0;
};

/// Extends a `RawStringStart` over the whole string.
void finish_raw_string(std::string_view text, Token& token) {
  const std::string ending = string_ending(text.substr(token.begin));
  const std::size_t at = text.find(ending, token.end);
  const bool is_closed = at != std::string_view::npos;
  token.kind = is_closed ? Tok::String : Tok::UnclosedString;
  token.end = static_cast<std::uint32_t>(is_closed ? at + ending.size() : text.size());
}

}  // namespace

std::string string_ending(std::string_view string) {
  const std::string_view start = string.substr(0, string.find('"'));
  return '"' + std::string(static_cast<std::size_t>(std::ranges::count(start, '#')), '#');
}

std::vector<Token> scan(std::string_view text, const std::function<bool(const Token&)>& is_last) {
  Utf8Stream input(text);
  polyc_grammar::PolyLexer lexer(&input);
  lexer.removeErrorListeners();
  input.set_reader(lexer);
  std::vector<Token> tokens;
  for (auto token = lexer.nextToken(); token->getType() != antlr4::Token::EOF; token = lexer.nextToken()) {
    tokens.push_back({.kind = static_cast<Tok>(token->getType()),
                      .begin = static_cast<std::uint32_t>(token->getStartIndex()),
                      .end = static_cast<std::uint32_t>(token->getStopIndex() + 1)});
    if (tokens.back().kind == Tok::RawStringStart) {
      finish_raw_string(text, tokens.back());
      input.seek(tokens.back().end);
    }
    if (is_last && is_last(tokens.back())) break;
  }
  return tokens;
}

}  // namespace polyc::syntax
