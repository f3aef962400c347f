#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "front/syntax/limits.h"
#include "front/syntax/parser/parse_tree.h"

namespace polyc::syntax {

/// Writes a `ParseTree` as the parser goes, and measures its depth before the parser recurses.
class Recorder {
 public:
  explicit Recorder(const TokenList& tokens) : tree_{.tokens = &tokens} {}

  struct OpenRule {
    Rule rule;
    TokenIndex first_token;
    std::uint32_t entry;
    std::uint32_t nesting;      ///< Expressions, types, patterns and the like around it.
    std::uint32_t chain_terms;  ///< Operands, or `if`s, so far in its chain.
    std::uint32_t depth;        ///< Both together, over all the chains around it.
  };

  /// Starts a rule at the next token. Gives the limit that this passes, if any.
  std::optional<Limit> open(Rule rule);
  void add_token();
  void skip_to(TokenIndex token) { next_token_ = token; }
  /// Marks the innermost open rule.
  void mark_broken() { tree_.entries[open_.back().entry].is_broken = true; }
  /// Ends rules until `count` are left.
  void close_to(std::size_t count);

  /// Outermost first.
  const std::vector<OpenRule>& open_rules() const { return open_; }

  ParseTree finish() && {
    close_to(0);
    return std::move(tree_);
  }

 private:
  std::uint32_t nesting_before_prefixes() const;

  ParseTree tree_;
  std::vector<OpenRule> open_;
  TokenIndex next_token_ = 0;
};

}  // namespace polyc::syntax
