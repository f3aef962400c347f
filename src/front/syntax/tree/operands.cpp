// Literals, tuples, arrays and struct literals.
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/tree/builder.h"
#include "front/syntax/tree/literals.h"

namespace polyc::syntax {

const ast::Expr* Builder::atom(ParseNode node) {
  const ParseNode form = node.first();
  const Span span = node.span();
  if (form.is(Rule::literal)) return literal(form);
  if (form.is(Tok::Underscore)) return add(span, ast::Underscore{});
  if (form.is(Tok::Continue)) return add(span, ast::Continue{name(node[Tok::Lifetime])});
  if (form.is(Tok::UnknownMacro)) {
    refuse_macro(form);
    return add(span, ast::Error{});
  }
  std::vector<const ast::Expr*> elements = exprs(form);
  if (form.has(Tok::Semicolon)) return add(span, ast::Repeat{elements[0], elements[1]});
  if (form.is(Rule::array)) return add(span, ast::Array{std::move(elements)});
  if (elements.size() == 1 && !form.has(Tok::Comma)) return add(span, ast::Paren{elements[0]});
  return add(span, ast::Tuple{std::move(elements)});
}

std::vector<const ast::Expr*> Builder::exprs(ParseNode owner) {
  std::vector<const ast::Expr*> result;
  for (const ParseNode element : owner.all(Rule::expr)) result.push_back(expr(element));
  return result;
}

const ast::Expr* Builder::literal(ParseNode node) {
  const ParseNode token = node.first();
  const Span span = node.span();
  const std::string_view text = node.text();
  if (token.is(Tok::True) || token.is(Tok::False)) return add(span, ast::BoolLiteral{token.is(Tok::True)});
  if (token.is(Tok::Integer) || token.is(Tok::Float)) {
    return add(
        span, std::visit([](auto form) { return ExprForm(std::move(form)); }, decode_number(text, span, diagnostics_)));
  }
  if (text[0] == '\'' || text[0] == 'c') {
    if (text[0] == 'c') refuse(span, "C strings");
    if (text[0] == '\'') refuse(span, "`char`").help("for the code of an ASCII character, write a byte: `b'a'`");
    return add(span, ast::Error{});
  }

  std::optional<StringContent> content = decode_string(text, span, diagnostics_);
  if (!content) return add(span, ast::Error{});
  if (text[0] != 'b') return add(span, ast::StringLiteral{std::move(content->text)});
  ast::Array bytes;
  for (const char byte : content->text) {
    bytes.elements.push_back(add(span, ast::IntLiteral{static_cast<unsigned char>(byte), "u8"}));
  }
  if (token.is(Tok::String)) return add(span, ast::Borrow{.operand = add(span, std::move(bytes))});
  if (bytes.elements.size() == 1) return bytes.elements[0];
  diagnostics_.error(codes::kLiteral, span, "a byte literal holds exactly one byte");
  return add(span, ast::Error{});
}

const ast::Expr* Builder::signed_literal(ParseNode node) {
  const ast::Expr* value = literal(node[Rule::literal]);
  if (!node.has(Tok::Minus) || value->is<ast::Error>()) return value;
  return add(node.span(), ast::Unary{ast::UnaryOp::Neg, value});
}

const ast::Expr* Builder::struct_literal(ParseNode path_node, ParseNode node) {
  ast::StructLiteral result{.path = path(path_node)};
  for (const ParseNode field : node.all(Rule::fieldInit)) {
    drop_attributes(attributes(field));
    const ast::Expr* value = expr(field[Rule::expr]);
    if (!field.has(Tok::DotDot)) {
      ast::Name label = field_name(field.has(Tok::Name) ? field[Tok::Name] : field[Tok::Integer]);
      if (value == nullptr) value = name_expr(label);
      result.fields.push_back({std::move(label), value});
      continue;
    }
    result.base = value != nullptr ? value : bare_rests_.emplace_back(add(field.span(), ast::Error{}));
    if (field.next().is(Tok::Comma)) {
      diagnostics_.error(codes::kMalformed, field.span(), "`..` must end a struct literal, with no comma after it");
    }
  }
  return add(path_node.span().to(node.span()), std::move(result));
}

ast::Name Builder::field_name(ParseNode token) {
  ast::Name result = name(token);
  const std::size_t digits = result.text.find_first_not_of("0123456789");
  if (token.is(Tok::Integer) && digits != std::string::npos) {
    diagnostics_.error(codes::kLiteral, token.span(), "a tuple index is a plain decimal number, not `{}`", result.text);
    result.text.resize(digits);
  }
  return result;
}

std::vector<ast::ClosureParam> Builder::closure_params(ParseNode head) {
  std::vector<ast::ClosureParam> result;
  for (const ParseNode param : head.all(Rule::closureParam)) {
    drop_attributes(attributes(param));
    result.push_back({pattern(param[Rule::singlePattern]), type(param[Rule::type])});
  }
  return result;
}

}  // namespace polyc::syntax
