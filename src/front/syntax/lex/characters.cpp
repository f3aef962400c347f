// Faults in a file's bytes and characters.
#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/support/unicode.h"
#include "front/syntax/codes.h"
#include "front/syntax/lex/token.h"
#include "front/syntax/limits.h"

namespace polyc::syntax {
namespace {

bool looks_like_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
  // With no byte order mark, every other byte of ASCII text is zero.
  return text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0] == 0) == (text[2] == 0) &&
         (text[1] == 0) == (text[3] == 0);
}

/// A character that word processors and web pages put in place of an ASCII one.
struct Lookalike {
  char32_t code;
  std::string_view name;
  std::string_view ascii;
  Tok kind;  ///< To parse it as. Never an operator, whose meaning is read from its text.
};

constexpr auto kLookalikes = std::to_array<Lookalike>({
    {0x00A0, "a non-breaking space", " ", Tok::Whitespace},
    {0x202F, "a narrow non-breaking space", " ", Tok::Whitespace},
    {0x2002, "an en space", " ", Tok::Whitespace},
    {0x2003, "an em space", " ", Tok::Whitespace},
    {0x2009, "a thin space", " ", Tok::Whitespace},
    {0x3000, "an ideographic space", " ", Tok::Whitespace},
    {0x200B, "a zero-width space", "", Tok::Whitespace},
    {0x2018, "a curly quote", "'", Tok::Invalid},
    {0x2019, "a curly quote", "'", Tok::Invalid},
    {0x201C, "a curly quote", "\"", Tok::Invalid},
    {0x201D, "a curly quote", "\"", Tok::Invalid},
    {0x2212, "a Unicode minus sign", "-", Tok::Invalid},
    {0x2013, "an en dash", "-", Tok::Invalid},
    {0x2014, "an em dash", "-", Tok::Invalid},
    {0x00D7, "a multiplication sign", "*", Tok::Invalid},
    {0x00F7, "a division sign", "/", Tok::Invalid},
    {0x2264, "a less-than-or-equal sign", "<=", Tok::Invalid},
    {0x2265, "a greater-than-or-equal sign", ">=", Tok::Invalid},
    {0x2260, "a not-equal sign", "!=", Tok::Invalid},
    {0x2192, "an arrow", "->", Tok::Arrow},
    {0x21D2, "a double arrow", "=>", Tok::FatArrow},
    {0x2026, "an ellipsis", "..", Tok::Invalid},
    {0x037E, "a Greek question mark", ";", Tok::Semicolon},
    {0xFF1B, "a full-width semicolon", ";", Tok::Semicolon},
    {0xFF0C, "a full-width comma", ",", Tok::Comma},
    {0xFF1A, "a full-width colon", ":", Tok::Colon},
    {0xFF08, "a full-width parenthesis", "(", Tok::OpenParen},
    {0xFF09, "a full-width parenthesis", ")", Tok::CloseParen},
});

}  // namespace

bool check_encoding(const SourceFile& file, Diagnostics& diagnostics) {
  const std::string_view text = file.text;
  const Span start{file.id, 0, 0};
  if (text.size() > kMaxFileBytes) {
    diagnostics.error(codes::kLimit, start, "this file is past the limit of 16 MiB of source")
        .help("split it into modules, or pass large tables to the kernel as buffers");
    return false;
  }
  if (looks_like_utf16(text)) {
    diagnostics.error(codes::kEncoding, start, "this file is in UTF-16, but source must be UTF-8")
        .help("save it again as UTF-8");
    return false;
  }
  // Otherwise its first comment would silently swallow all the rest.
  if (text.find('\n') == std::string_view::npos && text.find('\r') < text.find_last_not_of('\r') + 1) {
    diagnostics.error(codes::kEncoding, start, "this file's lines end in a carriage return alone")
        .help("save it again with LF or CRLF line endings");
    return false;
  }
  for (std::size_t at = 0; at < text.size();) {
    if (const Character next = first_character(text.substr(at)); next.code != kReplacementCharacter || next.size > 1) {
      at += next.size;
      continue;
    }
    const auto offset = static_cast<std::uint32_t>(at);
    diagnostics
        .error(codes::kEncoding, {file.id, offset, offset + 1}, "this file is not valid UTF-8: found the byte 0x{:02X}",
               static_cast<unsigned char>(text[at]))
        .help("save it again as UTF-8");
    return false;
  }
  return true;
}

Tok report_unknown_character(const TokenList& list, const Token& token, Diagnostics& diagnostics) {
  const Span span = list.span(token);
  const std::string_view text = list.text(token);
  const auto [code, size] = first_character(text);
  const auto number = static_cast<std::uint32_t>(code);
  if (const auto* like = std::ranges::find(kLookalikes, code, &Lookalike::code); like != kLookalikes.end()) {
    const std::string_view shown = like->ascii == " " ? "a plain space" : like->ascii;
    const std::string title = like->ascii.empty()             ? "remove it"
                              : like->kind == Tok::Whitespace ? fmt::format("write {}", shown)
                                                              : fmt::format("write `{}`", shown);
    diagnostics
        .error(codes::kUnknownCharacter, span, "{} (U+{:04X}) can stand only in comments and strings", like->name,
               number)
        .fix(title, {span.file, span.begin, span.begin + static_cast<std::uint32_t>(size)}, std::string(like->ascii));
    return like->kind;
  }
  if (code < ' ' || (code >= 0x7F && code < 0xA0)) {
    diagnostics.error(codes::kUnknownCharacter, span, "unexpected control character U+{:04X}", number);
  } else {
    Diagnostic& error =
        diagnostics.error(codes::kUnknownCharacter, span, "unexpected character `{}`", text.substr(0, size));
    if (code == '~') error.fix("bitwise negation is written `!`", span, "!");
  }
  return Tok::Invalid;
}

}  // namespace polyc::syntax
