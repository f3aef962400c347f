#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/support/unicode.h"
#include "front/syntax/codes.h"
#include "front/syntax/lex/token.h"
#include "front/syntax/limits.h"

namespace polyc::syntax {
namespace {

/// Spots a file that is far past a limit while it is being scanned, so that its refusal needn't wait for megabytes
/// more. The parser has the exact limits, but for that on alternatives.
class Lookout {
 public:
  struct Excess {
    Limit limit;
    Token first;  ///< Roughly where the exact limit was passed.
  };

  bool sees_excess(const Token& token) {
    const bool follows_block = std::exchange(previous_, token.kind) == Tok::CloseBrace;
    const bool ends_run = is_any(token.kind, Tok::Comma, Tok::Semicolon) || (follows_block && token.kind != Tok::Else);
    if (ends_run || token.kind == Tok::Or) levels_.back().operators = 0;
    if (ends_run) levels_.back().bars = 0;
    if (is_opener(token.kind)) levels_.push_back({.opener = token});
    if (is_closer(token.kind) && levels_.size() > 1) levels_.pop_back();
    Level& level = levels_.back();
    if (is_operator(token.kind) && ++level.operators == kMaxChainTerms) level.last_allowed = token;

    if (level.operators > kMargin * kMaxChainTerms) excess_ = {Limit::Chain, level.last_allowed};
    if (token.kind == Tok::Or && ++level.bars > kMaxAlternatives) excess_ = {Limit::Alternatives, token};
    if (levels_.size() > kMargin * kMaxNesting) excess_ = {Limit::Nesting, levels_[kMaxNesting + 2].opener};
    return excess_.has_value();
  }

  const std::optional<Excess>& excess() const { return excess_; }

 private:
  /// A term may have several operators, and an unclosed delimiter is another mistake.
  static constexpr std::size_t kMargin = 16;

  struct Level {
    Token opener;
    std::size_t operators = 0;
    Token last_allowed = {};
    std::size_t bars = 0;  ///< Only the parser can tell an operator from a pattern's `|`.
  };

  static bool is_operator(Tok kind) {
    return is_any(kind, Tok::Plus, Tok::Minus, Tok::Star, Tok::Slash, Tok::Percent, Tok::Caret, Tok::And, Tok::Joined,
                  Tok::Dot, Tok::Question, Tok::As, Tok::Else);
  }

  std::vector<Level> levels_ = std::vector<Level>(1);
  Tok previous_ = Tok::End;
  std::optional<Excess> excess_;
};

/// Turns the lexer's output into tokens that know their lines. Comments go, and text that is no token is reported.
class Sifter {
 public:
  Sifter(TokenList& list, std::vector<Token> raw, Diagnostics& diagnostics)
      : list_(list), text_(list.file->text), diagnostics_(diagnostics), raw_(std::move(raw)) {}

  void run() {
    skip_shebang();
    while (next_ < raw_.size()) sift(raw_[next_++]);
    const auto size = static_cast<std::uint32_t>(text_.size());
    const std::uint32_t end = list_.tokens.empty() ? 0 : list_.tokens.back().end;
    for (; attached_docs_ < list_.docs.size(); ++attached_docs_) list_.docs[attached_docs_].before = size;
    list_.tokens.push_back({.kind = Tok::End, .starts_line = true, .begin = end, .end = end});
  }

 private:
  void sift(Token token) {
    switch (token.kind) {
      case Tok::LineComment: keep_doc(list_.text(token)); return;
      case Tok::OpenComment: block_comment(token); return;
      case Tok::UnclosedString: unclosed_string(token); return;
      case Tok::String:
        if (took_next_opening_quote(token)) return unclosed_string(token);
        break;
      case Tok::Unknown: token = unknown(token); break;
      default: break;
    }
    if (token.kind != Tok::Whitespace) add(token);
  }

  void skip_shebang() {
    if (raw_.size() < 2 || !without_byte_order_mark(text_).starts_with("#!")) return;
    if (raw_[1].kind != Tok::OpenBracket) skip_to(text_.find('\n'));
  }

  void skip_to(std::size_t offset) {
    while (next_ < raw_.size() && raw_[next_].begin < offset) ++next_;
  }

  /// A run of bad characters is one mistake, and so is a text in curly quotes.
  Token unknown(Token token) {
    const std::string_view first = list_.text(token);
    const bool is_quote = first == "“" || first == "‘" || first == "'";
    if (is_quote) {
      const std::string_view closer = first == "“" ? "”" : first == "‘" ? "’" : "'";
      constexpr std::size_t kLongestQuotation = 500;
      const std::string_view rest = text_.substr(token.end, kLongestQuotation);
      if (const std::size_t at = rest.substr(0, rest.find('\n')).find(closer); at != std::string_view::npos) {
        token.end += static_cast<std::uint32_t>(at + closer.size());
        skip_to(token.end);
      }
    }
    while (next_ < raw_.size() && raw_[next_].kind == Tok::Unknown && raw_[next_].begin == token.end) {
      token.end = raw_[next_++].end;
    }
    token.kind = report_unknown_character(list_, token, diagnostics_);
    return token;
  }

  /// After a missing quote, all later ones pair up wrongly, and only the last is left over.
  bool took_next_opening_quote(const Token& string) const {
    const bool is_left_over = raw_.back().kind == Tok::UnclosedString && !list_.text(raw_.back()).starts_with("r#");
    if (!is_left_over || list_.text(string).find('\n') == std::string_view::npos) return false;
    return !is_closer(raw_[next_].kind) && !is_any(raw_[next_].kind, Tok::Comma, Tok::Semicolon);
  }

  void unclosed_string(const Token& token) {
    diagnostics_.error(codes::kUnclosedString, {list_.file->id, token.begin, token.begin + 1},
                       "this string is never closed: its ending `{}` is missing", string_ending(list_.text(token)));
    swallow_rest(token);
  }

  void block_comment(Token comment) {
    for (int depth = 1; next_ < raw_.size();) {
      const Token& mark = raw_[next_++];
      depth += mark.kind == Tok::OpenComment ? 1 : -1;
      if (depth != 0) continue;
      keep_doc(text_.substr(comment.begin, mark.begin - comment.begin));
      return;
    }
    diagnostics_.error(codes::kUnclosedComment, list_.span(comment), "this comment is never closed: `*/` is missing")
        .note("comments nest, so each `/*` inside it needs a `*/` too");
    swallow_rest(comment);
  }

  /// Tells the later steps that the end of the file is lost, and has been reported.
  void swallow_rest(Token token) {
    token.kind = Tok::Invalid;
    token.end = static_cast<std::uint32_t>(text_.size());
    add(token);
    next_ = raw_.size();
  }

  void keep_doc(std::string_view comment) {
    if (comment.size() < 3) return;
    const bool is_inner = comment[2] == '!';
    const bool is_outer =
        comment[2] == comment[1] && (comment.size() == 3 ? comment[1] == '/' : comment[3] != comment[1]);
    if (!is_inner && !is_outer) return;
    comment.remove_prefix(3);
    if (comment.starts_with(' ')) comment.remove_prefix(1);
    if (comment.ends_with('\r')) comment.remove_suffix(1);
    list_.docs.push_back({.is_inner = is_inner, .text = comment});
  }

  void add(Token token) {
    const std::vector<Token>& tokens = list_.tokens;
    const std::uint32_t gap = tokens.empty() ? 0 : tokens.back().end;
    const std::size_t newline = text_.substr(gap, token.begin - gap).rfind('\n');
    token.starts_line = tokens.empty() || newline != std::string_view::npos;
    if (token.starts_line) {
      token.indent = indent_at(newline == std::string_view::npos ? 0 : gap + newline + 1);
    } else {
      token.indent = tokens.back().indent;
    }
    for (; attached_docs_ < list_.docs.size(); ++attached_docs_) list_.docs[attached_docs_].before = token.begin;
    list_.tokens.push_back(token);
  }

  std::uint32_t indent_at(std::size_t at) const {
    std::uint32_t width = 0;
    for (; text_[at] == ' ' || text_[at] == '\t'; ++at) width += text_[at] == ' ' ? 1 : 4;
    return width;
  }

  TokenList& list_;
  std::string_view text_;
  Diagnostics& diagnostics_;
  std::vector<Token> raw_;
  std::size_t next_ = 0;
  std::size_t attached_docs_ = 0;
};

TokenList unreadable(const SourceFile& file) {
  return {.file = &file, .tokens = {Token{}}, .damaged = {Span{file.id, 0, 0}}};
}

}  // namespace

bool TokenList::is_damaged(std::uint32_t offset) const {
  const auto after = std::ranges::upper_bound(damaged, offset, {}, &Span::begin);
  return after != damaged.begin() && offset <= std::prev(after)->end;
}

TokenList tokenize(const SourceFile& file, Diagnostics& diagnostics) {
  if (!check_encoding(file, diagnostics)) return unreadable(file);
  TokenList list{.file = &file};
  Lookout lookout;
  std::vector<Token> raw = scan(file.text, [&](const Token& token) { return lookout.sees_excess(token); });
  if (const auto& excess = lookout.excess()) {
    report_limit(diagnostics, excess->limit, list.span(excess->first));
    return unreadable(file);
  }
  Sifter(list, std::move(raw), diagnostics).run();
  balance_delimiters(list, diagnostics);
  if (const Token* deep = link_delimiters(list.tokens)) {
    report_limit(diagnostics, Limit::Nesting, list.span(*deep));
    return unreadable(file);
  }
  refine(list);
  link_delimiters(list.tokens);
  return list;
}

}  // namespace polyc::syntax
