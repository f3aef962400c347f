#include "driver/lsp/analysis/tokens.h"

#include <algorithm>
#include <cctype>

#include "driver/lsp/analysis/name_index.h"
#include "front/syntax/lex/token.h"
#include "front/syntax/tree/format_string.h"

namespace polyc::lsp {
namespace {

using syntax::Tok;
using syntax::Token;

std::vector<ast::Name> placeholders_in(std::string_view string, Span span) {
  Diagnostics ignored;
  const auto content = syntax::decode_string(string, span, ignored);
  const auto format = content ? syntax::parse_format_string(*content, ignored) : std::nullopt;
  std::vector<ast::Name> names;
  if (!format) return names;
  for (const syntax::Placeholder& placeholder : format->placeholders) names.push_back(placeholder.name);
  return names;
}

/// Where a format may mean `name`, however malformed it is.
void find_braced(std::string_view string, Span span, std::string_view name, std::vector<Span>& found) {
  for (std::size_t at = string.find('{'); at != std::string_view::npos; at = string.find('{', at + 1)) {
    const std::string_view rest = string.substr(at + 1);
    if (rest.starts_with('{')) ++at;
    if (!rest.starts_with(name) || (rest.size() > name.size() && is_name_part(rest[name.size()]))) continue;
    const auto begin = static_cast<std::uint32_t>(span.begin + at + 1);
    found.push_back({span.file, begin, begin + static_cast<std::uint32_t>(name.size())});
  }
}

}  // namespace

std::vector<ast::Name> placeholders_beside(const Sources& sources, Span extent, Span inside) {
  if (inside.begin == 0 || sources.file(inside.file).text[inside.begin - 1] != '{') return {};
  for (const Token& token : syntax::scan(sources.text(extent))) {
    const Span span{extent.file, extent.begin + token.begin, extent.begin + token.end};
    if (token.kind == Tok::String && overlaps(span, inside)) return placeholders_in(sources.text(span), span);
  }
  return {};
}

std::vector<Span> mentions_of(const SourceFile& file, std::string_view name) {
  std::vector<Span> found;
  if (file.text.find(name) == std::string::npos) return found;
  Diagnostics ignored;
  const syntax::TokenList list = syntax::tokenize(file, ignored);
  const std::vector<Token>& tokens = list.tokens;
  std::size_t attribute_end = 0;
  for (std::size_t at = 0; tokens[at].kind != Tok::End; ++at) {
    const Tok next = tokens[at + 1].kind;
    const std::string_view text = list.text(tokens[at]);
    if (syntax::is_any(tokens[at].kind, Tok::Pound, Tok::InnerPound) && next == Tok::OpenBracket) {
      attribute_end = tokens[at + 1].closer;
    }
    // Of an attribute's words, only those in a kernel's lists of types are looked up.
    if (at < attribute_end) {
      const bool opens_list = tokens[at].kind == Tok::Eq && next == Tok::OpenBracket;
      for (std::size_t inner = at + 1; opens_list && inner < tokens[at + 1].closer; ++inner) {
        if (list.text(tokens[inner]) == name) found.push_back(list.span(tokens[inner]));
      }
    } else if (tokens[at].kind == Tok::String) {
      find_braced(text, list.span(tokens[at]), name, found);
    } else if (tokens[at].kind == Tok::Name && !syntax::is_any(next, Tok::MacroBang, Tok::MatchesBang)) {
      if (text == name || (text.starts_with("r#") && text.substr(2) == name)) found.push_back(list.span(tokens[at]));
    } else if (syntax::is_any(tokens[at].kind, Tok::Invalid, Tok::UnknownMacro, Tok::BraceMacro, Tok::MacroRules)) {
      if (text.find(name) != std::string_view::npos) found.push_back(list.span(tokens[at]));
    }
  }
  // A file that can't be read at all has no tokens.
  if (tokens.size() == 1 && !list.damaged.empty()) found.push_back({file.id});
  return found;
}

bool is_name_part(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

bool is_name(std::string_view text) {
  const std::vector<Token> tokens = syntax::scan(text);
  return tokens.size() == 1 && tokens[0].kind == Tok::Name && tokens[0].begin == 0 && tokens[0].end == text.size();
}

std::string spelled(const std::string& name) {
  const std::vector<Token> tokens = syntax::scan(name);
  const bool is_reserved = tokens.size() == 1 && syntax::is_keyword(tokens[0].kind) &&
                           !syntax::is_any(tokens[0].kind, Tok::SelfValue, Tok::SelfType, Tok::Super, Tok::Crate);
  return is_reserved ? "r#" + name : name;
}

}  // namespace polyc::lsp
