// A call with a selector becomes a `match` that calls one variant's function.
#include <fmt/format.h>

#include <utility>

#include "front/expand/enumset.h"
#include "front/expand/rewriter.h"

namespace polyc::expand {
namespace {

constexpr std::string_view kSupplied = "supplied__";

const ast::Expr& selector_of(const ast::Expr& expr) {
  const auto* call = expr.as<ast::Call>();
  return *(call != nullptr ? call->selector : expr.as<ast::MethodCall>()->selector);
}

bool is_enumset(Type type) { return type->is(TypeKind::Adt) && type->def->as<AdtDef>()->set == type->def; }

/// Whether naming it again does nothing.
bool is_plain_place(const ast::Expr& expr) {
  const ast::Expr& inner = ast::without_parens(expr);
  if (const auto* field = inner.as<ast::Field>()) return is_plain_place(*field->base);
  const auto* unary = inner.as<ast::Unary>();
  return inner.is<ast::PathExpr>() ||
         (unary != nullptr && unary->op == ast::UnaryOp::Deref && is_plain_place(*unary->operand));
}

}  // namespace

std::string Rewriter::adjusted(const ast::Expr& expr) {
  std::string text = render(expr);
  for (const auto& [kind, type] : info(expr.id)->adjustments) {
    if (kind == Adjustment::Kind::Widen || kind == Adjustment::Kind::Never) continue;
    const std::string_view borrow = type->is_mutable ? "&mut " : "&";
    if (kind == Adjustment::Kind::Unsize) {
      text = fmt::format("{}({})[..]", borrow, text);
    } else {
      text = fmt::format("{}({})", kind == Adjustment::Kind::Deref ? "*" : borrow, text);
    }
  }
  return text;
}

std::string Rewriter::call_of_variant(const ast::Expr& expr, VariantIndex variant, const std::string& receiver,
                                      const std::string& supplied) {
  const FnDef& function = *info(expr.id)->as<Instance>()->def->as<FnDef>();
  if (!is_kept(function, variant)) return fmt::format("unimplemented!(\"variant {}\")", function.variants[variant]);

  const auto* method = expr.as<ast::MethodCall>();
  const ast::Path* path = method == nullptr ? &expr.as<ast::Call>()->callee->as<ast::PathExpr>()->path : nullptr;
  const ast::PathSegment& last = path != nullptr ? path->segments.back() : method->method;
  const Span name = path != nullptr ? path->span : last.name.span.to(last.args ? last.args->span : last.name.span);
  const std::string callee = edited(name, [&] {
    edits_.insert(last.name.span.end, variant_suffix(function, variant));
    path != nullptr ? visit(*path) : descend(last);
  });

  std::vector<std::string> args;
  if (!supplied.empty()) args.push_back(supplied);
  for (const ast::Expr* arg : method != nullptr ? method->args : expr.as<ast::Call>()->args)
    args.push_back(render(*arg));
  return fmt::format("{}{}{}({})", receiver, method != nullptr ? "." : "", callee, fmt::join(args, ", "));
}

void Rewriter::visit_choice(const ast::Expr& expr, VariantIndex variant) {
  const auto* call = expr.as<ast::Call>();
  edits_.replace(expr.span,
                 fmt::format("Variant__::V{}({})", variant, call != nullptr ? adjusted(*call->args[0]) : "()"));
}

std::string Rewriter::dispatch(const ast::Expr& expr, const PolyCall& call, const std::string& receiver) {
  const FnDef& function = *info(expr.id)->as<Instance>()->def->as<FnDef>();
  const ast::Expr& selector = selector_of(expr);
  const Type selected = info(selector.id)->type;
  const Type enumeration = selected->is(TypeKind::Ref) ? selected->pointee() : selected;

  const std::string_view indent = indent_at(source(expr.span), expr.span.begin);
  std::string arms;
  std::vector<std::string> params;
  std::vector<std::string> cases;
  for (const PolyCall::Target& target : call.targets) {
    std::string pattern = fmt::format("Variant__::V{}({})", target.variant, kSupplied);
    std::string supplied(target.supplied != nullptr ? kSupplied : "");
    if (call.selector == PolyCall::Selector::Enum) {
      const CaseDef& of = *enumeration->def->as<AdtDef>()->find_case(function.variants[target.variant]);
      const bool binds = target.supplied != nullptr && !of.fields.empty();
      pattern = fmt::format("{} {{ {} }}", path_to_case(of), binds ? of.fields[0].name + ": " + supplied : "..");
      if (binds && is_enumset(target.supplied)) supplied += fmt::format(".{}()", kWiden);
      if (target.supplied != nullptr && !binds) {
        supplied = selected == enumeration ? "()" : selected->is_mutable ? "&mut ()" : "&()";
      }
    }
    std::string value = call_of_variant(expr, target.variant, receiver, supplied);
    if (target.result != info(expr.id)->type && is_kept(function, target.variant))
      value += fmt::format(".{}()", kWiden);
    arms += fmt::format("{}    {} => {},\n", indent, pattern, value);
    params.push_back(fmt::format("T{}", target.variant));
    cases.push_back(fmt::format("V{0}(T{0})", target.variant));
  }

  const std::string match = fmt::format("match ({}) {{\n{}{}}}", render(selector), arms, indent);
  if (call.selector == PolyCall::Selector::Enum) return fmt::format("({})", match);
  return fmt::format("({{ enum Variant__<{}> {{ {} }} {} }})", fmt::join(params, ", "), fmt::join(cases, ", "), match);
}

std::string Rewriter::poly_call(const ast::Expr& expr, const PolyCall& call) {
  if (call.targets.empty()) {
    const Type type = info(expr.id)->type;
    return type->is_scalar() ? fmt::format("(unreachable!() as {})", to_string(type)) : "unreachable!()";
  }
  const auto* method = expr.as<ast::MethodCall>();
  const std::string receiver = method != nullptr ? render(*method->receiver) : "";
  const ast::Expr& selector = selector_of(expr);
  if (call.selector == PolyCall::Selector::Own || info(selector.id)->as<VariantChoice>() != nullptr) {
    const auto* with_value = selector.as<ast::Call>();
    const PolyCall::Target& target = call.targets[0];
    const std::string supplied = with_value != nullptr ? render(*with_value->args[0]) : "()";
    return call_of_variant(expr, target.variant, receiver, target.supplied != nullptr ? supplied : "");
  }

  // The receiver comes before the selector. A borrowed place can wait, and must, since the selector may read it.
  if (method == nullptr) return dispatch(expr, call, receiver);
  const std::vector<Adjustment>& steps = info(method->receiver->id)->adjustments;
  if (is_plain_place(*method->receiver) && !steps.empty() && steps.back().kind != Adjustment::Kind::Deref) {
    return dispatch(expr, call, receiver);
  }
  return fmt::format("(match ({}) {{ receiver__ => {} }})", adjusted(*method->receiver),
                     dispatch(expr, call, "receiver__"));
}

}  // namespace polyc::expand
