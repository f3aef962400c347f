// The declarations of a CUDA header, and where each can run. Nothing is preprocessed, so all branches are read.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "back/headers/cpp_tokens.h"

namespace polyc::headers {

struct Specifiers {
  bool is_device = false;
  bool is_host = false;
  bool is_inline = false;  ///< Or else it may be defined in several files for another reason.

  Specifiers& operator|=(const Specifiers& other);
};

/// What each word specifies: CUDA's and C++'s own, and the macros that have been seen to stand for them.
class Vocabulary {
 public:
  Vocabulary();

  Specifiers of(std::string_view word) const;
  /// Takes the tokens after `#define`. A macro with several definitions specifies all that any does.
  void define(std::span<const CppToken> definition);

 private:
  std::unordered_map<std::string, Specifiers> words_;
};

struct Declaration {
  std::span<const CppToken> tokens;
  std::string_view function;  ///< The name, if it declares a function.
  std::string scope;          ///< The namespaces and classes around it, as `::a::B`.
  bool is_member = false;
  Specifiers specifiers;
  const CppToken* first_specifier = nullptr;  ///< The first that says where it runs.
  bool has_body = false;
};

class DeclarationListener {
 public:
  virtual ~DeclarationListener() = default;
  virtual void directive(const CppToken& line) = 0;
  /// After the directives inside it. A class or a namespace is not reported, but its members are.
  virtual void declaration(const Declaration& found) = 0;
};

void find_declarations(std::span<const CppToken> tokens, const Vocabulary& vocabulary, DeclarationListener& listener);

}  // namespace polyc::headers
