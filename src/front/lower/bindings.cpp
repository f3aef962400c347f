// Variables, and the two things that a planned pattern does: test its place, and bind parts of it.
#include <algorithm>
#include <array>
#include <utility>

#include "base/ir/build.h"
#include "front/lower/body_lowerer.h"
#include "front/syntax/walk.h"

namespace polyc::lower {

bool BodyLowerer::is_plain_variable(const ast::Pattern& pattern) const {
  const auto binding = body_.bindings.find(pattern.id);
  return binding != body_.bindings.end() && binding->second.mode == BindingMode::Move &&
         pattern.as<ast::NamePattern>()->subpattern == nullptr;
}

void BodyLowerer::for_each_binding(const ast::Pattern& pattern,
                                   const std::function<void(const ast::Pattern&)>& visit) const {
  if (body_.bindings.contains(pattern.id)) visit(pattern);
  ast::for_each_child(pattern, [&](const ast::Pattern& part) { for_each_binding(part, visit); });
}

PlaceContext BodyLowerer::access_for(Patterns patterns) const {
  PlaceContext access = PlaceContext::Read;
  for (const ast::Pattern* pattern : patterns) {
    for_each_binding(*pattern, [&](const ast::Pattern& name) {
      // A default binding mode borrows behind a reference, and so shares nothing of the matched place itself.
      if (name.as<ast::NamePattern>()->is_ref) access = std::max(access, PlaceContext::Share);
      if (body_.bindings.at(name.id).mode == BindingMode::RefMut) access = PlaceContext::Mutate;
    });
  }
  return access;
}

Expr BodyLowerer::add_variable(const ast::Pattern& pattern) {
  const auto& name = *pattern.as<ast::NamePattern>();
  const NodeId binding = body_[pattern.id].as<LocalUse>()->binding;
  const bool is_mutable = name.is_mutable && !name.is_ref;
  context_.variable_names[binding] = name.name.text;
  ir::Local local{.name = name.name.text, .type = body_.bindings.at(pattern.id).type, .is_mutable = is_mutable};
  return variables_[binding] = out_.add_local({binding, pattern.span, Role::Variable}, std::move(local));
}

void BodyLowerer::declare(Patterns patterns) {
  std::unordered_set<NodeId> declared;
  for (const ast::Pattern* pattern : patterns) {
    for_each_binding(*pattern, [&](const ast::Pattern& name) {
      const NodeId binding = body_[name.id].as<LocalUse>()->binding;
      if (!declared.insert(binding).second) return;
      out_.begin_storage({binding, name.span, Role::Variable}, add_variable(name), out_.scope_count() - 1);
    });
  }
}

void BodyLowerer::declare(const ast::Pattern& pattern) { declare(std::array{&pattern}); }

MatchPlan BodyLowerer::plan(const ast::Pattern& pattern, const Expr& matched) {
  return plan_pattern(context_, out_, pattern, matched);
}

Expr BodyLowerer::subject(const PatternTest& test) {
  if (test.subject == PatternTest::Subject::Tag) return out_.tag(test.site, test.place);
  if (test.subject == PatternTest::Subject::Length) return out_.length(test.site, test.place, true);
  return test.place;
}

void BodyLowerer::test(Site site, const Expr& result, const MatchPlan& pattern) {
  const auto compare = [&](const PatternTest& part) {
    Expr tested = subject(part);
    if (!tested.type->is(TypeKind::Bool)) return ir::make(part.op, types_.boolean(), {tested, part.constant});
    return part.constant.bits() != 0 ? tested : ir::make(Op::Not, types_.boolean(), {tested});
  };
  const std::size_t tests = pattern.tests.size();
  out_.short_circuit(site, result, false, tests + pattern.choices.size(), [&](std::size_t i, const Expr& holds) {
    if (i < tests) return out_.assign(pattern.tests[i].site, holds, compare(pattern.tests[i]));
    const OrChoice& choice = pattern.choices[i - tests];
    out_.short_circuit(choice.site, holds, true, choice.alternatives.size(),
                       [&](std::size_t k, const Expr& matches) { test(choice.site, matches, choice.alternatives[k]); });
  });
}

Expr BodyLowerer::test(Site site, const MatchPlan& pattern) {
  Expr matches = out_.temporary(site.as(Role::Condition), types_.boolean());
  test(site.as(Role::Test), matches, pattern);
  return matches;
}

void BodyLowerer::bind(const MatchPlan& pattern) {
  for_each_taken(pattern, [&](const Bind& bound) {
    for (const Expr& written : bound.written) ascribe_variable(bound, written);
    Expr source = bound_place(bound);
    const BindingMode mode = bound.binding.mode;
    out_.assign({bound.pattern->id, bound.pattern->span}, variables_.at(bound.variable),
                mode == BindingMode::Move ? out_.consume(std::move(source))
                                          : out_.reference(std::move(source), mode == BindingMode::RefMut));
  });
}

// The pattern is known to match. Branches so as to visit the binds of the alternatives that make it do so.
void BodyLowerer::for_each_taken(const MatchPlan& pattern, const std::function<void(const Bind&)>& visit) {
  for (const OrChoice& choice : pattern.choices) {
    if (!has_binds(choice)) continue;
    const std::function<void(std::size_t)> take_from = [&](std::size_t i) {
      const MatchPlan& alternative = choice.alternatives[i];
      const Emit take = [&] { for_each_taken(alternative, visit); };
      if (i + 1 == choice.alternatives.size()) return take();
      Expr is_taken = choice.counter ? out_.compute(choice.site, Op::Eq, *choice.counter, out_.size(i))
                                     : test(choice.site, alternative);
      out_.branch(choice.site, std::move(is_taken), take, [&] { take_from(i + 1); });
    };
    take_from(0);
  }
  std::ranges::for_each(pattern.binds, visit);
}

Expr BodyLowerer::bound_place(const Bind& bound) {
  if (!bound.margins) return bound.place;
  const Site site{bound.pattern->id, bound.pattern->span, Role::Index};
  Expr end = out_.length(site, bound.place);
  if (bound.margins->after != 0) end = out_.compute(site, Op::Sub, end, out_.size(bound.margins->after));
  Expr rest = ir::make(Op::Subslice, bound.place.type, {bound.place, out_.size(bound.margins->before), end});
  rest.mark_rest(static_cast<std::uint32_t>(bound.margins->after));
  return at(site.span, std::move(rest));
}

}  // namespace polyc::lower
