// The parser's output: the grammar's rules and tokens, in one flat array that needs no ANTLR header.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "front/syntax/lex/token.h"

namespace polyc::syntax {

struct ParseTree {
  /// Followed by its descendants.
  struct Entry {
    bool is_token = false;
    bool is_broken = false;  ///< A syntax error ended the rule early, so any of its children may be missing.
    Rule rule = Rule::file;
    TokenIndex first_token = 0;
    TokenIndex end_token = 0;
    std::uint32_t end = 0;  ///< The entry after its descendants.
  };

  const TokenList* tokens = nullptr;
  std::vector<Entry> entries;
};

/// Reports syntax errors. Each breaks the rules around it, out to the nearest `statement`, `arm` or `listedItem`.
ParseTree parse_tokens(const TokenList& tokens, Diagnostics& diagnostics);

/// An entry of a `ParseTree`, or none. None has no children, so look-ups can be chained.
class ParseNode {
 public:
  ParseNode() = default;
  ParseNode(const ParseTree& tree, std::uint32_t index, std::uint32_t siblings_end)
      : tree_(index < siblings_end ? &tree : nullptr), index_(index), siblings_end_(siblings_end) {}

  explicit operator bool() const { return tree_ != nullptr; }
  bool is(Rule rule) const { return tree_ != nullptr && !entry().is_token && entry().rule == rule; }
  bool is(Tok kind) const { return is_token() && first_token().kind == kind; }
  bool is_token() const { return tree_ != nullptr && entry().is_token; }
  bool is_broken() const { return tree_ != nullptr && entry().is_broken; }
  bool is_whole() const { return tree_ != nullptr && !entry().is_broken; }
  Rule rule() const { return entry().rule; }

  ParseNode first() const { return tree_ != nullptr ? ParseNode(*tree_, index_ + 1, entry().end) : ParseNode(); }
  ParseNode next() const { return tree_ != nullptr ? ParseNode(*tree_, entry().end, siblings_end_) : ParseNode(); }

  /// The first child that is the given rule or token.
  template <typename Symbol>
  ParseNode operator[](Symbol symbol) const {
    ParseNode child = first();
    while (child && !child.is(symbol)) child = child.next();
    return child;
  }
  template <typename Symbol>
  bool has(Symbol symbol) const {
    return static_cast<bool>((*this)[symbol]);
  }
  template <typename Symbol>
  std::vector<ParseNode> all(Symbol symbol) const {
    std::vector<ParseNode> found;
    for (ParseNode child = first(); child; child = child.next()) {
      if (child.is(symbol)) found.push_back(child);
    }
    return found;
  }

  const Token& first_token() const { return tree_->tokens->tokens[entry().first_token]; }
  std::span<const Token> tokens() const { return {&first_token(), entry().end_token - entry().first_token}; }
  Span span() const {
    const TokenList& list = *tree_->tokens;
    const Span start = list.span(first_token());
    if (entry().end_token == entry().first_token) return {start.file, start.begin, start.begin};
    return start.to(list.span(list.tokens[entry().end_token - 1]));
  }
  std::string_view text() const {
    const Span whole = span();
    return std::string_view(tree_->tokens->file->text).substr(whole.begin, whole.end - whole.begin);
  }

 private:
  const ParseTree::Entry& entry() const { return tree_->entries[index_]; }

  const ParseTree* tree_ = nullptr;
  std::uint32_t index_ = 0;
  std::uint32_t siblings_end_ = 0;
};

}  // namespace polyc::syntax
