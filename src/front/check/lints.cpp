// Code that has a meaning, but almost surely not the one intended. Each is an error unless its lint is allowed.
#include <algorithm>
#include <array>
#include <string_view>

#include "front/check/body_checker.h"
#include "front/check/codes.h"

namespace polyc::check {
namespace {

/// An atomic operation, whose last `Ordering` is for a load, a store or a fence.
struct OrderingRule {
  std::string_view function;
  std::size_t argument = 0;
  std::array<std::string_view, 2> invalid;
  std::string_view action;
};

constexpr auto kOrderingRules = std::to_array<OrderingRule>({
    {"load", 0, {"Release", "AcqRel"}, "a load"},
    {"store", 1, {"Acquire", "AcqRel"}, "a store"},
    {"compare_exchange", 3, {"Release", "AcqRel"}, "a failed exchange, which only loads,"},
    {"compare_exchange_weak", 3, {"Release", "AcqRel"}, "a failed exchange, which only loads,"},
    {"fetch_update", 1, {"Release", "AcqRel"}, "a failed update, which only loads,"},
    {"fence", 0, {"Relaxed"}, "a fence"},
});

}  // namespace

void BodyChecker::lint_case_name(const ast::Name& variable, Type type) {
  type = inference_.resolve(type);
  while (type->is(TypeKind::Ref)) type = type->pointee();
  const AdtDef* adt = enumset_of(type) != nullptr ? enumset_of(type) : adt_of(type);
  const CaseDef* namesake = adt != nullptr && adt->is_enum ? adt->find_case(variable.text) : nullptr;
  if (namesake == nullptr || namesake->style != CaseDef::Style::Unit) return;
  error(codes::kBindingNamedLikeCase, variable.span,
        "`{}` is a new variable that matches anything, and not the case of `{}`", variable.text, adt->name)
      .fix("to match the case, name its enum", variable.span, fmt::format("{}::{}", adt->name, variable.text));
}

void BodyChecker::lint_atomic_ordering(const CallSite& call, const FnDef& callee) {
  if (callee.scope != items_.lang_adt(Lang::Atomic).scope || callee.has_self != (call.receiver != nullptr)) return;
  const auto* rule = std::ranges::find(kOrderingRules, callee.name, &OrderingRule::function);
  if (rule == kOrderingRules.end() || rule->argument >= call.args.size()) return;
  const ast::Expr& ordering = ast::without_parens(*call.args[rule->argument]);
  const auto* named = ordering.is<ast::PathExpr>() ? info(ordering.id).as<Instance>() : nullptr;
  if (named == nullptr || named->def->kind != DefKind::Case || std::ranges::count(rule->invalid, named->def->name) == 0)
    return;
  error(codes::kAtomicOrdering, ordering.span, "{} can't have the ordering `{}`", rule->action, named->def->name)
      .help("`SeqCst` suits every operation");
}

void BodyChecker::lint_never_fallback(Type variable) {
  for (const TraitGoal& goal : obligations_.about(variable)) {
    const TraitDef& trait = *goal.trait.trait;
    // Rust gives `!` the library's other traits.
    if (trait.is_library && &trait != &items_.lang_trait(Lang::Default)) continue;
    const auto holds_for = [&](Type self) {
      TraitRef tried = goal.trait;
      tried.args[0] = self;
      return solver_.evaluate(tried) != Answer::No;
    };
    if (holds_for(types_.never()) || !holds_for(types_.unit())) continue;
    error(codes::kNeverFallback, owner_.span, "a type that must implement `{}` is `()` only because nothing decides it",
          trait.name)
        .label(inference_.origin(shallow(variable)), "this type")
        .help("annotate it, as in `let () = …`");
  }
}

}  // namespace polyc::check
