#include "front/check/body.h"

#include <algorithm>

#include "front/syntax/ast.h"

namespace polyc {
namespace {

const Annotation* annotation_at(const Body& body, Span span) {
  const auto found = body.annotations.find(span);
  return found != body.annotations.end() ? &found->second : nullptr;
}

}  // namespace

const Annotation* Body::annotation_of(const ast::Type* type) const {
  return type != nullptr ? annotation_at(*this, type->span) : nullptr;
}

const Annotation* Body::annotation_of(const ast::Path& path) const {
  return annotation_at(*this, path.segments.back().name.span);
}

const Annotation* Body::annotation_of(const ast::Expr& expr) const {
  if (const auto* path = expr.as<ast::PathExpr>()) return annotation_of(path->path);
  if (const auto* call = expr.as<ast::Call>()) return annotation_of(*call->callee);
  if (const auto* call = expr.as<ast::MethodCall>()) return annotation_at(*this, call->method.name.span);
  const auto* literal = expr.as<ast::StructLiteral>();
  return literal != nullptr ? annotation_of(literal->path) : nullptr;
}

std::optional<std::uint32_t> find_field(const CaseDef& of, std::string_view name) {
  const auto found = std::ranges::find(of.fields, name, &FieldDef::name);
  if (found == of.fields.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - of.fields.begin());
}

bool is_rest(const ast::Pattern& pattern) {
  const auto* name = pattern.as<ast::NamePattern>();
  return (name != nullptr && name->subpattern != nullptr ? *name->subpattern : pattern).is<ast::RestPattern>();
}

}  // namespace polyc
