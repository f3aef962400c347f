// The tokens of a file, as the parser gets them.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/support/diagnostics.h"
#include "base/support/source.h"
#include "grammar/symbols.h"

namespace polyc::syntax {

using TokenIndex = std::uint32_t;

struct Token {
  Tok kind = Tok::End;
  bool starts_line = false;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t indent = 0;  ///< Of the token's line.
  TokenIndex closer = 0;     ///< For an opening delimiter in a finished `TokenList`.
};

template <typename... Kinds>
constexpr bool is_any(Tok kind, Kinds... kinds) {
  return ((kind == kinds) || ...);
}
constexpr bool is_opener(Tok kind) { return is_any(kind, Tok::OpenParen, Tok::OpenBracket, Tok::OpenBrace); }
constexpr bool is_closer(Tok kind) { return is_any(kind, Tok::CloseParen, Tok::CloseBracket, Tok::CloseBrace); }
/// The lexer grammar lists the keywords together.
constexpr bool is_keyword(Tok kind) { return kind >= Tok::As && kind <= Tok::Reserved; }
constexpr bool is_item_keyword(Tok kind) {
  return is_any(kind, Tok::Pub, Tok::Fn, Tok::Struct, Tok::Enum, Tok::Const, Tok::Static, Tok::Type, Tok::Trait,
                Tok::Impl, Tok::Mod, Tok::Use, Tok::Extern, Tok::Poly, Tok::Enumset);
}

struct DocComment {
  std::uint32_t before = 0;  ///< Where the next token begins.
  bool is_inner = false;
  std::string_view text;
};

/// Delimiters are balanced and within the limit on nesting, and the last token is `End`.
struct TokenList {
  const SourceFile* file = nullptr;
  std::vector<Token> tokens;
  std::vector<DocComment> docs;
  std::set<std::string_view> defined_macros;
  std::vector<Span> damaged;          ///< In order: items whose delimiters were mended by guesswork, and reported.
  std::set<std::uint32_t> unmatched;  ///< Where the delimiters at fault begin.
  bool is_hopeful = false;            ///< See `Recovery`.

  Span span(const Token& token) const { return {file->id, token.begin, token.end}; }
  std::string_view text(const Token& token) const {
    return std::string_view(file->text).substr(token.begin, token.end - token.begin);
  }
  bool is_damaged(std::uint32_t offset) const;
  bool has_unmatched(Span extent) const {
    return unmatched.lower_bound(extent.begin) != unmatched.lower_bound(extent.end);
  }
};

/// Reports what is wrong with the file's size, encoding, characters and delimiters. A file that can't be read at all
/// has no tokens but `End`, and is damaged.
TokenList tokenize(const SourceFile& file, Diagnostics& diagnostics);

// The steps of `tokenize`, in order.

/// Whether the file is small enough, and in UTF-8.
bool check_encoding(const SourceFile& file, Diagnostics& diagnostics);
/// Runs the lexer grammar over valid UTF-8. Gives each token's kind and place, comments too, and no `End`.
/// Stops at the first token that `is_last` picks.
std::vector<Token> scan(std::string_view text, const std::function<bool(const Token&)>& is_last = {});
/// What closes the string that begins `string`: a quote, and for a raw one as many `#` as it opens with.
std::string string_ending(std::string_view string);
/// Reports a character that starts no token, and gives the kind of token that was probably meant: `Whitespace` for
/// none.
Tok report_unknown_character(const TokenList& list, const Token& token, Diagnostics& diagnostics);
/// Adds and drops delimiters until they balance.
void balance_delimiters(TokenList& list, Diagnostics& diagnostics);
/// Sets each `Token::closer`. Gives the first opener that is nested too deep, if any.
const Token* link_delimiters(std::vector<Token>& tokens);
/// Gives tokens the finer kinds that the lexer grammar lists under `tokens`.
void refine(TokenList& list);

}  // namespace polyc::syntax
