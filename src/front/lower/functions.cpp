// Whole bodies: parameters and results, of functions, constants and closures.
#include <memory>
#include <utility>

#include "base/ir/build.h"
#include "front/lower/body_lowerer.h"
#include "front/lower/captures.h"
#include "front/syntax/items.h"

namespace polyc::lower {

BodyLowerer::BodyLowerer(Context& context, ir::Function& function)
    : context_(context), body_(*context.body), types_(context.types), function_(function), out_(context, function) {}

void BodyLowerer::lower_owner() {
  if (const auto* constant = body_.owner->as<ConstDef>()) {
    add_result(site_of(*constant->value), body_.result);
    extend_borrows_in(*constant->value, kStaticScope);
    return lower_function({}, {}, *constant->value);
  }
  const ast::Function& syntax = *body_.owner->as<FnDef>()->syntax;
  std::vector<const ast::Pattern*> params;
  for (const ast::Param& param : syntax.params) params.push_back(param.pattern);
  add_result({syntax.body->id, syntax.result != nullptr ? syntax.result->span : function_.span}, body_.result);
  lower_function(params, body_.params, *syntax.body);
}

void BodyLowerer::lower_closure_body(const ClosureDef& closure) {
  const auto& syntax = *closure.expr->as<ast::Closure>();
  const Site site{closure.expr->id, function_.span};
  add_result(site, closure.result);
  out_.temporary(site, info(*closure.expr).type);
  std::vector<const ast::Pattern*> params;
  for (const ast::ClosureParam& param : syntax.params) params.push_back(param.pattern);
  ascribe(ir::local(function_, 0), syntax.result, true);
  for (ir::LocalId i = 0; i < syntax.params.size(); ++i) {
    ascribe(ir::local(closure.params[i], static_cast<ir::LocalId>(i + 2)), syntax.params[i].type, true);
  }
  lower_function(params, closure.params, *syntax.body);
}

void BodyLowerer::add_result(Site site, Type type) { out_.temporary(site.as(Role::Result), type); }

Destination BodyLowerer::result() const {
  const Type type = function_.result_type();
  if (type->is_unit() || type->is(TypeKind::Never)) return {};
  return {ir::local(function_, 0)};
}

void BodyLowerer::lower_function(Patterns params, const TypeList& types, const ast::Expr& body) {
  std::vector<Expr> passed;
  for (std::size_t i = 0; i < params.size(); ++i) {
    const ast::Pattern& pattern = *params[i];
    passed.push_back(is_plain_variable(pattern) ? add_variable(pattern)
                                                : out_.temporary({pattern.id, pattern.span, Role::Payload}, types[i]));
  }
  function_.param_count = static_cast<std::uint32_t>(function_.locals.size() - 1);
  out_.scope(site_of(body), Builder::ScopeKind::Temporaries, [&] {
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (is_plain_variable(*params[i])) continue;
      declare(*params[i]);
      bind(plan(*params[i], passed[i]));
    }
    lower_into(result(), term(body));
  });
}

Expr BodyLowerer::closure_value(const ast::Expr& expr) {
  const Type type = info(expr).type;
  const Site site{expr.id, closure_head(expr), Role::Borrow};
  std::vector<Expr> fields;
  for (const Capture& capture : lower_closure(context_, *type->def->as<ClosureDef>())) {
    const Expr& outer = root_of(capture.place);
    Expr captured = rebased(capture.place, 0, variable(binding_of(outer), outer.type));
    if (capture.kind == Capture::Kind::Value) {
      fields.push_back(at(site.span, out_.consume(std::move(captured))));
      continue;
    }
    Expr taken = at(site.span, out_.reference(std::move(captured), capture.kind == Capture::Kind::Mutable));
    fields.push_back(out_.operand(site, std::move(taken)));
  }
  return ir::aggregate(type, std::move(fields));
}

const std::vector<Capture>& lower_closure(Context& context, const ClosureDef& closure) {
  const auto [entry, is_new] = context.captures.try_emplace(&closure);
  std::vector<Capture>& captures = entry->second;
  if (!is_new) return captures;
  auto function = std::make_unique<ir::Function>();
  function->source = context.source();
  function->source.def = &closure;
  function->name = context.lowered.function.name + "::closure";
  function->span = closure_head(*closure.expr);
  BodyLowerer(context, *function).lower_closure_body(closure);
  captures = resolve_captures(context, closure, *function);
  context.lowered.closures.push_back(std::move(function));
  return captures;
}

}  // namespace polyc::lower
