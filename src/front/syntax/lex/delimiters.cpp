// Matches delimiters. Where they don't match, indentation shows what was meant.
#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/lex/token.h"
#include "front/syntax/limits.h"

namespace polyc::syntax {
namespace {

Tok closer_of(Tok opener) {
  if (opener == Tok::OpenParen) return Tok::CloseParen;
  return opener == Tok::OpenBracket ? Tok::CloseBracket : Tok::CloseBrace;
}

std::string closer_text(Tok opener) {
  if (opener == Tok::OpenParen) return ")";
  return opener == Tok::OpenBracket ? "]" : "}";
}

bool is_balanced(std::span<const Token> tokens) {
  std::vector<Tok> awaited;
  for (const Token& token : tokens) {
    if (is_opener(token.kind)) awaited.push_back(closer_of(token.kind));
    if (!is_closer(token.kind)) continue;
    if (awaited.empty() || awaited.back() != token.kind) return false;
    awaited.pop_back();
  }
  return awaited.empty();
}

/// Balances the tokens of one top-level item, and reports the first fault in them.
class Mender {
 public:
  Mender(TokenList& list, std::vector<Token>& out, Diagnostics& diagnostics, bool is_reported)
      : list_(list), out_(out), diagnostics_(diagnostics), is_reported_(is_reported) {}

  void run(std::span<const Token> tokens) {
    is_indented_ = std::ranges::any_of(tokens, [](const Token& token) { return token.indent != 0; });
    for (const Token& token : tokens) {
      while (!open_.empty() && is_outside(token, open_.back())) abandon(token);
      if (is_closer(token.kind)) {
        close(token);
      } else {
        add(token);
      }
    }
    while (!open_.empty()) abandon(tokens.back());
  }

 private:
  struct Group {
    Token opener;
    std::uint32_t indent;  ///< Of the line where the opener's statement starts.
  };

  bool is_outside(const Token& token, const Group& group) const {
    if (token.kind == Tok::Semicolon && group.opener.kind == Tok::OpenParen) return true;
    if (!token.starts_line || !is_indented_) return false;
    return is_closer(token.kind) ? token.indent < group.indent : token.indent <= group.indent;
  }

  void add(const Token& token) {
    const bool starts_statement =
        out_.empty() || is_opener(out_.back().kind) ||
        is_any(out_.back().kind, Tok::Semicolon, Tok::Comma, Tok::CloseBrace, Tok::CloseBracket);
    statement_indent_ = starts_statement ? token.indent : std::min(statement_indent_, token.indent);
    if (is_opener(token.kind)) open_.push_back({token, statement_indent_});
    out_.push_back(token);
  }

  void close(const Token& token) {
    if (token.kind == Tok::CloseBrace) {
      while (!open_.empty() && open_.back().opener.kind != Tok::OpenBrace) abandon(token);
    }
    const bool matches = !open_.empty() && closer_of(open_.back().opener.kind) == token.kind;
    if (!matches) list_.unmatched.insert(token.begin);
    if (!matches && (open_.empty() || open_.back().opener.kind == Tok::OpenBrace)) {
      report_stray(token);
      return;
    }
    if (!matches) report_mismatch(token);
    if (token.starts_line && token.indent > open_.back().indent && early_closer_ == nullptr) early_closer_ = &token;
    Token closer = token;
    closer.kind = closer_of(open_.back().opener.kind);
    pop(closer);
  }

  void pop(const Token& closer) {
    statement_indent_ = open_.back().indent;
    open_.pop_back();
    out_.push_back(closer);
  }

  /// Supplies the closer of the innermost group, which can't reach as far as `outside`.
  void abandon(const Token& outside) {
    const Token opener = open_.back().opener;
    list_.unmatched.insert(opener.begin);
    const std::uint32_t at = out_.back().end;
    if (!std::exchange(is_reported_, true)) {
      const std::string closer = closer_text(opener.kind);
      Diagnostic& error = diagnostics_.error(codes::kDelimiter, list_.span(opener),
                                             "unclosed delimiter: this `{}` has no `{}`", list_.text(opener), closer);
      error.caret("opened here").fix(fmt::format("add `{}`", closer), {list_.file->id, at, at}, closer);
      if (outside.begin >= at) error.label(list_.span(outside), "it should be closed before this");
    }
    pop({.kind = closer_of(opener.kind), .begin = at, .end = at});
  }

  void report_stray(const Token& token) {
    if (std::exchange(is_reported_, true)) return;
    Diagnostic& error = diagnostics_.error(codes::kDelimiter, list_.span(token), "unexpected closing delimiter `{}`",
                                           list_.text(token));
    error.caret("nothing is open for this to close");
    if (early_closer_ != nullptr) {
      error.label(list_.span(*early_closer_), "going by its indentation, this one is extra or lacks its opener");
    } else {
      error.fix("remove it", list_.span(token), "");
    }
  }

  void report_mismatch(const Token& token) {
    if (std::exchange(is_reported_, true)) return;
    const Token& opener = open_.back().opener;
    const std::string closer = closer_text(opener.kind);
    diagnostics_
        .error(codes::kDelimiter, list_.span(token), "mismatched closing delimiter: expected `{}`, found `{}`", closer,
               list_.text(token))
        .label(list_.span(opener), "unclosed delimiter")
        .fix(fmt::format("write `{}`", closer), list_.span(token), closer);
  }

  TokenList& list_;
  std::vector<Token>& out_;
  Diagnostics& diagnostics_;
  bool is_reported_;
  bool is_indented_ = false;
  std::vector<Group> open_;
  std::uint32_t statement_indent_ = 0;
  const Token* early_closer_ = nullptr;
};

bool starts_top_level_item(const TokenList& list, const Token& token) {
  if (!token.starts_line || token.indent != 0) return false;
  const std::string_view text = list.text(token);
  return is_item_keyword(token.kind) || token.kind == Tok::Pound || text == "poly" || text == "enumset";
}

}  // namespace

void balance_delimiters(TokenList& list, Diagnostics& diagnostics) {
  if (is_balanced(list.tokens)) return;
  std::vector<Token> out;
  const auto end = std::prev(list.tokens.end());
  for (auto first = list.tokens.begin(); first != end;) {
    const auto next =
        std::find_if(std::next(first), end, [&](const Token& token) { return starts_top_level_item(list, token); });
    const std::span<const Token> item(first, next);
    if (is_balanced(item)) {
      out.insert(out.end(), first, next);
    } else {
      const bool is_reported = std::ranges::find(item, Tok::Invalid, &Token::kind) != item.end();
      Mender(list, out, diagnostics, is_reported).run(item);
      list.damaged.push_back(list.span(item.front()).to(list.span(item.back())));
    }
    first = next;
  }
  out.push_back(*end);
  list.tokens = std::move(out);
}

const Token* link_delimiters(std::vector<Token>& tokens) {
  std::vector<TokenIndex> open;
  for (TokenIndex at = 0; at < tokens.size(); ++at) {
    if (is_opener(tokens[at].kind)) {
      // The outermost pair belongs to the item, and what it holds is at depth zero.
      if (open.size() > kMaxNesting) return &tokens[at];
      open.push_back(at);
    } else if (is_closer(tokens[at].kind)) {
      tokens[open.back()].closer = at;
      open.pop_back();
    }
  }
  return nullptr;
}

}  // namespace polyc::syntax
