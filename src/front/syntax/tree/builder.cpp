#include "front/syntax/tree/builder.h"

#include <algorithm>

#include "base/support/normal_form.h"
#include "front/syntax/codes.h"
#include "front/syntax/lex/comments.h"
#include "front/syntax/walk.h"

namespace polyc::syntax {
namespace {

bool names_keyword(std::string_view lifetime) {
  const Tok word = scan(lifetime.substr(1)).at(0).kind;
  return is_keyword(word) && !is_any(word, Tok::Static, Tok::Polymatch);
}

}  // namespace

void Builder::file(ParseNode node, ast::Item& module) {
  const Span whole{tokens_.file->id, 0, static_cast<std::uint32_t>(tokens_.file->text.size())};
  for (const LintSetting& lint : scope_.lints) diagnostics_.set_lint(lint, whole);
  module_body(node[Rule::itemList], whole, module);
  report_text_direction(tokens_, diagnostics_);
  if (!node.is_broken() && tokens_.damaged.empty()) report_stray_docs(tokens_, diagnostics_);
  if (node.is_broken() || !tokens_.damaged.empty()) std::get<ast::Module>(module.form).is_incomplete = true;
  for (const ast::Expr* rest : bare_rests_) {
    diagnostics_.error(codes::kMalformed, rest->span,
                       "expected an expression after `..`, to take the other fields from");
  }
}

const ast::Expr* Builder::add(Span span, ExprForm form) {
  ast::Expr& expr = program_.exprs.emplace_back(ast::Expr{{program_.next_id++, span, std::move(form)}});
  std::uint32_t height = 0;
  ast::for_each_child(expr, [&](const ast::Expr& child) { height = std::max(height, heights_[child.id - first_id_]); });
  // What stands above a tree that is too deep is too deep as well, and has been reported with it.
  if (height == kMaxTreeDepth) report_limit(diagnostics_, Limit::TreeDepth, span);
  if (height >= kMaxTreeDepth) expr.form = ast::Error{};
  heights_.resize(expr.id - first_id_ + 1);
  heights_.back() = height + 1;
  return &expr;
}

const ast::Pattern* Builder::add_pattern(Span span, PatternForm form) {
  return &program_.patterns.emplace_back(ast::Pattern{{program_.next_id++, span, std::move(form)}});
}

const ast::Type* Builder::add_type(Span span, TypeForm form) {
  return &program_.types.emplace_back(ast::Type{{program_.next_id++, span, std::move(form)}});
}

ast::Item& Builder::add_item(Span span) { return program_.items.emplace_back(ast::Item{{program_.next_id++, span}}); }

const ast::Expr* Builder::name_expr(const ast::Name& name) { return add(name.span, ast::PathExpr{path_of(name)}); }

ast::Name Builder::name(ParseNode token) {
  if (!token) return {};
  std::string text(token.text());
  if (const std::size_t hash = text.find('#'); hash != std::string::npos) {
    const std::string_view word = token.text().substr(hash + 1);
    if (word == "_" || word == "self" || word == "Self" || word == "super" || word == "crate") {
      malformed(token.span(), fmt::format("`{}` can't be a raw identifier", word));
    }
    text.erase(hash - 1, 2);
  } else if (token.is(Tok::Lifetime) && names_keyword(text)) {
    malformed(token.span(), "a keyword can't name a lifetime or a label");
  }
  return {normal_form(std::move(text)), token.span()};
}

ast::Path Builder::path_of(const ast::Name& name) { return {.span = name.span, .segments = {{.name = name}}}; }

Diagnostic& Builder::refuse(Span span, std::string_view what) {
  return diagnostics_.error(codes::kUnsupported, span, "Poly has no {}", what);
}

Diagnostic& Builder::malformed(Span span, std::string_view message) {
  return diagnostics_.error(codes::kMalformed, span, "{}", message);
}

}  // namespace polyc::syntax
