#include <algorithm>
#include <iterator>

#include "front/check/body_checker.h"
#include "front/check/missing_arms.h"

namespace polyc::check {
namespace {

/// `pattern` itself, or the alternatives of an or-pattern at any depth.
void split_alternatives(const ast::Pattern& pattern, std::vector<const ast::Pattern*>& found) {
  const auto* choice = pattern.as<ast::OrPattern>();
  if (choice == nullptr) {
    found.push_back(&pattern);
    return;
  }
  for (const ast::Pattern* alternative : choice->alternatives) split_alternatives(*alternative, found);
}

std::vector<const ast::Pattern*> alternatives_of(const ast::Pattern& pattern) {
  std::vector<const ast::Pattern*> found;
  split_alternatives(pattern, found);
  return found;
}

}  // namespace

const FnDef* BodyChecker::poly_owner(Span span, std::string_view construct) {
  const auto* function = owner_.as<FnDef>();
  if (function != nullptr && function->is_poly()) return function;
  error(codes::kOutsidePolyFn, span, "{} is allowed only inside a `poly fn`", construct);
  return nullptr;
}

const PolymatchPlan& BodyChecker::plan(const ast::Expr& expr, const ast::Polymatch& polymatch) {
  const auto [entry, is_new] = facts_.plans.try_emplace(expr.id);
  PolymatchPlan& plan = entry->second;
  if (!is_new) return plan;

  // What is wrong with the arms' form is wrong in no variant in particular.
  const Diagnostics::VariantScope everywhere(diagnostics_, std::nullopt);
  const std::size_t errors_before = diagnostics_.error_count();
  std::size_t order = 0;
  for (const ast::Arm& arm : polymatch.arms) {
    facts_.arms[arm.id].span = arm.pattern->span;
    for (const ast::Pattern* alternative : alternatives_of(*arm.pattern)) {
      const auto* pair = alternative->as<ast::TuplePattern>();
      if (polymatch.value == nullptr || alternative->is<ast::WildcardPattern>() || alternative->is<ast::Error>()) {
        plan_alternative(plan, *alternative, {order++, &arm});
      } else if (pair != nullptr && pair->elements.size() == 2) {
        plan.patterns[arm.id].push_back(pair->elements[1]);
        for (const ast::Pattern* value : alternatives_of(*pair->elements[1])) {
          plan_alternative(plan, *pair->elements[0], {order++, &arm, value});
        }
      } else {
        const auto* name = alternative->as<ast::NamePattern>();
        if (name != nullptr && is_at_cursor(name->name)) offer_variants(*owner_.as<FnDef>());
        error(codes::kPolymatchPattern, alternative->span, "expected `(Variant, pattern)` or `_`")
            .note("a `polymatch` with a value picks by variant and by value");
      }
    }
  }
  plan.has_errors |= diagnostics_.error_count() != errors_before;
  return plan;
}

void BodyChecker::plan_alternative(PolymatchPlan& plan, const ast::Pattern& variants, PlannedAlternative alternative) {
  const FnDef& function = *owner_.as<FnDef>();
  for (const ast::Pattern* pattern : alternatives_of(variants)) {
    const auto* name = pattern->as<ast::NamePattern>();
    alternative.is_named = name != nullptr;
    if (pattern->is<ast::WildcardPattern>()) {
      plan.wildcards.push_back(alternative);
    } else if (pattern->is<ast::Error>()) {
      plan.has_errors = true;
    } else if (name == nullptr || name->is_ref || name->is_mutable || name->subpattern != nullptr) {
      error(codes::kPolymatchPattern, pattern->span, "expected the name of a variant, or `_`");
    } else if (const std::optional<VariantIndex> variant = function.find_variant(name->name.text)) {
      plan.named[*variant].push_back(alternative);
    } else {
      report_unknown_variant(function, name->name);
    }
  }
}

bool BodyChecker::check_alternatives(std::span<const PlannedAlternative> alternatives, const PolymatchPlan& plan,
                                     Type value, PolyArm& reached) {
  // The first mention of a name in any variant's alternative is the variable, so that the variants share it.
  PatternState names;
  if (const auto patterns = plan.patterns.find(reached.arm->id); patterns != plan.patterns.end()) {
    for (const ast::Pattern* pattern : patterns->second) note_names(*pattern, names);
  }

  bool matches_anything = false;
  const ast::Pattern* first = nullptr;
  for (const PlannedAlternative& alternative : alternatives) {
    const ast::Pattern* pattern = alternative.value;
    PatternState state{.first = names.first, .tolerates_missing_cases = !alternative.is_named};
    if (pattern != nullptr) check_pattern(*pattern, value, BindingMode::Move, state);
    if (!state.applies) continue;

    const ast::Pattern& written = pattern != nullptr ? *pattern : *reached.arm->pattern;
    if (first == nullptr) {
      first = &written;
      names.bound = std::move(state.bound);
    } else {
      agree(names.bound, *first, state.bound, written);
    }
    reached.alternatives.push_back(pattern);
    matches_anything = matches_anything || pattern == nullptr || pattern->is<ast::WildcardPattern>() ||
                       (body_.bindings.contains(pattern->id) && pattern->as<ast::NamePattern>()->subpattern == nullptr);
  }
  declare(names);
  return matches_anything;
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Polymatch& form, Expected expected) {
  const Span keyword{expr.span.file, expr.span.begin, expr.span.begin + std::uint32_t{sizeof "polymatch" - 1}};
  const FnDef* function = poly_owner(keyword, "`polymatch`");
  if (function == nullptr) return failed();
  const PolymatchPlan& planned = plan(expr, form);
  if (planned.has_errors) failed();
  const Type value = form.value != nullptr ? check_value(*form.value) : nullptr;
  const bool value_diverges = diverges_;

  std::vector<PlannedAlternative> own = planned.wildcards;
  if (const auto named = planned.named.find(variant_); named != planned.named.end()) {
    own.insert(own.begin(), named->second.begin(), named->second.end());
  }
  std::ranges::sort(own, {}, [](const PlannedAlternative& each) { return std::pair(each.order, !each.is_named); });
  own.erase(std::ranges::unique(own, {}, &PlannedAlternative::order).begin(), own.end());

  Join all = start_join(expected);
  std::vector<PolyArm> arms;
  bool all_diverge = true;
  bool is_covered = false;
  for (auto begin = own.begin(), end = begin; begin != own.end() && !is_covered; begin = end) {
    const ast::Arm& arm = *begin->arm;
    end = std::find_if(begin, own.end(), [&](const PlannedAlternative& next) { return next.arm != &arm; });
    const Locals::Rib rib(locals_);
    PolyArm reached{&arm};
    const bool matches_anything = value == nullptr || check_alternatives({begin, end}, planned, value, reached);
    if (value != nullptr && reached.alternatives.empty()) continue;
    all_diverge &= check_arm(arm, all, expected);
    arms.push_back(std::move(reached));
    is_covered = matches_anything && arm.guard == nullptr;
  }
  diverges_ = value_diverges || all_diverge;

  const bool is_missing = value == nullptr ? !is_covered : arms.empty();
  if (is_missing && !planned.has_errors) report_uncovered(expr, keyword, !arms.empty());
  body_.polymatches[expr.id] = std::move(arms);
  return is_missing ? failed() : finish_join(all);
}

void BodyChecker::report_uncovered(const ast::Expr& expr, Span keyword, bool has_guarded_arm) {
  const auto& polymatch = *expr.as<ast::Polymatch>();
  const std::string& name = owner_.as<FnDef>()->variants[variant_];
  // Where missed values are reported too, so that one missing `_` arm is one error.
  const Span blamed = polymatch.value != nullptr ? polymatch.value->span : keyword;
  Diagnostic& wrong = error(codes::kUncoveredVariant, blamed, "this `polymatch` doesn't cover variant `{}`", name);
  if (has_guarded_arm) wrong.note("an arm with a guard doesn't count as cover");
  PolymatchPlan& plan = facts_.plans.at(expr.id);
  plan.missing.push_back(polymatch.value != nullptr ? fmt::format("({}, _)", name) : name);
  if (plan.first_missing == nullptr) plan.first_missing = &wrong;
  plan.first_missing->fixes = {add_arms(expr, polymatch.arms, plan.missing)};
}

}  // namespace polyc::check
