// `match` and `polymatch`.
#include <algorithm>
#include <utility>

#include "front/lower/body_lowerer.h"

namespace polyc::lower {

void BodyLowerer::lower_match(const Destination& destination, const ast::Expr& expr, const ast::Match& match) {
  const Site site = site_of(expr);
  std::vector<const ast::Pattern*> patterns;
  for (const ast::Arm& arm : match.arms) patterns.push_back(arm.pattern);
  const Expr matched = place(term(*match.value), access_for(patterns));
  if (match.arms.empty()) out_.emit(site_of(*match.value), StmtKind::Inspect, {matched});

  std::vector<PlannedArm> arms;
  for (const ast::Arm& arm : match.arms) arms.push_back({&arm, {arm.pattern}, plan(*arm.pattern, matched)});
  if (!lower_as_switch(destination, site, arms)) lower_chain(destination, site, arms, 0);
}

bool BodyLowerer::lower_as_switch(const Destination& destination, Site site, std::span<PlannedArm> arms) {
  std::vector<const PatternTest*> all_tests;
  std::vector<SwitchArm> cases;
  for (const PlannedArm& arm : arms) {
    const auto tests = switch_tests(arm.plan);
    const bool takes_the_rest = &arm == &arms.back() && arm.plan.always_matches();
    if (arm.arm->guard != nullptr || (tests.empty() && !takes_the_rest)) return false;
    SwitchArm& added = cases.emplace_back();
    added.body = [this, &destination, &arm] { lower_arm(destination, arm); };
    for (const PatternTest* test : tests) added.values.push_back(at(test->site.span, test->constant));
    all_tests.insert(all_tests.end(), tests.begin(), tests.end());
  }
  if (all_tests.size() < 2 || !are_distinct(all_tests)) return false;
  out_.choose(site, subject(*all_tests[0]), std::move(cases));
  return true;
}

void BodyLowerer::lower_chain(const Destination& destination, Site site, std::span<PlannedArm> arms,
                              std::size_t first) {
  if (first == arms.size()) return out_.emit(site, StmtKind::Unreachable);
  PlannedArm& arm = arms[first];
  const Emit take = [&] { lower_arm(destination, arm); };
  // The arms are exhaustive, so what reaches the last one matches it.
  if (arm.arm->guard == nullptr && first + 1 == arms.size()) return take();
  const Site arm_site{arm.arm->id, arm.arm->span};
  const Emit rest = [&] { lower_chain(destination, site, arms, first + 1); };
  if (arm.arm->guard == nullptr || !has_assignment(*arm.arm->guard)) {
    return out_.branch(arm_site, arm_condition(arm, arms), take, rest);
  }
  out_.block(arm_site, [&](ir::LabelId end) {
    try_arm(destination, arm, arms, false, end);
    rest();
  });
}

void BodyLowerer::lower_arm(const Destination& destination, const PlannedArm& arm) {
  out_.scope({arm.arm->id, arm.arm->body->span}, Builder::ScopeKind::Variables, [&] {
    declare(arm.patterns);
    bind(needed_binds(arm));
    lower_full(destination, *arm.arm->body);
  });
}

void BodyLowerer::lower_polymatch(const Destination& destination, const ast::Expr& expr, const ast::Polymatch& match) {
  const std::vector<PolyArm>& reached = body_.polymatches.at(expr.id);
  const bool has_guards = std::ranges::any_of(match.arms, [](const ast::Arm& arm) { return arm.guard != nullptr; });
  if (match.value == nullptr && !has_guards) return lower_full(destination, *reached.front().arm->body);

  std::vector<PlannedArm> arms;
  std::vector<const ast::Pattern*> all_patterns;
  for (const PolyArm& arm : reached) {
    PlannedArm& added = arms.emplace_back(PlannedArm{arm.arm, arm.alternatives, {}});
    std::erase(added.patterns, nullptr);
    all_patterns.insert(all_patterns.end(), added.patterns.begin(), added.patterns.end());
  }
  if (match.value != nullptr) {
    const Expr matched = place(term(*match.value), access_for(all_patterns));
    for (std::size_t i = 0; i < arms.size(); ++i) {
      OrChoice choice{.site = {arms[i].arm->id, arms[i].arm->pattern->span, Role::Test}};
      for (const ast::Pattern* alternative : reached[i].alternatives) {
        choice.alternatives.push_back(alternative != nullptr ? plan(*alternative, matched) : MatchPlan{});
      }
      if (choice.alternatives.size() == 1) arms[i].plan = std::move(choice.alternatives[0]);
      if (choice.alternatives.size() > 1) arms[i].plan.choices.push_back(std::move(choice));
    }
  }

  // The arms stand side by side, each in one form, so that those which variants share line up for merging.
  const Site site = site_of(expr);
  out_.block(site, [&](ir::LabelId end) {
    for (PlannedArm& arm : arms) try_arm(destination, arm, arms, true, end);
    out_.emit(site, StmtKind::Unreachable);
  });
}

}  // namespace polyc::lower
