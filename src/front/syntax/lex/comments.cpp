#include "front/syntax/lex/comments.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/support/diagnostics.h"
#include "base/support/unicode.h"
#include "front/syntax/codes.h"

namespace polyc::syntax {
namespace {

bool changes_direction(char32_t code) {
  return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

Span span_of(const DocComment& doc, const SourceFile& file) {
  const auto begin = static_cast<std::uint32_t>(doc.text.data() - file.text.data());
  return {file.id, begin, begin + static_cast<std::uint32_t>(doc.text.size())};
}

bool is_in_doc(const TokenList& list, std::uint32_t offset) {
  const auto doc = std::ranges::upper_bound(list.docs, offset, {},
                                            [&](const DocComment& each) { return span_of(each, *list.file).end; });
  return doc != list.docs.end() && span_of(*doc, *list.file).begin <= offset;
}

}  // namespace

void report_text_direction(const TokenList& list, Diagnostics& diagnostics) {
  // All of them start with this byte.
  constexpr char kLead = '\xE2';
  if (list.tokens.size() == 1 && !list.damaged.empty()) return;
  const std::string_view text = list.file->text;
  for (std::size_t at = text.find(kLead); at != std::string_view::npos; at = text.find(kLead, at + 1)) {
    const auto [code, size] = first_character(text.substr(at));
    if (!changes_direction(code)) continue;
    const auto offset = static_cast<std::uint32_t>(at);
    const auto token = std::ranges::upper_bound(list.tokens, offset, {}, &Token::end);
    const bool is_in_token = token != list.tokens.end() && token->begin <= offset;
    if (is_in_token && token->kind != Tok::String) continue;
    diagnostics
        .error(is_in_token || is_in_doc(list, offset) ? codes::kDirectionInLiteral : codes::kDirectionInComment,
               {list.file->id, offset, offset + static_cast<std::uint32_t>(size)},
               "the invisible character U+{:04X} changes the direction of the text in this {}",
               static_cast<std::uint32_t>(code), is_in_token ? "string" : "comment")
        .help(is_in_token ? "remove it, or write it as `\\u{…}`" : "remove it");
    // They come in pairs, which are one mistake.
    at = text.find('\n', at);
    if (at == std::string_view::npos) return;
  }
}

void report_stray_docs(const TokenList& list, Diagnostics& diagnostics) {
  const DocComment* reported = nullptr;
  for (const DocComment& doc : list.docs) {
    // The last token is `End`, which stands before the comments that follow all else.
    const auto next =
        std::ranges::lower_bound(list.tokens.begin(), list.tokens.end() - 1, doc.before, {}, &Token::begin);
    const bool is_stray =
        doc.is_inner
            ? next != list.tokens.begin() &&
                  !is_any(std::prev(next)->kind, Tok::OpenBrace, Tok::CloseBracket, Tok::Last)
            : is_closer(next->kind) || is_any(next->kind, Tok::End, Tok::Comma, Tok::Semicolon, Tok::Else, Tok::Dot);
    if (!is_stray || (reported != nullptr && reported->before == doc.before)) continue;
    reported = &doc;
    diagnostics.error(codes::kStrayDocComment, span_of(doc, *list.file), "this documentation comment documents nothing")
        .note(doc.is_inner ? "`//!` documents what is around it, and must come before all else there"
                           : "`///` documents what follows it")
        .help("write an ordinary comment, with `//`");
  }
}

}  // namespace polyc::syntax
