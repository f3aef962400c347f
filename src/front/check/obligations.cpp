#include "front/check/obligations.h"

#include <algorithm>
#include <utility>

#include "front/check/codes.h"
#include "front/declare/items.h"

namespace polyc {

namespace codes = check::codes;

Obligations::Obligations(Solver& solver, Inference& inference, Items& items)
    : solver_(solver), inference_(inference), items_(items) {}

void Obligations::add(const Goals& goals, Cause cause) {
  if (goals.empty()) return;
  Root& root = roots_.emplace_back(Root{std::move(cause)});
  for (const TraitGoal& goal : goals) queue_.push_back(&entries_.emplace_back(Entry{goal, &root}));
}

void Obligations::advance() {
  while (true) {
    for (; trail_seen_ < inference_.trail().size(); ++trail_seen_) {
      const auto woken = sleepers_.extract(inference_.trail()[trail_seen_]);
      if (woken.empty()) continue;
      for (Entry* entry : woken.mapped()) {
        if (!entry->is_done && !std::exchange(entry->is_queued, true)) queue_.push_back(entry);
      }
    }
    if (queue_.empty()) return;
    Entry& entry = *queue_.front();
    queue_.pop_front();
    entry.is_queued = false;
    process(entry);
  }
}

void Obligations::process(Entry& entry) {
  Goals nested;
  solver_.set_origin(entry.root->cause.span);
  const bool is_in_limits = entry.depth < Solver::kMaxDepth && entry.root->steps <= Solver::kMaxSteps;
  const Answer answer = is_in_limits ? solver_.step(entry.goal, nested) : Answer::No;
  if (answer == Answer::Maybe) {
    sleep(entry);
    return;
  }
  entry.is_done = true;
  if (answer == Answer::No) {
    if (!std::exchange(entry.root->has_failed, true)) report_failure(entry);
    if (entry.goal.type != nullptr) inference_.unify(entry.goal.type, items_.types().error());
    return;
  }
  note_closure_use(entry);
  for (TraitGoal& goal : nested) {
    goal.trait.args = inference_.resolve(goal.trait.args);
    if (goal.alias == nullptr && std::ranges::none_of(goal.trait.args, &TypeNode::has_infer)) {
      const Type key = items_.types().named(TypeKind::Projection, *goal.trait.trait, goal.trait.args);
      if (!taken_.insert(key).second && solver_.evaluate(goal.trait) == Answer::Yes) continue;
    }
    ++entry.root->steps;
    queue_.push_back(&entries_.emplace_back(Entry{std::move(goal), entry.root, &entry, entry.depth + 1}));
  }
}

void Obligations::sleep(Entry& entry) {
  std::vector<Type> variables;
  for (const Type arg : entry.goal.trait.args) inference_.collect_unbound(arg, variables);
  for (const Type variable : variables) sleepers_[variable->number].push_back(&entry);
}

void Obligations::note_closure_use(const Entry& entry) {
  const Type self = inference_.shallow(entry.goal.trait.self());
  if (!self->is(TypeKind::Closure)) return;
  const auto& closure = *self->def->as<ClosureDef>();
  const TraitDef* trait = entry.goal.trait.trait;
  const Span span = entry.root->cause.span;
  if (const std::optional<CallMode> mode = solver_.call_mode(*trait);
      mode && (*mode < closure.required_mode || closure.required_at == Span{})) {
    closure.required_mode = *mode;
    closure.required_at = span;
  } else if (trait == &items_.lang_trait(Lang::Copy) || trait == &items_.lang_trait(Lang::Clone)) {
    closure.required_of_captures.emplace_back(&items_.lang_trait(Lang::Copy), span);
  } else if (solver_.is_auto(*trait)) {
    closure.required_of_captures.emplace_back(trait, span);
  }
}

Goals Obligations::about(Type variable) {
  advance();
  variable = inference_.shallow(variable);
  Goals goals;
  if (!variable->is(TypeKind::Infer)) return goals;
  for (const Entry* entry : sleepers_[variable->number]) {
    if (!entry->is_done && inference_.shallow(entry->goal.trait.self()) == variable) goals.push_back(entry->goal);
  }
  return goals;
}

void Obligations::default_floats_to_f32() {
  for (const Entry& entry : entries_) {
    if (entry.is_done) continue;
    for (const Type arg : entry.goal.trait.args) {
      if (!inference_.shallow(arg)->is(TypeKind::Infer) || !inference_.is_floating(arg)) continue;
      const auto may_be = [&](TypeKind kind) {
        const Inference::Trial trial(inference_);
        inference_.unify(arg, items_.types().simple(kind));
        return solver_.evaluate(entry.goal.trait) != Answer::No;
      };
      if (!may_be(TypeKind::F64) && may_be(TypeKind::F32)) inference_.unify(arg, items_.types().simple(TypeKind::F32));
    }
  }
}

void Obligations::report_undecided() {
  const auto entry = std::ranges::find(entries_, false, &Entry::is_done);
  if (entry == entries_.end()) return;
  items_.diagnostics()
      .error(codes::kAmbiguousImpl, entry->root->cause.span, "type annotations needed")
      .help("annotate the variable, or give the generic arguments, as in `sum::<f32>()`")
      .note(fmt::format("more than one type could satisfy `{}: {}`", show(entry->goal.trait.self()),
                        show(entry->goal.trait)));
}

void Obligations::report_failure(const Entry& entry) {
  const Cause& cause = entry.root->cause;
  if (entry.depth >= Solver::kMaxDepth) {
    items_.diagnostics().error(codes::kProofOverflow, cause.span, "proving `{}` needs `impl`s nested more than {} deep",
                               entry.goal.trait.trait->name, Solver::kMaxDepth);
    return;
  }
  if (entry.root->steps > Solver::kMaxSteps) {
    items_.diagnostics().error(codes::kProofOverflow, cause.span, "proving `{}` passes the limit of 16,384 steps",
                               entry.goal.trait.trait->name);
    return;
  }
  // A construct's words are for a trait that doesn't hold.
  if (cause.report && (entry.parent != nullptr || !is_mismatch(entry.goal))) {
    cause.report();
    return;
  }
  Diagnostic& error = describe_failure(entry.goal, cause.span);
  const Entry* first = &entry;
  while (first->parent != nullptr) first = first->parent;
  if (first != &entry) {
    error.note(
        fmt::format("required for `{}` to implement `{}`", show(first->goal.trait.self()), show(first->goal.trait)));
  }
  if (cause.required_by == nullptr) return;
  if (cause.required_by->is_library) {
    error.note(fmt::format("required by a bound in `{}`", cause.required_by->name));
  } else {
    error.label(cause.bound, fmt::format("required by this bound in `{}`", cause.required_by->name));
  }
}

bool Obligations::is_mismatch(const TraitGoal& failed) {
  return failed.alias != nullptr && solver_.evaluate(failed.trait) != Answer::No;
}

Diagnostic& Obligations::describe_failure(const TraitGoal& goal, Span span) {
  Diagnostics& diagnostics = items_.diagnostics();
  const Type self = inference_.shallow(goal.trait.self());
  if (is_mismatch(goal)) {
    Goals ignored;
    const Type actual =
        solver_.normalize(items_.types().named(TypeKind::Projection, *goal.alias, goal.trait.args), ignored);
    return diagnostics.error(codes::kProjectionMismatch, span, "expected `{}` of `{}` to be `{}`, but it is `{}`",
                             goal.alias->name, show(self), show(goal.type), show(actual));
  }
  if (solver_.call_mode(*goal.trait.trait) && (self->is(TypeKind::Closure) || self->is(TypeKind::FnItem))) {
    Goals ignored;
    const Type params = items_.types().tuple(solver_.call_signature(self, ignored).params);
    return diagnostics.error(codes::kCallableMismatch, span, "expected a function that takes `{}`, but this takes `{}`",
                             show(goal.trait.args[1]), show(params));
  }
  Diagnostic& error = diagnostics.error(codes::kUnsatisfiedBound, span, "the trait bound `{}: {}` is not satisfied",
                                        show(self), show(goal.trait));
  error.caret(fmt::format("`{}` doesn't implement `{}`", show(self), show(goal.trait)));
  if (self->is(TypeKind::Param)) error.help(fmt::format("add the bound `{}: {}`", show(self), show(goal.trait)));
  return error;
}

Type Obligations::name_literals(Type type) {
  struct Placeholder : ParamDef {
    explicit Placeholder(const char* text) { name = text; }
  };
  static const Placeholder integer("{integer}");
  static const Placeholder floating("{float}");
  constexpr std::uint32_t kDeepestShown = 12;

  if (!type->has_infer || type->depth > kDeepestShown) return type;
  if (inference_.is_numeric(type)) {
    return items_.types().intern({.kind = TypeKind::Param, .def = inference_.is_integral(type) ? &integer : &floating});
  }
  return items_.types().map_args(type, [&](Type arg) { return name_literals(arg); });
}

std::string Obligations::show(Type type) { return to_string(name_literals(inference_.resolve(type))); }

std::string Obligations::show(const TraitRef& trait) {
  TraitRef named{trait.trait, inference_.resolve(trait.args)};
  for (Type& arg : named.args) arg = name_literals(arg);
  return to_string(named);
}

}  // namespace polyc
