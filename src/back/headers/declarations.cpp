#include "back/headers/declarations.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>

namespace polyc::headers {
namespace {

bool is_among(const CppToken& token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token.text) != words.end();
}

bool is_class_key(const CppToken& token) { return is_among(token, {"struct", "class", "union"}); }

class DeclarationFinder {
 public:
  DeclarationFinder(std::span<const CppToken> tokens, const Vocabulary& vocabulary, DeclarationListener& listener)
      : tokens_(tokens), vocabulary_(vocabulary), listener_(listener) {}

  void run() {
    while (const CppToken* token = take()) {
      if (head_.first == nullptr) head_.first = token;
      if (token->kind == CppToken::Kind::Word) {
        add_word(*token);
      } else if (token->is("(")) {
        add_parentheses();
      } else if (token->is("{")) {
        add_braces();
      } else if (token->is(";")) {
        finish();
      } else if (token->is("}")) {
        if (!scopes_.empty()) scopes_.pop_back();
        head_ = {};
      } else if (token->is(":") && is_among(*head_.first, {"public", "protected", "private"})) {
        head_ = {};
      }
      previous_ = token;
    }
  }

 private:
  struct Head {
    const CppToken* first = nullptr;
    Declaration found;
    bool has_parameters = false;
    bool has_class_key = false;
    bool is_namespace = false;
    std::string name;  ///< Of that class or namespace, after `::`.
  };

  struct Scope {
    std::string name;
    bool is_class = false;
  };

  const CppToken* take() {
    for (; at_ < tokens_.size() && tokens_[at_].kind == CppToken::Kind::Directive; ++at_) {
      listener_.directive(tokens_[at_]);
    }
    return at_ < tokens_.size() ? &tokens_[at_++] : nullptr;
  }

  void skip_group(std::string_view open, std::string_view close) {
    for (int depth = 1; depth != 0;) {
      const CppToken* token = take();
      if (token == nullptr) return;
      if (token->is(open)) ++depth;
      if (token->is(close)) --depth;
    }
  }

  void add_word(const CppToken& word) {
    const Specifiers specifiers = vocabulary_.of(word.text);
    head_.found.specifiers |= specifiers;
    if (head_.is_namespace) head_.name.append("::").append(word.text);
    if (previous_ != nullptr && is_class_key(*previous_)) head_.name = std::string("::").append(word.text);
    head_.has_class_key |= is_class_key(word);
    head_.is_namespace |= word.is("namespace");
    if ((!specifiers.is_device && !specifiers.is_host) || head_.found.first_specifier != nullptr) return;
    head_.found.first_specifier = &word;
    head_.has_parameters = false;  // Those so far were a macro's.
  }

  void add_parentheses() {
    const bool is_attribute = previous_ == nullptr || is_among(*previous_, {"alignas", "__align__", "__attribute__",
                                                                            "__launch_bounds__", "decltype"});
    if (!is_attribute && !head_.has_parameters) {
      head_.has_parameters = true;
      head_.found.function = previous_->text;
    }
    skip_group("(", ")");
  }

  void add_braces() {
    const bool is_linkage = head_.first->is("extern") && previous_->kind == CppToken::Kind::Literal;
    const bool is_class = head_.has_class_key && !head_.has_parameters && !previous_->is("=");
    if (is_linkage || is_class || head_.is_namespace) {
      scopes_.push_back({head_.name, is_class});
      head_ = {};
      return;
    }
    skip_group("{", "}");
    // A constructor's initialisers have braces too.
    const bool goes_on = at_ < tokens_.size() && is_among(tokens_[at_], {",", "{"});
    head_.found.has_body = head_.has_parameters;
    if (head_.has_parameters && !goes_on) finish();
  }

  void finish() {
    head_.found.tokens = {head_.first, tokens_.data() + at_};
    for (const Scope& scope : scopes_) {
      head_.found.scope += scope.name;
      head_.found.is_member |= scope.is_class;
    }
    listener_.declaration(head_.found);
    head_ = {};
  }

  std::span<const CppToken> tokens_;
  const Vocabulary& vocabulary_;
  DeclarationListener& listener_;
  std::size_t at_ = 0;
  const CppToken* previous_ = nullptr;
  Head head_;
  std::vector<Scope> scopes_;  ///< Those that are open.
};

}  // namespace

Specifiers& Specifiers::operator|=(const Specifiers& other) {
  is_device |= other.is_device;
  is_host |= other.is_host;
  is_inline |= other.is_inline;
  return *this;
}

Vocabulary::Vocabulary() {
  for (const char* word : {"__device__", "__global__", "__constant__", "__shared__", "__managed__"}) {
    words_[word].is_device = true;
  }
  words_["__host__"].is_host = true;
  for (const char* word : {"inline", "__inline__", "__inline", "__forceinline__", "constexpr", "static", "template"}) {
    words_[word].is_inline = true;
  }
}

Specifiers Vocabulary::of(std::string_view word) const {
  const auto found = words_.find(std::string(word));
  return found != words_.end() ? found->second : Specifiers();
}

void Vocabulary::define(std::span<const CppToken> definition) {
  // One with a body writes whole functions, of which nothing can be known.
  if (definition.empty() || std::ranges::find(definition, "{", &CppToken::text) != definition.end()) return;
  for (const CppToken& token : definition.subspan(1)) {
    const Specifiers specifiers = of(token.text);
    words_[std::string(definition[0].text)] |= specifiers;
  }
}

void find_declarations(std::span<const CppToken> tokens, const Vocabulary& vocabulary, DeclarationListener& listener) {
  DeclarationFinder(tokens, vocabulary, listener).run();
}

}  // namespace polyc::headers
