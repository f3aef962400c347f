// `(a, b.x) = value` becomes `{ let (p, q) = value; a = p; b.x = q; }`.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "front/syntax/tree/builder.h"

namespace polyc::syntax {
namespace {

bool is_rest(const ast::Expr& expr) {
  const auto* range = expr.as<ast::Range>();
  return range != nullptr && range->low == nullptr && range->high == nullptr;
}

/// The tuple struct that `expr` seems to construct. Only a capital tells it from a function before names are resolved.
const ast::Path* constructor(const ast::Expr& expr) {
  const auto* call = expr.as<ast::Call>();
  const auto* callee = call != nullptr && call->selector == nullptr ? call->callee->as<ast::PathExpr>() : nullptr;
  if (callee == nullptr) return nullptr;
  const char initial = callee->path.segments.back().name.text[0];
  return initial >= 'a' && initial <= 'z' ? nullptr : &callee->path;
}

bool is_destructuring(const ast::Expr& target) {
  const ast::Expr& inner = ast::without_parens(target);
  return inner.is<ast::Tuple>() || inner.is<ast::Array>() || inner.is<ast::StructLiteral>() ||
         inner.is<ast::Underscore>() || constructor(inner) != nullptr || (&inner != &target && is_rest(inner));
}

}  // namespace

class Builder::Destructurer {
 public:
  explicit Destructurer(Builder& builder) : builder_(builder) {}

  ast::Block run(const ast::Expr& target, const ast::Expr& value, Span span) {
    ast::Block block;
    const ast::Pattern* parts = pattern(target);
    block.stmts.push_back(
        {.id = builder_.program_.next_id++, .span = span, .pattern = parts, .value = &value, .has_semicolon = true});
    for (const auto& [place, part] : places_) {
      const ast::Expr* assign = builder_.add(place->span, ast::Assign{place, builder_.name_expr(part)});
      block.stmts.push_back(
          {.id = builder_.program_.next_id++, .span = place->span, .value = assign, .has_semicolon = true});
    }
    return block;
  }

 private:
  const ast::Pattern* pattern(const ast::Expr& target) { return builder_.add_pattern(target.span, form(target)); }

  std::vector<const ast::Pattern*> elements(const std::vector<const ast::Expr*>& targets) {
    std::vector<const ast::Pattern*> result;
    result.reserve(targets.size());
    for (const ast::Expr* target : targets) {
      result.push_back(is_rest(*target) ? builder_.add_pattern(target->span, ast::RestPattern{}) : pattern(*target));
    }
    return result;
  }

  PatternForm form(const ast::Expr& target) {
    if (!is_destructuring(target)) {
      places_.emplace_back(&target, ast::Name{fmt::format("part#{}", places_.size()), target.span});
      return ast::NamePattern{.name = places_.back().second};
    }
    const ast::Expr& inner = ast::without_parens(target);
    if (is_rest(inner)) return ast::TuplePattern{elements({&inner})};
    if (const auto* tuple = inner.as<ast::Tuple>()) return ast::TuplePattern{elements(tuple->elements)};
    if (const auto* array = inner.as<ast::Array>()) return ast::SlicePattern{elements(array->elements)};
    if (const auto* call = inner.as<ast::Call>())
      return ast::TupleStructPattern{*constructor(inner), elements(call->args)};
    if (const auto* literal = inner.as<ast::StructLiteral>()) return fields(*literal);
    return ast::WildcardPattern{};
  }

  ast::StructPattern fields(const ast::StructLiteral& literal) {
    ast::StructPattern result{.path = literal.path, .has_rest = literal.base != nullptr};
    for (const ast::FieldInit& field : literal.fields) result.fields.push_back({field.name, pattern(*field.value)});
    if (result.has_rest && std::erase(builder_.bare_rests_, literal.base) == 0) {
      builder_.diagnostics_.error(codes::kMalformed, literal.base->span,
                                  "nothing can follow `..` on the left of an assignment");
    }
    return result;
  }

  Builder& builder_;
  std::vector<std::pair<const ast::Expr*, ast::Name>> places_;
};

const ast::Expr* Builder::assignment(const ast::Expr& target, const ast::Expr& value) {
  const Span span = target.span.to(value.span);
  if (!is_destructuring(target)) return add(span, ast::Assign{&target, &value});
  return add(span, Destructurer(*this).run(target, value, span));
}

}  // namespace polyc::syntax
