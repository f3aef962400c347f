// Guards. One runs before its arm's variables are bound, once for each way in which the pattern matches.
#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "front/lower/body_lowerer.h"
#include "front/lower/codes.h"
#include "front/syntax/walk.h"

namespace polyc::lower {
namespace {

/// Visits `pattern` and every alternative inside it.
void for_each_plan(const MatchPlan& pattern, const std::function<void(const MatchPlan&)>& visit) {
  visit(pattern);
  for (const OrChoice& choice : pattern.choices) {
    for (const MatchPlan& alternative : choice.alternatives) for_each_plan(alternative, visit);
  }
}

/// Whether `pattern` tests `place` or anything inside it, or binds through a reference there.
bool depends_on(const MatchPlan& pattern, const Expr& place) {
  const auto is_followed = [&](const Expr* step) {
    return step->op == Op::Deref && may_start_with(step->operand(), place);
  };
  bool found = false;
  for_each_plan(pattern, [&](const MatchPlan& part) {
    found = found ||
            std::ranges::any_of(part.tests, [&](const PatternTest& test) { return may_start_with(test.place, place); });
    found = found || std::ranges::any_of(part.binds, [&](const Bind& bound) {
              return std::ranges::any_of(path_of(bound.place), is_followed);
            });
  });
  return found;
}

bool mentions(const Body& body, const ast::Expr& expr, NodeId variable) {
  const auto node = body.nodes.find(expr.id);
  const auto* use = node != body.nodes.end() ? node->second.as<LocalUse>() : nullptr;
  bool found = use != nullptr && use->binding == variable;
  ast::for_each_child(expr, [&](const ast::Expr& child) { found = found || mentions(body, child, variable); });
  return found;
}

}  // namespace

/// An or-pattern whose alternatives are tried in turn. Its counter is past them all if it is inside an alternative
/// other than the one being tried.
struct BodyLowerer::Retry {
  const OrChoice* choice = nullptr;
  const OrChoice* parent = nullptr;
  std::size_t position = 0;  ///< Of the alternative of `parent` that holds it.
};

Expr BodyLowerer::arm_condition(PlannedArm& arm, std::span<const PlannedArm> all) {
  const Site site{arm.arm->id, arm.arm->span, Role::Guard};
  if (arm.arm->guard == nullptr) return test(site, arm.plan);

  Expr is_taken = out_.temporary(site, types_.boolean());
  const Emit guard = [&] { run_guard(is_taken, arm, all, false); };
  const Emit refuse = [&] { out_.assign(site, is_taken, out_.boolean(false)); };
  if (arm.plan.always_matches()) {
    guard();
  } else if (!needs_retries(arm.plan, *arm.arm->guard)) {
    out_.branch(site, test(site, arm.plan), guard, refuse);
  } else {
    std::vector<Retry> retries;
    add_counters(arm.plan, nullptr, 0, retries);
    out_.block(site, [&](ir::LabelId found) {
      const Emit attempt = [&] {
        guard();
        out_.branch(site, is_taken, [&] { out_.jump(site, StmtKind::Break, found); });
      };
      out_.branch(site, test(site, arm.plan), [&] { retry(retries, attempt); });
      refuse();
    });
  }
  return is_taken;
}

void BodyLowerer::try_arm(const Destination& destination, PlannedArm& arm, std::span<const PlannedArm> all,
                          bool is_shared, ir::LabelId end) {
  const Site site{arm.arm->id, arm.arm->span};
  const Emit take = [&] {
    lower_arm(destination, arm);
    out_.jump(site, StmtKind::Break, end);
  };
  if (arm.arm->guard == nullptr || needs_retries(arm.plan, *arm.arm->guard)) {
    return out_.branch(site, arm_condition(arm, all), take);
  }
  out_.branch(site, test(site, arm.plan), [&] {
    const Expr holds = out_.temporary(site.as(Role::Guard), types_.boolean());
    run_guard(holds, arm, all, is_shared);
    out_.branch(site.as(Role::Guard), holds, take);
  });
}

void BodyLowerer::run_guard(const Expr& result, const PlannedArm& arm, std::span<const PlannedArm> all,
                            bool is_shared) {
  // A variable that will take its value is, for now, the matched place itself. Where that place depends on the
  // alternative or the variant, it is a copy or is seen through a reference.
  std::unordered_map<NodeId, Expr> stand_ins;
  for_each_plan(arm.plan, [&](const MatchPlan& part) {
    for (const Bind& bound : part.binds) {
      const ast::Pattern& pattern = *bound.pattern;
      context_.variable_names[bound.variable] = pattern.as<ast::NamePattern>()->name.text;
      const bool takes_value = bound.binding.mode == BindingMode::Move;
      if (takes_value && &part == &arm.plan && !is_shared) {
        variables_[bound.variable] = bound.place;
        out_.emit({pattern.id, pattern.span, Role::Guard}, StmtKind::Inspect, {bound.place});
      } else if (!stand_ins.contains(bound.variable)) {
        const Type type = bound.binding.type;
        const bool is_seen = takes_value && !context_.is_copy(type);
        Expr held =
            out_.temporary({bound.variable, pattern.span, Role::Guard}, is_seen ? types_.ref(type, false) : type);
        variables_[bound.variable] = is_seen ? ir::deref(held) : held;
        stand_ins.emplace(bound.variable, std::move(held));
      }
    }
  });
  for_each_taken(arm.plan, [&](const Bind& bound) {
    const auto held = stand_ins.find(bound.variable);
    if (held == stand_ins.end()) return;
    Expr source = bound_place(bound);
    const Type type = held->second.type;
    out_.assign({bound.pattern->id, bound.pattern->span, Role::Guard}, held->second,
                type == source.type ? source : out_.reference(source, type->is_mutable));
  });
  report_guard_effects(out_.record([&] { lower_full({result}, *arm.arm->guard); }), arm, all);

  // The arm borrows anew, but Rust counts a borrow that the arm uses from before the guard.
  for_each_plan(arm.plan, [&](const MatchPlan& part) {
    for (const Bind& bound : part.binds) {
      if (bound.binding.mode == BindingMode::Move || !mentions(body_, *arm.arm->body, bound.variable)) continue;
      out_.emit({bound.pattern->id, bound.pattern->span, Role::Guard}, StmtKind::Inspect,
                {stand_ins.at(bound.variable)});
    }
  });
}

// Rust borrows before the guard, which may then move the matched value if the arm has no use for the borrow.
MatchPlan BodyLowerer::needed_binds(const PlannedArm& arm) const {
  MatchPlan needed = arm.plan;
  if (arm.arm->guard == nullptr || !moves_variable(*arm.arm->guard)) return needed;
  std::erase_if(needed.binds, [&](const Bind& bound) {
    return bound.binding.mode != BindingMode::Move && !mentions(body_, *arm.arm->body, bound.variable);
  });
  return needed;
}

// If a guard changed what the patterns have tested, an arm could be taken for a value that it doesn't match.
void BodyLowerer::report_guard_effects(std::span<ir::Stmt> guard, const PlannedArm& arm,
                                       std::span<const PlannedArm> all) {
  for_each_use(guard, [&](const Expr& used, Use use) {
    if (!use.mutates() && use.kind != Use::Kind::Move) return;
    const Bind* named = nullptr;
    for_each_plan(arm.plan, [&](const MatchPlan& part) {
      for (const Bind& bound : part.binds) {
        if (starts_with(used, variables_.at(bound.variable))) named = &bound;
      }
    });
    const char* change = use.kind == Use::Kind::Assign ? "assign to" : "mutably borrow";
    if (named != nullptr) {
      const bool moves = use.kind == Use::Kind::Move;
      const Code code = use.kind == Use::Kind::Assign ? codes::kCannotAssign : codes::kCannotBorrowMutably;
      context_
          .error(moves ? codes::kCannotMoveOut : code, use.span, "cannot {} `{}` in its pattern's guard",
                 moves ? "move out of" : change, context_.variable_names[named->variable])
          .note("a guard can only read the variables of its pattern");
    } else if (use.mutates() &&
               std::ranges::any_of(all, [&](const PlannedArm& any) { return depends_on(any.plan, used); })) {
      context_.error(codes::kMatchedPlaceChanged, use.span, "cannot {} the matched value in a match guard", change)
          .note("the matched value is immutable until an arm has been chosen");
    }
  });
}

bool BodyLowerer::needs_retries(const MatchPlan& pattern, const ast::Expr& guard) const {
  return std::ranges::any_of(pattern.choices, [&](const OrChoice& choice) {
    // Rust checks the guard as if it ran again, even where it never could.
    if (has_binds(choice) || has_assignment(guard) || moves_variable(guard)) return true;
    const MatchPlan alone{.choices = {choice}};
    return !is_pure(guard) && !are_distinct(switch_tests(alone));
  });
}

bool BodyLowerer::moves_variable(const ast::Expr& expr) const {
  const auto is_moved = [&](const ast::Expr* arg) {
    const auto node = body_.nodes.find(arg->id);
    return node != body_.nodes.end() && node->second.as<LocalUse>() != nullptr && node->second.adjustments.empty() &&
           !context_.is_copy(node->second.type);
  };
  bool found = false;
  if (const auto* call = expr.as<ast::Call>()) found = std::ranges::any_of(call->args, is_moved);
  if (const auto* call = expr.as<ast::MethodCall>())
    found = is_moved(call->receiver) || std::ranges::any_of(call->args, is_moved);
  ast::for_each_child(expr, [&](const ast::Expr& child) { found = found || moves_variable(child); });
  return found;
}

// Whether to run it again can only give the same answer.
bool BodyLowerer::is_pure(const ast::Expr& expr) const {
  if (is_inert(expr)) return true;
  if (info(expr).as<Instance>() != nullptr) return false;
  if (const auto* binary = expr.as<ast::Binary>()) return is_pure(*binary->left) && is_pure(*binary->right);
  if (const auto* unary = expr.as<ast::Unary>()) return is_pure(*unary->operand);
  if (const auto* paren = expr.as<ast::Paren>()) return is_pure(*paren->inner);
  if (const auto* cast = expr.as<ast::Cast>()) return is_pure(*cast->operand);
  return false;
}

void BodyLowerer::add_counters(MatchPlan& pattern, const OrChoice* parent, std::size_t position,
                               std::vector<Retry>& retries) {
  for (OrChoice& choice : pattern.choices) {
    choice.counter = out_.spill(choice.site.as(Role::Counter), out_.size(0));
    retries.push_back({&choice, parent, position});
    for (std::size_t i = 0; i < choice.alternatives.size(); ++i) {
      add_counters(choice.alternatives[i], &choice, i, retries);
    }
  }
}

// One loop for each or-pattern, nested, so that the guard is written once however many combinations there are.
void BodyLowerer::retry(std::span<const Retry> retries, const Emit& attempt) {
  if (retries.empty()) return attempt();
  const Retry& outermost = retries.front();
  const OrChoice& choice = *outermost.choice;
  const Site site = choice.site.as(Role::Counter);
  const Expr counter = choice.counter.value();
  const Expr count = out_.size(choice.alternatives.size());

  out_.assign(site, counter, out_.size(0));
  if (outermost.parent != nullptr) {
    out_.branch(site, out_.compute(site, Op::Ne, outermost.parent->counter.value(), out_.size(outermost.position)),
                [&] { out_.assign(site, counter, count); });
  }
  const ir::LabelId loop = out_.add_label(site);
  out_.enclose(site, {.kind = StmtKind::Loop, .label = loop}, [&] {
    const Expr matches = out_.temporary(site, types_.boolean());
    std::vector<SwitchArm> arms;
    for (const MatchPlan& alternative : choice.alternatives) {
      arms.push_back({{out_.size(arms.size())}, [&] { test(site, matches, alternative); }});
    }
    arms.push_back({{}, [&] { out_.assign(site, matches, out_.boolean(true)); }});
    out_.choose(site, counter, std::move(arms));
    out_.branch(site, matches, [&] { retry(retries.subspan(1), attempt); });
    out_.assign(site, counter, ir::make(Op::Add, counter.type, {counter, out_.size(1)}));
    out_.branch(site, out_.compute(site, Op::Ge, counter, count), [&] { out_.jump(site, StmtKind::Break, loop); });
  });
}

}  // namespace polyc::lower
