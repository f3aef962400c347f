#include "front/syntax/lex/wording.h"

#include <map>
#include <ranges>
#include <variant>
#include <vector>

#include "front/syntax/fields.h"
#include "front/syntax/lex/token.h"

namespace polyc::syntax {
namespace {

/// Numbers the names that patterns bind, in the order of the source.
struct VariableNumbers {
  template <typename Part>
  void add(const Part& part) {
    if constexpr (std::same_as<Part, ast::NamePattern>) {
      // A constant or a case has the same syntax, and by convention a capital.
      const std::string& name = part.name.text;
      if (name[0] < 'A' || name[0] > 'Z') by_name.try_emplace(name, by_name.size());
    }
    if constexpr (ast::HasFields<Part>) {
      ast::for_each_field(part, [&](const auto& field) { add(field); });
    } else if constexpr (ast::IsNode<Part>) {
      std::visit([&](const auto& form) { add(form); }, part.form);
    } else if constexpr (requires { *part; }) {
      if (part) add(*part);
    } else if constexpr (std::ranges::range<Part>) {
      for (const auto& element : part) add(element);
    }
  }

  std::map<std::string_view, std::size_t> by_name;
};

std::vector<Token> tokens_but_comments(std::string_view text) {
  std::vector<Token> tokens = scan(text);
  std::erase_if(tokens, [](const Token& token) {
    return is_any(token.kind, Tok::LineComment, Tok::OpenComment, Tok::CloseComment);
  });
  return tokens;
}

void add_words(const std::vector<ast::Attribute>& terms, std::set<std::string_view>& names) {
  for (const ast::Attribute& term : terms) {
    const std::string_view path = term.text;
    if (term.is_bare_word()) names.insert(path.substr(path.rfind(':') + 1));
    add_words(term.args, names);
  }
}

}  // namespace

Wording wording_of(const ast::Item& item, const Sources& sources) {
  VariableNumbers variables;
  variables.add(item);
  Wording wording = {.text = item.name.text};
  // A kernel's attribute lists the types of its overloads.
  for (const ast::Attribute& attribute : item.attributes) add_words(attribute.args, wording.names);

  const std::string_view source = sources.text({item.span.file, item.name.span.end, item.span.end});
  const std::vector<Token> tokens = tokens_but_comments(source);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Tok before = i > 0 ? tokens[i - 1].kind : Tok::End;
    const Tok after = i + 1 < tokens.size() ? tokens[i + 1].kind : Tok::End;
    if (tokens[i].kind == Tok::Comma && is_closer(after)) continue;

    const std::string_view word = source.substr(tokens[i].begin, tokens[i].end - tokens[i].begin);
    const bool is_variable = variables.by_name.contains(word) && !is_any(before, Tok::Dot, Tok::PathSeparator);
    wording.text += is_variable ? '$' + std::to_string(variables.by_name.at(word)) : std::string(word);
    const bool may_be_called = is_any(after, Tok::OpenParen, Tok::PathSeparator);
    if (tokens[i].kind == Tok::Name && (may_be_called || (!is_variable && before != Tok::Dot))) {
      wording.names.insert(word.substr(word.starts_with("r#") ? 2 : 0));
    }
  }
  return wording;
}

}  // namespace polyc::syntax
