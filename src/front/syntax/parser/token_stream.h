// Shows a `TokenList` to the generated parser.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "front/syntax/lex/token.h"

// Last, because ANTLR undefines `EOF`.
#include "grammar/PolyParser.h"

namespace polyc::syntax {

/// Makes ANTLR's object for a token only when the parser gets there, so what recovery skips costs nothing.
/// The parser sees kinds and indices, and no text.
class TokenStream final : public antlr4::TokenStream {
 public:
  explicit TokenStream(const TokenList& list) : tokens_(list.tokens), objects_(tokens_.size()) {}

  std::size_t size() override { return tokens_.size(); }
  std::size_t index() override { return at_; }
  void seek(std::size_t index) override { at_ = clamped(index); }
  void consume() override { seek(at_ + 1); }
  ssize_t mark() override { return 0; }
  void release(ssize_t /*marker*/) override {}

  std::size_t LA(ssize_t ahead) override {
    return ahead > 0 ? type_at(clamped(at_ + static_cast<std::size_t>(ahead) - 1)) : antlr4::Token::INVALID_TYPE;
  }

  /// 1 is the next token, and -1 the last one taken.
  antlr4::Token* LT(ssize_t ahead) override {
    const ssize_t index = static_cast<ssize_t>(at_) + ahead - (ahead > 0 ? 1 : 0);
    return index < 0 ? nullptr : get(clamped(static_cast<std::size_t>(index)));
  }

  antlr4::Token* get(std::size_t index) const override {
    std::unique_ptr<antlr4::CommonToken>& object = objects_[index];
    if (!object) {
      object = std::make_unique<antlr4::CommonToken>(type_at(index));
      object->setTokenIndex(index);
    }
    return object.get();
  }

  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  std::string getSourceName() const override { return {}; }
  std::string getText() override { return {}; }
  std::string getText(const antlr4::misc::Interval& /*interval*/) override { return {}; }
  std::string getText(antlr4::RuleContext* /*context*/) override { return {}; }
  std::string getText(antlr4::Token* /*first*/, antlr4::Token* /*last*/) override { return {}; }

 private:
  std::size_t clamped(std::size_t index) const { return std::min(index, tokens_.size() - 1); }
  std::size_t type_at(std::size_t index) const {
    const Tok kind = tokens_[index].kind;
    return kind == Tok::End ? antlr4::Token::EOF : static_cast<std::size_t>(kind);
  }

  const std::vector<Token>& tokens_;
  mutable std::vector<std::unique_ptr<antlr4::CommonToken>> objects_;
  std::size_t at_ = 0;
};

}  // namespace polyc::syntax
