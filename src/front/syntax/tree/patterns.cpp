#include <utility>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/tree/builder.h"

namespace polyc::syntax {
namespace {

/// `low..` or `name @ low..`, which is easily taken for the rest of a slice.
bool is_bare_open_range(ParseNode pattern) {
  if (pattern.has(Tok::At)) return is_bare_open_range(pattern[Rule::singlePattern]);
  return pattern.has(Rule::rangeTail) && pattern[Rule::rangeTail].text() == ".." && pattern.text() != "..";
}

}  // namespace

const ast::Pattern* Builder::pattern(ParseNode node) {
  if (!node) return nullptr;
  if (node.is(Rule::pattern)) {
    const std::vector<ParseNode> alternatives = node.all(Rule::singlePattern);
    if (alternatives.size() == 1) return pattern(alternatives[0]);
    ast::OrPattern any;
    for (const ParseNode alternative : alternatives) any.alternatives.push_back(pattern(alternative));
    return add_pattern(node.span(), std::move(any));
  }
  const ParseNode first = node.first();
  const bool is_parenthesized = first.is(Rule::tuplePattern) && first.has(Rule::pattern) && !first.has(Tok::Comma);
  if (is_parenthesized && first[Rule::pattern].text() != "..") return pattern(first[Rule::pattern]);
  return add_pattern(node.span(), single_pattern(node));
}

std::vector<const ast::Pattern*> Builder::patterns(ParseNode owner) {
  std::vector<const ast::Pattern*> result;
  for (const ParseNode element : owner.all(Rule::pattern)) result.push_back(pattern(element));
  return result;
}

Builder::PatternForm Builder::single_pattern(ParseNode node) {
  const ParseNode first = node.first();
  if (first.is(Tok::Underscore)) return ast::WildcardPattern{};
  if (first.is(Tok::UnknownMacro)) {
    refuse_macro(first);
    return ast::Error{};
  }
  if (first.is_token()) {
    if (node.has(Tok::Name)) return binding(node, node[Tok::Name]);
    diagnostics_.error(codes::kMalformed, node.span(), "`self` can be bound only as a method's first parameter");
    return ast::Error{};
  }
  switch (first.rule()) {
    case Rule::path: return path_pattern(node);
    case Rule::tuplePattern: return ast::TuplePattern{patterns(first)};
    case Rule::slicePattern:
      for (const ParseNode element : first.all(Rule::pattern)) {
        if (is_bare_open_range(element.first()))
          malformed(element.span(), "in a slice pattern, a range with no end needs parentheses");
      }
      return ast::SlicePattern{patterns(first)};
    case Rule::rangeTail: return first.text() == ".." ? PatternForm(ast::RestPattern{}) : range_pattern(nullptr, first);
    case Rule::signedLiteral:
      return first.next() ? range_pattern(signed_literal(first), first.next())
                          : literal_pattern(*signed_literal(first));
    default: break;
  }
  if (const ParseNode lifetime = first[Tok::Lifetime]) {
    diagnostics_.error(codes::kMalformed, lifetime.span(), "a pattern has no lifetime")
        .fix("remove it", lifetime.span(), "");
  }
  if (const ParseNode pointee = first[Rule::singlePattern]; pointee.has(Rule::rangeTail) && pointee.text() != "..") {
    malformed(pointee.span(), "after `&`, a range pattern needs parentheses");
  }
  return ast::RefPattern{first.has(Tok::Mut), pattern(first[Rule::singlePattern])};
}

Builder::PatternForm Builder::path_pattern(ParseNode node) {
  const ParseNode head = node.first();
  const ParseNode rest = head.next();
  const bool is_name = head.first_token().kind == Tok::Name && head.first_token().end == head.span().end;
  if (is_name && (!rest || rest.is(Tok::At))) return binding(node, head);
  if (rest.is(Rule::tuplePattern)) return ast::TupleStructPattern{path(head), patterns(rest)};
  if (rest.is(Rule::fieldPatterns)) return struct_pattern(path(head), rest);
  if (rest.is(Rule::rangeTail)) return range_pattern(add(head.span(), ast::PathExpr{path(head)}), rest);
  if (!rest) return ast::PathPattern{path(head)};
  diagnostics_.error(codes::kMalformed, head.span(), "expected a name before `@`, found a path");
  return ast::Error{};
}

ast::NamePattern Builder::binding(ParseNode owner, ParseNode name_token) {
  return {name(name_token), owner.has(Tok::Ref), owner.has(Tok::Mut), pattern(owner[Rule::singlePattern])};
}

Builder::PatternForm Builder::literal_pattern(const ast::Expr& value) {
  if (value.is<ast::Error>()) return ast::Error{};
  const auto* byte_string = value.as<ast::Borrow>();
  if (byte_string == nullptr) return ast::LiteralPattern{&value};
  ast::SlicePattern bytes{.is_byte_string = true};
  for (const ast::Expr* byte : byte_string->operand->as<ast::Array>()->elements) {
    bytes.elements.push_back(add_pattern(byte->span, ast::LiteralPattern{byte}));
  }
  return bytes;
}

Builder::PatternForm Builder::range_pattern(const ast::Expr* low, ParseNode tail) {
  if (low != nullptr && low->is<ast::Error>()) return ast::Error{};
  const ParseNode range = tail.first();
  const ParseNode end = range.next();
  if (!check_range(range, static_cast<bool>(end))) return ast::Error{};
  const ast::Expr* high = nullptr;
  if (end) high = end.is(Rule::path) ? add(end.span(), ast::PathExpr{path(end)}) : signed_literal(end);
  if (high != nullptr && high->is<ast::Error>()) return ast::Error{};
  return ast::RangePattern{low, high, !range.has(Tok::DotDot)};
}

ast::StructPattern Builder::struct_pattern(ast::Path path, ParseNode node) {
  ast::StructPattern result{.path = std::move(path)};
  for (const ParseNode field : node.all(Rule::fieldPattern)) {
    drop_attributes(attributes(field));
    if (field.has(Tok::DotDot)) {
      result.has_rest = true;
      if (field.next().is(Tok::Comma)) {
        diagnostics_.error(codes::kMalformed, field.span(), "`..` must end a struct pattern, with no comma after it");
      }
      continue;
    }
    const ParseNode label = field.has(Tok::Name) ? field[Tok::Name] : field[Tok::Integer];
    const ParseNode written = field[Rule::pattern];
    result.fields.push_back(
        {field_name(label), written ? pattern(written) : add_pattern(field.span(), binding(field, label))});
  }
  return result;
}

}  // namespace polyc::syntax
