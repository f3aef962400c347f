// Tells the borrow checker which places the user gave a type.
#include <functional>
#include <utility>

#include "base/ir/build.h"
#include "front/declare/lifetimes.h"
#include "front/lower/body_lowerer.h"

namespace polyc::lower {

void BodyLowerer::ascribe(const Expr& place, const ast::Type* written, bool is_exact) {
  if (const Annotation* annotation = body_.annotation_of(written)) {
    out_.ascribe({place, Builder::written(place.type, *annotation), is_exact, written->span});
  }
}

void BodyLowerer::ascribe_variables(const ast::Pattern& pattern, const ast::Type* written) {
  if (is_plain_variable(pattern)) return ascribe(variables_.at(pattern.id), written, true);
  const Annotation* annotation = body_.annotation_of(written);
  if (annotation == nullptr) return;
  const Expr whole = Builder::written(context_.traits.normalize(annotation->type, context_.environment), *annotation);
  out_.ascribe({whole, whole, false, written->span});

  // Each variable has the type of its part of the annotation, in the first alternative.
  const std::function<void(const MatchPlan&)> add = [&](const MatchPlan& parts) {
    for (const Bind& bound : parts.binds) ascribe_variable(bound, at(written->span, bound.place));
    for (const OrChoice& choice : parts.choices) {
      if (!choice.alternatives.empty()) add(choice.alternatives[0]);
    }
  };
  add(plan(pattern, whole));
}

void BodyLowerer::ascribe_variable(const Bind& bound, const Expr& written) {
  Expr variable = variables_.at(bound.variable);
  if (bound.binding.mode != BindingMode::Move) variable = ir::deref(std::move(variable));
  out_.ascribe({std::move(variable), written, true, written.span});
}

void BodyLowerer::ascribe_comparison(const ast::Expr& expr, const Instance& callee, std::vector<Expr> sides) {
  for (Expr& side : sides) side = ir::make(Op::Ref, types_.ref(side.type, false), {side});
  out_.ascribe({Builder::call(callee, types_.boolean(), std::move(sides)), out_.boolean(false), false, expr.span});
}

Expr BodyLowerer::ascribed_value(Term source, const ast::Type& written) {
  const Annotation* annotation = body_.annotation_of(&written);
  if (annotation == nullptr || !declare::ties_lifetimes(annotation->type)) return value(source);
  Expr held = out_.spill(source.site().as(Role::Payload), value(source));
  ascribe(held, &written, true);
  return out_.consume(std::move(held));
}

}  // namespace polyc::lower
