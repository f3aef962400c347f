// Mutates a program by its phrases, as the compiler's parser finds them. A change of bytes seldom gets past the parser.
#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "forms.h"
#include "front/syntax/parser/parse_tree.h"
#include "target.h"

namespace polyc::fuzz {
namespace {

using syntax::Rule;

struct Phrase {
  Rule rule = Rule::file;
  std::size_t begin = 0;
  std::string_view text;
};

/// What follows a phrase of this rule in a list, if such phrases stand in lists.
const char* separator_of(Rule rule) {
  using enum Rule;
  constexpr std::array kBare{statement, listedItem, arm, attribute, postfix, prefix, qualifier};
  constexpr std::array kWithComma{parameter,    variant,    namedField, tupleField,   enumCase,     enumsetCase,
                                  genericParam, genericArg, predicate,  fieldPattern, closureParam, fieldInit};
  if (std::ranges::count(kBare, rule) != 0) return " ";
  return std::ranges::count(kWithComma, rule) != 0 ? ", " : nullptr;
}

class Program {
 public:
  explicit Program(std::string_view text) : text_(text) {
    Sources sources;
    Diagnostics ignored;
    const syntax::TokenList list = syntax::tokenize(sources.add("", std::string(text)), ignored);
    for (const syntax::Token& token : list.tokens) {
      if (token.kind == syntax::Tok::Name) add(Rule::word, token.begin, token.end);
    }
    for (const auto& entry : syntax::parse_tokens(list, ignored).entries) {
      if (entry.is_token || entry.is_broken || entry.first_token >= entry.end_token) continue;
      add(entry.rule, list.tokens[entry.first_token].begin, list.tokens[entry.end_token - 1].end);
    }
  }

  const std::vector<Phrase>& all() const { return all_; }
  const std::vector<Phrase>& of(Rule rule) { return by_rule_[rule]; }

  std::string with(const Phrase& old, std::string_view replacement) const {
    return std::string(text_).replace(old.begin, old.text.size(), replacement);
  }

 private:
  void add(Rule rule, std::size_t begin, std::size_t end) {
    if (begin < end) by_rule_[rule].push_back(all_.emplace_back(Phrase{rule, begin, text_.substr(begin, end - begin)}));
  }

  std::string_view text_;
  std::vector<Phrase> all_;
  std::map<Rule, std::vector<Phrase>> by_rule_;
};

/// Each mutation gives nothing if it finds no phrase to change.
class Mutator {
 public:
  Mutator(std::string_view text, unsigned seed) : program_(text), random_(seed) {}

  std::string mutate() {
    for (int attempt = 0; attempt < kAttempts && !program_.all().empty(); ++attempt) {
      const Phrase old = any(program_.all());
      const Phrase other = any(program_.of(old.rule));
      const char* separator = separator_of(old.rule);
      if (!forms_of(old.rule).empty() && below(3) != 0) return program_.with(old, from_form(old));
      if (separator != nullptr && below(3) == 0) return without(old);
      if (other.text != old.text && below(3) == 0) return put(old, other);
    }
    return {};
  }

  /// Most of another program's names mean nothing here, so a phrase is the likelier the fewer of them it has.
  std::string cross(Program donor) {
    std::set<std::string_view> names;
    for (const Phrase& name : program_.of(Rule::word)) names.insert(name.text);
    for (int attempt = 0; attempt < kAttempts && !donor.all().empty(); ++attempt) {
      const Phrase other = any(donor.all());
      const std::size_t strangers = std::ranges::count_if(donor.of(Rule::word), [&](const Phrase& name) {
        return name.begin >= other.begin && name.begin < other.begin + other.text.size() && !names.contains(name.text);
      });
      if (program_.of(other.rule).empty() || below(1 + 8 * strangers) != 0) continue;
      if (const Phrase old = any(program_.of(other.rule)); old.text != other.text) return put(old, other);
    }
    return {};
  }

 private:
  static constexpr int kAttempts = 100;

  std::size_t below(std::size_t limit) { return random_() % limit; }
  Phrase any(const std::vector<Phrase>& phrases) { return phrases[below(phrases.size())]; }

  /// In place of `old`, or before it in its list.
  std::string put(const Phrase& old, const Phrase& other) {
    std::string text(other.text);
    const char* separator = separator_of(old.rule);
    if (separator != nullptr && below(2) == 0) text.append(separator).append(old.text);
    return program_.with(old, text);
  }

  std::string without(const Phrase& old) const {
    std::string text = program_.with(old, "");
    if (*separator_of(old.rule) == ',' && text[old.begin] == ',') text.erase(old.begin, 1);
    return text;
  }

  std::string_view filling(char hole, const Phrase& old) {
    static const std::map<char, std::pair<Rule, std::string_view>> kHoles = {{'e', {Rule::expr, "0"}},
                                                                             {'t', {Rule::type, "u8"}},
                                                                             {'p', {Rule::singlePattern, "_"}},
                                                                             {'s', {Rule::statement, ";"}},
                                                                             {'n', {Rule::word, "x"}}};
    if (hole == '$') return old.text;
    const auto& [rule, fallback] = kHoles.at(hole);
    return program_.of(rule).empty() ? fallback : any(program_.of(rule)).text;
  }

  std::string from_form(const Phrase& old) {
    std::string_view form = forms_of(old.rule);
    for (auto skipped = below(std::ranges::count(form, '~') + 1); skipped > 0; --skipped) {
      form.remove_prefix(form.find('~') + 1);
    }
    std::string text;
    for (std::size_t at = 0; at < form.size() && form[at] != '~'; ++at) {
      text += form[at] == '$' ? filling(form[++at], old) : form.substr(at, 1);
    }
    return text;
  }

  Program program_;
  std::mt19937 random_;
};

/// Zero if it doesn't fit.
std::size_t copy_to(std::uint8_t* out, std::size_t max_size, std::string_view text) {
  if (text.size() > max_size) return 0;
  std::ranges::copy(text, out);
  return text.size();
}

}  // namespace
}  // namespace polyc::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  using namespace polyc::fuzz;
  // One in eight is of bytes, for the lexer and for the parser's recovery.
  const std::size_t written = seed % 8 == 0 ? 0 : copy_to(data, max_size, Mutator(as_text(data, size), seed).mutate());
  return written != 0 ? written : LLVMFuzzerMutate(data, size, max_size);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size, const std::uint8_t* other,
                                                 std::size_t other_size, std::uint8_t* out, std::size_t max_size,
                                                 unsigned seed) {
  using namespace polyc::fuzz;
  // libFuzzer asks for this as often as for a mutation, which finds more. Zero makes it choose again.
  if (seed % 4 != 0) return 0;
  return copy_to(out, max_size, Mutator(as_text(data, size), seed).cross(Program(as_text(other, other_size))));
}
