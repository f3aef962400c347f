// Settles, from a token's neighbours, what the parser would otherwise have to look far ahead for.
#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "front/syntax/lex/token.h"
#include "front/syntax/macros.h"

namespace polyc::syntax {
namespace {

bool is_decimal(std::string_view text) { return text.find_first_not_of("0123456789_") == std::string_view::npos; }

class Refiner {
 public:
  explicit Refiner(TokenList& list) : list_(list), in_(list.tokens) { out_.reserve(in_.size() + in_.size() / 8); }

  std::vector<Token> run() {
    while (next_ < in_.size()) refine(in_[next_++]);
    return std::move(out_);
  }

 private:
  /// Counts from the token after the current one.
  const Token& ahead(std::size_t count = 0) const { return in_[std::min(next_ + count, in_.size() - 1)]; }
  Tok behind(std::size_t count = 0) const {
    return count < out_.size() ? out_[out_.size() - 1 - count].kind : Tok::End;
  }

  void refine(Token token) {
    switch (token.kind) {
      case Tok::Joined: split_operator(token); return;
      case Tok::Bang:
        if (behind() == Tok::Name && is_opener(ahead().kind)) return macro_call(token);
        break;
      case Tok::Float:
        if (behind() == Tok::Dot) return split_tuple_indices(token);
        break;
      case Tok::Integer: join_trailing_point(token); break;
      case Tok::Name: contextual_keyword(token); break;
      case Tok::PathSeparator: token.kind = path_separator(); break;
      case Tok::Else:
        if (!is_any(behind(), Tok::CloseBrace, Tok::BraceMacro)) token.kind = Tok::LetElse;
        break;
      case Tok::Async:
        if (ahead().kind == Tok::Move) ++next_;
        break;
      case Tok::CloseBrace: add_empty(Tok::Last); break;
      default: break;
    }
    out_.push_back(token);
    if (!statement_macro_ends_.empty() && statement_macro_ends_.back() == next_) {
      statement_macro_ends_.pop_back();
      add_empty(Tok::Semicolon);
    }
  }

  void add_empty(Tok kind) { out_.push_back({.kind = kind, .begin = out_.back().end, .end = out_.back().end}); }

  void add_part(const Token& whole, Tok kind, std::size_t offset, std::size_t length) {
    const auto begin = static_cast<std::uint32_t>(whole.begin + offset);
    out_.push_back({.kind = kind,
                    .starts_line = whole.starts_line && offset == 0,
                    .begin = begin,
                    .end = static_cast<std::uint32_t>(begin + length),
                    .indent = whole.indent});
  }

  void split_operator(const Token& token) {
    const std::string_view text = list_.text(token);
    for (std::size_t at = 0; at < text.size(); ++at) {
      const bool is_joint = at + 1 < text.size();
      Tok kind = Tok::Eq;
      if (text[at] == '>') kind = is_joint ? Tok::JointGt : Tok::Gt;
      if (text[at] == '<') kind = is_joint ? Tok::JointLt : Tok::Lt;
      if (text[at] == '&') kind = is_joint ? Tok::JointAnd : Tok::And;
      if (text[at] == '|') kind = is_joint ? Tok::JointOr : Tok::Or;
      add_part(token, kind, at, 1);
    }
  }

  /// `t.0.1`.
  void split_tuple_indices(const Token& token) {
    const std::string_view text = list_.text(token);
    const std::size_t point = text.find('.');
    if (point == std::string_view::npos) return add_part(token, Tok::Integer, 0, text.size());
    add_part(token, Tok::Integer, 0, point);
    add_part(token, Tok::Dot, point, 1);
    add_part(token, Tok::Integer, point + 1, text.size() - point - 1);
  }

  /// `1.`, but not `1.max(2)`.
  void join_trailing_point(Token& token) {
    const Token& point = ahead();
    if (point.kind != Tok::Dot || point.begin != token.end || behind() == Tok::Dot) return;
    const Token& after = ahead(1);
    const bool is_member =
        after.begin == point.end && (is_any(after.kind, Tok::Name, Tok::Underscore) || is_keyword(after.kind));
    if (is_member || !is_decimal(list_.text(token))) return;
    token.kind = Tok::Float;
    token.end = in_[next_++].end;
  }

  Tok path_separator() const {
    if (ahead().kind == Tok::OpenBracket) return Tok::Selector;
    const std::string_view next = list_.text(ahead());
    return next == "<" || next == "<<" ? Tok::Turbofish : Tok::PathSeparator;
  }

  void contextual_keyword(Token& token) {
    const std::string_view text = list_.text(token);
    const Tok next = ahead().kind;
    if (text == "poly" && begins_poly_fn()) token.kind = Tok::Poly;
    if (text == "enumset" && next == Tok::Name) token.kind = Tok::Enumset;
    if (text == "union" && next == Tok::Name) token.kind = Tok::Union;
    if (text == "safe" && is_any(next, Tok::Fn, Tok::Static)) token.kind = Tok::Safe;
    if (text == "raw" && behind() == Tok::And && is_any(next, Tok::Const, Tok::Mut)) token.kind = Tok::Raw;
    if (text == "macro_rules" && next == Tok::Bang && ahead(1).kind == Tok::Name && is_opener(ahead(2).kind)) {
      list_.defined_macros.insert(list_.text(ahead(1)));
      next_ = ahead(2).closer + 1;
      if (in_[next_ - 1].kind != Tok::CloseBrace && ahead().kind == Tok::Semicolon) ++next_;
      token.kind = Tok::MacroRules;
      token.end = in_[next_ - 1].end;
    }
  }

  /// `poly < limit` is a comparison, so only a `fn` further on makes a keyword of it.
  bool begins_poly_fn() const {
    if (ahead().kind != Tok::Lt) return is_any(ahead().kind, Tok::Fn, Tok::Const, Tok::Unsafe, Tok::Async);
    for (std::size_t count = 1;; ++count) {
      const Token& token = ahead(count);
      if (token.kind == Tok::Fn) return true;
      if (is_any(token.kind, Tok::End, Tok::Semicolon, Tok::OpenBrace, Tok::CloseBrace)) return false;
      if (list_.text(token) == "poly" && ahead(count + 1).kind == Tok::Lt) return false;
    }
  }

  void macro_call(Token bang) {
    const Macro* macro = find_macro(list_.text(out_.back()));
    Token& opener = in_[next_];
    Token& closer = in_[opener.closer];
    const bool has_braces = opener.kind == Tok::OpenBrace;
    std::size_t path_length = 1;
    while (behind(path_length) == Tok::PathSeparator) {
      path_length += is_any(behind(path_length + 1), Tok::Name, Tok::Crate, Tok::SelfValue, Tok::Super) ? 2 : 1;
    }
    if (macro == nullptr) {
      out_.resize(out_.size() - path_length + 1);
      out_.back().kind = has_braces ? Tok::BraceMacro : Tok::UnknownMacro;
      out_.back().end = closer.end;
      next_ = opener.closer + 1;
      return;
    }
    // A call in braces is a whole statement, as a block is.
    if (has_braces && is_any(behind(path_length), Tok::OpenBrace, Tok::CloseBrace, Tok::Semicolon) &&
        !is_any(in_[opener.closer + 1].kind, Tok::Semicolon, Tok::CloseBrace, Tok::Dot, Tok::Question)) {
      statement_macro_ends_.push_back(opener.closer + 1);
    }
    opener.kind = Tok::OpenParen;
    closer.kind = Tok::CloseParen;
    bang.kind = macro->kind == Macro::Kind::Matches ? Tok::MatchesBang : Tok::MacroBang;
    out_.push_back(bang);
  }

  TokenList& list_;
  std::vector<Token>& in_;
  std::vector<Token> out_;
  std::size_t next_ = 0;
  std::vector<std::size_t> statement_macro_ends_;
};

}  // namespace

void refine(TokenList& list) { list.tokens = Refiner(list).run(); }

}  // namespace polyc::syntax
