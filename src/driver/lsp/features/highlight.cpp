#include "driver/lsp/features/highlight.h"

#include <optional>
#include <unordered_set>

#include "front/syntax/lex/token.h"

namespace polyc::lsp {
namespace {

using syntax::Tok;
using syntax::Token;

class Highlighter {
 public:
  explicit Highlighter(const FileView& view) : view_(view), tokens_(syntax::scan(view.text())) {
    for (const ast::Item& item : view.analysis.program().items) {
      if (item.span.file != view.file || !item.is<ast::Function>()) continue;
      for (const ast::Param& param : item.as<ast::Function>()->params) parameter_ends_.insert(param.pattern->span.end);
    }
  }

  std::vector<Highlight> run() && {
    for (; at_ < tokens_.size(); ++at_) {
      const Token& token = tokens_[at_];
      if (token.kind == Tok::OpenComment) {
        add_block_comment();
      } else if (token.kind == Tok::String) {
        add_string(token);
      } else if (const auto uses = view_.index.at(view_.file, token.begin);
                 token.kind == Tok::Name && !uses.empty() && uses.back().span.begin == token.begin) {
        add_name(uses.back());
      } else if (const std::optional<Category> category = lexical_category()) {
        add(token.begin, token.end, *category);
      }
    }
    return std::move(found_);
  }

 private:
  void add(std::uint32_t begin, std::uint32_t end, Category category) {
    found_.push_back({{view_.file, begin, end}, category});
  }

  void add_name(const Occurrence& use) {
    Category category = category_of(use.referent);
    if (category == Category::Variable && parameter_ends_.contains(use.symbol.end)) category = Category::Parameter;
    const bool is_library = use.symbol == Symbol{} || view_.sources().file(use.symbol.file).is_library;
    found_.push_back({use.span, category, use.is_declaration, is_library});
  }

  void add_block_comment() {
    const std::uint32_t begin = tokens_[at_].begin;
    int depth = 1;
    while (depth != 0 && at_ + 1 < tokens_.size()) depth += tokens_[++at_].kind == Tok::OpenComment ? 1 : -1;
    add(begin, depth == 0 ? tokens_[at_].end : static_cast<std::uint32_t>(view_.text().size()), Category::Comment);
  }

  void add_string(const Token& token) {
    std::uint32_t begin = token.begin;
    for (std::uint32_t at = begin; at < token.end; ++at) {
      const auto uses = view_.text()[at] == '{' ? view_.index.at(view_.file, at + 1) : std::span<const Occurrence>();
      if (uses.empty()) continue;
      add(begin, at + 1, Category::String);
      add_name(uses.back());
      begin = uses.back().span.end;
    }
    add(begin, token.end, Category::String);
  }

  std::optional<Category> lexical_category() const {
    const Token& token = tokens_[at_];
    if (syntax::is_keyword(token.kind)) return Category::Keyword;
    if (token.kind == Tok::LineComment) return Category::Comment;
    if (syntax::is_any(token.kind, Tok::Integer, Tok::Float)) return Category::Number;
    if (token.kind == Tok::Character) return Category::String;
    if (token.kind != Tok::Name || at_ + 1 == tokens_.size()) return std::nullopt;
    const Tok next = tokens_[at_ + 1].kind;
    const std::string_view text = view_.sources().text({view_.file, token.begin, token.end});
    const bool begins_item = (text == "poly" && syntax::is_any(next, Tok::Fn, Tok::Lt, Tok::Const, Tok::Unsafe)) ||
                             (text == "enumset" && next == Tok::Name) || (text == "safe" && next == Tok::Fn);
    if (begins_item) return Category::Keyword;
    const bool names_attribute = at_ >= 2 && tokens_[at_ - 1].kind == Tok::OpenBracket &&
                                 syntax::is_any(tokens_[at_ - 2].kind, Tok::Pound, Tok::InnerPound);
    return next == Tok::Bang || names_attribute ? std::optional(Category::Macro) : std::nullopt;
  }

  const FileView& view_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::unordered_set<std::uint32_t> parameter_ends_;
  std::vector<Highlight> found_;
};

}  // namespace

std::vector<Highlight> highlights(const FileView& view) { return Highlighter(view).run(); }

}  // namespace polyc::lsp
