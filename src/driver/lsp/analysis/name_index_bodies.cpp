// The part of `Indexer` that reads what the checker found in each body and variant.
#include <variant>

#include "driver/lsp/analysis/indexer.h"
#include "driver/lsp/analysis/tokens.h"
#include "front/syntax/walk.h"

namespace polyc::lsp {

void Indexer::add_bodies() {
  const ast::Program& program = analysis_.program();
  exprs_.resize(program.next_id);
  patterns_.resize(program.next_id);
  for (const ast::Expr& expr : program.exprs) exprs_[expr.id] = &expr;
  for (const ast::Pattern& pattern : program.patterns) patterns_[pattern.id] = &pattern;

  for (const Body* body : analysis_.survey().bodies) {
    if (!covers(body->owner->span)) continue;
    body_ = body;
    for (const auto& [id, info] : body->nodes) {
      if (id >= program.next_id) continue;
      if (exprs_[id] != nullptr) add_expr(*exprs_[id], info);
      if (patterns_[id] != nullptr) add_pattern(*patterns_[id], info);
    }
    // A constant among generic arguments is parsed as a type, so it isn't among the expressions.
    if (const auto* constant = body->owner->as<ConstDef>()) {
      if (const NodeInfo* info = find(constant->value->id)) add_expr(*constant->value, *info);
    }
  }
}

const NodeInfo* Indexer::find(NodeId node) const {
  const auto found = body_->nodes.find(node);
  return found != body_->nodes.end() ? &found->second : nullptr;
}

Occurrence& Indexer::add_at(NodeId node, const ast::Name& name, const Referent& referent) {
  Occurrence& added = add(name, referent);
  added.owner = body_->owner;
  added.node = node;
  return added;
}

void Indexer::add_meaning(NodeId node, const ast::Name& name, const NodeInfo& info) {
  if (const auto* local = info.as<LocalUse>()) {
    Occurrence& added = add_at(node, name, {.kind = Referent::Kind::Variable});
    added.symbol = patterns_[local->binding]->as<ast::NamePattern>()->name.span;
    added.is_declaration = added.symbol == name.span;
  } else if (const auto* item = info.as<Instance>()) {
    // A struct may be named through an alias or `Self`, which the survey has.
    const auto* constructor = item->def->as<CaseDef>();
    const bool is_struct = constructor != nullptr && !constructor->adt->is_enum;
    if (!is_struct) add_at(node, name, {.def = item->def});
  }
}

void Indexer::add_field(NodeId node, const ast::Name& name, const Def* of, Span value) {
  const auto* fields = of != nullptr ? of->as<CaseDef>() : nullptr;
  const std::optional<std::uint32_t> index = fields != nullptr ? find_field(*fields, name.text) : std::nullopt;
  if (!index) return;
  Occurrence& added = add_at(node, name, {Referent::Kind::Field, fields, *index});
  if (value.end == name.span.end) added.shorthand_at = value.begin;
}

void Indexer::add_expr(const ast::Expr& expr, const NodeInfo& info) {
  const auto* item = info.as<Instance>();
  if (const auto* path = expr.as<ast::PathExpr>()) {
    add_meaning(expr.id, path->path.segments.back().name, info);
  } else if (const auto* method = expr.as<ast::MethodCall>()) {
    add_meaning(expr.id, method->method.name, info);
    add_selector(expr, method->selector, info);
  } else if (const auto* call = expr.as<ast::Call>()) {
    add_selector(expr, call->selector, info);
  } else if (const auto* field = expr.as<ast::Field>()) {
    const Type base = info.as<FieldUse>() != nullptr ? find(field->base->id)->adjusted_type() : nullptr;
    if (base != nullptr && base->is(TypeKind::Adt))
      add_field(expr.id, field->name, base->def->as<AdtDef>()->cases[0], {});
  } else if (const auto* literal = expr.as<ast::StructLiteral>(); literal != nullptr && item != nullptr) {
    add_meaning(expr.id, literal->path.segments.back().name, info);
    for (const auto& [name, value] : literal->fields) add_field(0, name, item->def, value->span);
  } else if (const auto* polymatch = expr.as<ast::Polymatch>()) {
    for (const ast::Arm& arm : polymatch->arms) add_arm_variants(*arm.pattern, polymatch->value != nullptr);
  }
  std::visit(
      [&](const auto& form) {
        if constexpr (requires { form.message; }) add_placeholders(expr, form.message);
      },
      expr.form);
}

void Indexer::add_pattern(const ast::Pattern& pattern, const NodeInfo& info) {
  if (const auto* name = pattern.as<ast::NamePattern>()) add_meaning(pattern.id, name->name, info);
  std::visit(
      [&](const auto& form) {
        if constexpr (requires { form.path; }) add_meaning(pattern.id, form.path.segments.back().name, info);
      },
      pattern.form);
  const auto* fields = pattern.as<ast::StructPattern>();
  if (fields == nullptr || info.as<Instance>() == nullptr) return;
  for (const auto& [name, part] : fields->fields) add_field(0, name, info.as<Instance>()->def, part->span);
}

void Indexer::add_selector(const ast::Expr& call, const ast::Expr* selector, const NodeInfo& info) {
  const auto* item = info.as<Instance>();
  const auto* callee = item != nullptr ? item->def->as<FnDef>() : nullptr;
  if (selector == nullptr || callee == nullptr) return;
  add_choices(*selector, *callee);

  const auto poly = body_->poly_calls.find(call.id);
  if (poly == body_->poly_calls.end()) return;
  if (poly->second.selector == PolyCall::Selector::Own) {
    const ast::Name& own = body_->owner->as<FnDef>()->syntax->variants[body_->variant].name;
    tie_variant(*callee, own.text, own.span);
  } else if (poly->second.selector == PolyCall::Selector::Enum) {
    Type type = find(selector->id)->type;
    if (type->is(TypeKind::Ref)) type = type->pointee();
    if (!type->is(TypeKind::Adt)) return;
    for (const CaseDef* each : type->def->as<AdtDef>()->cases) tie_variant(*callee, each->name, each->span);
  }
}

void Indexer::add_choices(const ast::Expr& expr, const FnDef& callee) {
  const NodeInfo* info = find(expr.id);
  const auto* call = expr.as<ast::Call>();
  if (const auto* choice = info != nullptr ? info->as<VariantChoice>() : nullptr) {
    const ast::Path& path = (call != nullptr ? *call->callee : expr).as<ast::PathExpr>()->path;
    add_at(0, *path.bare_name(), {Referent::Kind::Variant, &callee, choice->variant});
  } else if (call == nullptr && !expr.is<ast::MethodCall>()) {
    ast::for_each_child(expr, [&](const ast::Expr& child) { add_choices(child, callee); });
  }
}

void Indexer::add_arm_variants(const ast::Pattern& pattern, bool is_pair) {
  const auto* function = body_->owner->as<FnDef>();
  const auto* pair = pattern.as<ast::TuplePattern>();
  if (const auto* choice = pattern.as<ast::OrPattern>()) {
    for (const ast::Pattern* each : choice->alternatives) add_arm_variants(*each, is_pair);
  } else if (is_pair && pair != nullptr && !pair->elements.empty()) {
    add_arm_variants(*pair->elements[0], false);
  } else if (const auto* name = pattern.as<ast::NamePattern>(); name != nullptr && function != nullptr) {
    const std::optional<VariantIndex> variant = function->find_variant(name->name.text);
    if (variant) add_at(0, name->name, {Referent::Kind::Variant, function, *variant});
  }
}

/// The tree has only the first `{name}` of each name in a format string.
void Indexer::add_placeholders(const ast::Expr& call, const ast::Format& format) {
  for (const ast::Expr* arg : format.args) {
    const auto* path = arg->as<ast::PathExpr>();
    const ast::Name* first = path != nullptr ? path->path.bare_name() : nullptr;
    const NodeInfo* info = find(arg->id);
    if (first == nullptr || info == nullptr) continue;
    for (const ast::Name& name : placeholders_beside(analysis_.sources(), call.span, first->span)) {
      if (name.text == first->text) add_meaning(arg->id, name, *info);
    }
  }
}

}  // namespace polyc::lsp
