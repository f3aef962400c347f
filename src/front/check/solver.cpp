#include "front/check/solver.h"

#include <algorithm>
#include <utility>

#include "base/model/members.h"
#include "front/check/implied.h"
#include "front/check/trait_cache.h"
#include "front/declare/items.h"
#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"
#include "front/syntax/items.h"

namespace polyc {

TraitGoal TraitGoal::projecting(Type projection, Type type) {
  return {{projection->def->parent->as<TraitDef>(), projection->args}, projection->def->as<AliasDef>(), type};
}

Solver::Solver(Traits& traits, Inference& inference, Environment environment)
    : traits_(traits),
      items_(traits.items()),
      types_(items_.types()),
      inference_(inference),
      environment_(environment) {}

bool Solver::is(const TraitDef* trait, Lang item) const { return trait == &items_.lang_trait(item); }

bool Solver::is_auto(const TraitDef& trait) const { return is(&trait, Lang::Send) || is(&trait, Lang::Sync); }

bool Solver::is_relaxed(Type type) {
  if (type->is(TypeKind::Param)) return type->def->as<ParamDef>()->may_be_unsized;
  return type->is(TypeKind::Projection) &&
         std::ranges::any_of(type->def->item->as<ast::Alias>()->bounds, &ast::Bound::is_relaxed);
}

std::optional<CallMode> Solver::call_mode(const TraitDef& trait) const {
  if (is(&trait, Lang::Fn)) return CallMode::Fn;
  if (is(&trait, Lang::FnMut)) return CallMode::FnMut;
  if (is(&trait, Lang::FnOnce)) return CallMode::FnOnce;
  return std::nullopt;
}

// The library may come to implement its traits for its own types, and another crate any trait for a type of its own.
bool Solver::is_open_to_others(const TraitRef& goal) const {
  if (call_mode(*goal.trait) || is(goal.trait, Lang::Sized)) return false;
  bool has_own_type = false;
  for (const ParamDef* param : goal.trait->generics.params) {
    Type arg = goal.args[param->type->number];
    while (arg->is(TypeKind::Ref)) arg = arg->pointee();
    if (!param->is_const && arg->is(TypeKind::Infer)) return true;
    has_own_type = has_own_type || (arg->is(TypeKind::Adt) && !arg->def->is_library);
  }
  return goal.trait->is_library && !has_own_type;
}

Answer Solver::step(const TraitGoal& goal, Goals& nested) {
  const TraitRef trait{goal.trait.trait, inference_.resolve(goal.trait.args)};
  if (allows_for_future_ && is_open_to_others(trait)) {
    // No crate can implement a trait for a type that lacks a supertrait.
    const auto is_lacking = [&](const Bound& super) {
      if (std::ranges::any_of(super.trait.args, &TypeNode::has_projection)) return false;
      Goals implied;
      add_bound({super.trait}, trait.args, implied);
      return evaluate(implied[0].trait) == Answer::No;
    };
    return std::ranges::any_of(items_.supertraits(*trait.trait), is_lacking) ? Answer::No : Answer::Maybe;
  }
  Goals added;
  if (goal.alias != nullptr) {
    Type projected = nullptr;
    if (const Answer answer = project(trait, *goal.alias, projected, added); answer != Answer::Yes) return answer;
    if (!inference_.unify(projected, goal.type)) return Answer::No;
  } else if (std::ranges::any_of(trait.args, &TypeNode::has_error)) {
    return Answer::Yes;
  } else if (const std::optional<Answer> builtin = step_builtin(trait, added)) {
    if (*builtin != Answer::Yes) return *builtin;
  } else {
    const Selection selection = select(trait);
    if (selection.answer != Answer::Yes) return selection.answer;
    if (selection.assumption) {
      inference_.unify(selection.assumption->args, trait.args);
    } else if (const std::optional<TypeList> args = match_impl(*selection.impl, trait, added)) {
      add_predicates(*selection.impl, *args, added);
    }
  }
  nested.insert(nested.end(), added.begin(), added.end());
  return Answer::Yes;
}

Answer Solver::prove(const TraitGoal& goal, Goals& undecided) {
  const TraitRef trait{goal.trait.trait, inference_.resolve(goal.trait.args)};
  const bool is_plain = goal.alias == nullptr;
  steps_ = stack_.empty() ? 0 : steps_ + 1;
  const bool is_cycle = is_plain && std::ranges::find(stack_, trait) != stack_.end();
  if (stack_.size() >= kMaxDepth || steps_ > kMaxSteps || is_cycle) {
    ++provisional_;
    if (!is_cycle) ++overflows_;
    // A type that refers to itself is `Send` unless another part says otherwise.
    return is_cycle && is_auto(*trait.trait) ? Answer::Yes : Answer::No;
  }
  Type key = nullptr;
  if (is_plain && !allows_for_future_ && std::ranges::none_of(trait.args, &TypeNode::has_infer)) {
    key = types_.named(TypeKind::Projection, *trait.trait, trait.args);
    const auto& proved = traits_.facts(environment_).proved;
    if (const auto known = proved.find(key); known != proved.end()) return known->second ? Answer::Yes : Answer::No;
  }

  const std::size_t provisional_before = provisional_;
  Goals nested;
  stack_.push_back(is_plain ? trait : TraitRef{});
  Answer answer = step(goal, nested);
  if (answer == Answer::Maybe) {
    undecided.push_back(goal);
  } else if (answer == Answer::Yes) {
    answer = solve(nested);
    undecided.insert(undecided.end(), nested.begin(), nested.end());
  }
  stack_.pop_back();
  if (key != nullptr && answer != Answer::Maybe && provisional_ == provisional_before) {
    traits_.facts(environment_).proved.emplace(key, answer == Answer::Yes);
  }
  return answer;
}

Answer Solver::solve(Goals& goals) {
  for (std::size_t round = 0; !goals.empty(); ++round) {
    const std::size_t bound_before = inference_.trail().size();
    Goals undecided;
    for (const TraitGoal& goal : goals) {
      if (prove(goal, undecided) == Answer::No) return Answer::No;
    }
    goals = std::move(undecided);
    if (!goals.empty() && (inference_.trail().size() == bound_before || round == kMaxDepth)) return Answer::Maybe;
  }
  return Answer::Yes;
}

Answer Solver::evaluate(const TraitRef& goal) {
  const Inference::Trial trial(inference_);
  Goals goals{{goal}};
  return solve(goals);
}

Solver::Selection Solver::select(const TraitRef& goal) {
  if (inference_.is_unknown(goal.self())) return {Answer::Maybe};
  // As in Rust, a bound in view hides the `impl`s.
  Selection assumed = select_assumption(goal);
  return assumed.answer != Answer::No ? assumed : select_among_impls(goal);
}

Solver::Selection Solver::select_assumption(const TraitRef& goal) {
  Selection found;
  for (const auto* bounds : {&traits_.assumptions(environment_), &alias_bounds(goal.self())}) {
    for (const Bound& bound : *bounds) {
      if (bound.trait.trait != goal.trait || found.assumption == bound.trait) continue;
      const Inference::Trial trial(inference_);
      if (!inference_.unify(bound.trait.args, goal.args)) continue;
      if (found.assumption) return {Answer::Maybe};
      found = {.answer = Answer::Yes, .assumption = bound.trait};
    }
  }
  return found;
}

Solver::Selection Solver::select_among_impls(const TraitRef& goal) {
  std::vector<const ImplDef*> candidates = traits_.impls_for(*goal.trait, goal.self());
  std::erase_if(candidates, [&](const ImplDef* impl) {
    return !std::ranges::equal(items_.trait_of(*impl).args, goal.args,
                               [&](Type pattern, Type arg) { return inference_.may_match(pattern, arg); });
  });

  Selection found;
  for (const ImplDef* impl : candidates) {
    const Inference::Trial trial(inference_);
    Goals nested;
    const std::optional<TypeList> args = match_impl(*impl, goal, nested);
    if (!args) continue;
    // A sole candidate stands even if its bounds fail, so that the error names the bound.
    if (candidates.size() > 1) {
      add_predicates(*impl, *args, nested);
      if (stack_.empty()) steps_ = 0;
      stack_.emplace_back();
      const Answer answer = solve(nested);
      stack_.pop_back();
      if (answer == Answer::No) continue;
    }
    // Two `impl`s of one whole goal overlap, which has been reported.
    if (found.impl != nullptr) {
      return std::ranges::any_of(goal.args, &TypeNode::has_infer) ? Selection{Answer::Maybe} : found;
    }
    found = {Answer::Yes, impl};
  }
  return found;
}

std::optional<TypeList> Solver::match_impl(const ImplDef& impl, const TraitRef& goal, Goals& nested) {
  // An `impl` can't be what decides an associated type in its own header.
  if (std::ranges::find(matching_, &impl) != matching_.end()) {
    ++provisional_;
    return std::nullopt;
  }
  TypeList args = inference_.fresh_args(impl, origin_);
  TypeList header = items_.trait_of(impl).args;
  matching_.push_back(&impl);
  for (Type& type : header) type = instantiate(type, args, nested);
  matching_.pop_back();
  if (!inference_.unify(header, goal.args)) return std::nullopt;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const Type arg = inference_.shallow(args[i]);
    if (impl.generics.params[i]->may_be_unsized) continue;
    if (arg->is(TypeKind::Slice) || (is_relaxed(arg) && !is_assumed(arg, items_.lang_trait(Lang::Sized))))
      return std::nullopt;
  }
  return args;
}

std::optional<Instance> Solver::select_impl(const TraitRef& goal, Goals& nested) {
  return instance_of(select(goal), goal, nested);
}

std::optional<Instance> Solver::select_hidden_impl(const TraitRef& goal, Goals& nested) {
  return instance_of(select_among_impls(goal), goal, nested);
}

std::optional<Instance> Solver::instance_of(const Selection& selection, const TraitRef& goal, Goals& nested) {
  if (selection.impl == nullptr) return std::nullopt;
  std::optional<TypeList> args = match_impl(*selection.impl, goal, nested);
  if (!args) return std::nullopt;
  add_predicates(*selection.impl, *args, nested);
  return Instance{selection.impl, std::move(*args)};
}

std::optional<Answer> Solver::step_builtin(const TraitRef& goal, Goals& nested) {
  const Type self = goal.self();
  if (is(goal.trait, Lang::Sized)) {
    if (inference_.is_unknown(self)) return Answer::Maybe;
    if (is_relaxed(self)) return std::nullopt;
    return self->is(TypeKind::Slice) ? Answer::No : Answer::Yes;
  }
  const bool is_callable = self->is(TypeKind::Closure) || self->is(TypeKind::FnItem);
  if (is_callable && (is(goal.trait, Lang::Copy) || is(goal.trait, Lang::Clone) || is_auto(*goal.trait))) {
    if (const auto* closure = self->def->as<ClosureDef>()) {
      // Until lowering has found the captures there are none, and it checks what was assumed here.
      if (!closure->is_lowered) ++provisional_;
      for (const Type capture : closure->capture_types) {
        nested.push_back({{goal.trait, {instantiate(capture, self->args, nested)}}});
      }
    }
    return Answer::Yes;
  }
  if (is_auto(*goal.trait)) return step_auto(goal, nested);
  if (!is_callable && !self->is(TypeKind::Ref)) return std::nullopt;
  const std::optional<CallMode> mode = call_mode(*goal.trait);
  if (!mode || select_assumption(goal).answer != Answer::No) return std::nullopt;
  return step_callable(goal, *mode, nested);
}

std::optional<Answer> Solver::step_auto(const TraitRef& goal, Goals& nested) {
  const Type self = goal.self();
  if (inference_.is_unknown(self) || self->is(TypeKind::Param) || self->is(TypeKind::Projection)) return std::nullopt;
  // An `impl` for some instances of a type speaks for all of them.
  const auto is_for_self = [&](const ImplDef* impl) { return items_.type_of(*impl)->kind == self->kind; };
  if (std::ranges::any_of(traits_.impls_for(*goal.trait, self), is_for_self)) return std::nullopt;
  if (select_assumption(goal).answer == Answer::Yes) return std::nullopt;

  TypeList parts = self->is_sequence() ? TypeList{self->element()} : self->args;
  if (self->is(TypeKind::Adt)) {
    // A cycle is recognised only among types with no variables.
    if (self->has_infer) return Answer::Maybe;
    parts.clear();
    for (const CaseDef* each : self->def->as<AdtDef>()->cases) {
      for (const Type field : items_.field_types(*each)) parts.push_back(instantiate(field, self->args, nested));
    }
  }
  for (const Type part : parts) nested.push_back({{goal.trait, {part}}});
  return Answer::Yes;
}

Answer Solver::step_callable(const TraitRef& goal, CallMode mode, Goals& nested) {
  const Type self = goal.self();
  if (self->is(TypeKind::Ref)) {
    if (self->is_mutable && mode == CallMode::Fn) return Answer::No;
    nested.push_back(
        {{&items_.lang_trait(self->is_mutable ? Lang::FnMut : Lang::Fn), {self->pointee(), goal.args[1]}}});
    return Answer::Yes;
  }
  const auto* function = self->def->as<FnDef>();
  if (function != nullptr && (function->is_unsafe || (function->syntax != nullptr && !function->syntax->abi.empty())))
    return Answer::No;
  return inference_.unify(types_.tuple(call_signature(self, nested).params), goal.args[1]) ? Answer::Yes : Answer::No;
}

CallSignature Solver::call_signature(Type callable, Goals& nested) {
  CallSignature signature;
  if (const auto* closure = callable->def->as<ClosureDef>()) {
    if (!closure->is_lowered) ++provisional_;  // Its types may still hold variables.
    signature = {closure->params, closure->result};
  } else if (const auto* constructor = callable->def->as<CaseDef>()) {
    signature = {items_.field_types(*constructor), items_.type_of(*constructor->adt)};
  } else {
    const Signature& declared = items_.signature(*callable->def->as<FnDef>());
    signature = {declared.params, declared.result};
  }
  for (Type& param : signature.params) param = instantiate(param, callable->args, nested);
  signature.result = instantiate(signature.result, callable->args, nested);
  return signature;
}

Answer Solver::project(const TraitRef& trait, const AliasDef& alias, Type& result, Goals& nested) {
  const Type self = trait.self();
  if (std::ranges::any_of(trait.args, &TypeNode::has_error)) {
    result = types_.error();
    return Answer::Yes;
  }
  if (inference_.is_unknown(self)) return Answer::Maybe;
  const Selection assumed = select_assumption(trait);
  if (assumed.answer == Answer::Maybe) return Answer::Maybe;
  if (assumed.assumption) {
    inference_.unify(assumed.assumption->args, trait.args);
    if (const std::optional<Type> bound = project_assumed(*assumed.assumption, alias, nested)) {
      result = *bound;
      return Answer::Yes;
    }
    if (std::ranges::any_of(assumed.assumption->args, &TypeNode::has_param)) {
      result = types_.named(TypeKind::Projection, alias, assumed.assumption->args);
      return Answer::Yes;
    }
  }

  if (is(trait.trait, Lang::FnOnce) && self->is(TypeKind::Ref)) {
    result = normalize(types_.named(TypeKind::Projection, alias, {self->pointee(), trait.args[1]}), nested);
    return Answer::Yes;
  }
  if (is(trait.trait, Lang::FnOnce) && (self->is(TypeKind::Closure) || self->is(TypeKind::FnItem))) {
    const CallSignature signature = call_signature(self, nested);
    result = signature.result;
    return inference_.unify(types_.tuple(signature.params), trait.args[1]) ? Answer::Yes : Answer::No;
  }

  const Selection selection = select_among_impls(trait);
  if (selection.answer != Answer::Yes) return selection.answer;
  const std::optional<TypeList> args = match_impl(*selection.impl, trait, nested);
  if (!args) return Answer::No;
  // Only the bounds that decide the `impl`'s parameters are needed here: whoever names the type proves the trait.
  if (std::ranges::any_of(*args, [&](Type arg) { return inference_.resolve(arg)->has_infer; })) {
    for (const Bound& bound : items_.predicates(*selection.impl).bounds) {
      if (!bound.projections.empty()) add_bound(bound, *args, nested);
    }
  }
  const Def* member = find_like(selection.impl->members, alias);
  result = member != nullptr ? instantiate(items_.type_of(*member), *args, nested) : types_.error();
  return Answer::Yes;
}

std::optional<Type> Solver::project_assumed(const TraitRef& trait, const AliasDef& alias, Goals& nested) {
  for (const auto* bounds : {&traits_.assumptions(environment_), &alias_bounds(trait.self())}) {
    for (const Bound& bound : *bounds) {
      for (const auto& [projection, type] : bound.projections) {
        if (projection->def != &alias || projection->args != trait.args) continue;
        return type == projection ? type : normalize(type, nested);
      }
    }
  }
  return std::nullopt;
}

const std::vector<Bound>& Solver::alias_bounds(Type type) {
  static const std::vector<Bound> none;
  if (!type->is(TypeKind::Projection) || type->has_infer) return none;
  const auto [entry, is_new] = traits_.facts(environment_).alias_bounds.try_emplace(type);
  std::vector<Bound>& known = entry->second;
  if (!is_new) return known;

  std::vector<Bound> bounds;
  for (const Bound& bound : items_.alias_bounds(*type->def->as<AliasDef>()))
    elaborate(items_, bound, type->args, bounds);
  const auto normalize_arg = [&](Type arg) { return arg == type ? arg : traits_.normalize(arg, environment_); };
  for (Bound& bound : bounds) {
    std::ranges::transform(bound.trait.args, bound.trait.args.begin(), normalize_arg);
    for (ProjectionBound& equal : bound.projections)
      equal.projection = types_.map_args(equal.projection, normalize_arg);
  }
  known = std::move(bounds);
  return known;
}

bool Solver::is_assumed(Type type, const TraitDef& trait) {
  const auto gives = [&](const Bound& bound) { return bound.trait.trait == &trait && bound.trait.self() == type; };
  return std::ranges::any_of(traits_.assumptions(environment_), gives) ||
         std::ranges::any_of(alias_bounds(type), gives);
}

Type Solver::project_once(Type projection, Goals& nested) {
  const auto& projected = traits_.facts(environment_).projected;
  if (const auto known = projected.find(projection); known != projected.end()) return known->second;
  if (normalize_depth_ == 0) projections_ = 0;
  if (normalize_depth_ >= kMaxDepth || ++projections_ > kMaxSteps) return nullptr;

  const TraitGoal goal = TraitGoal::projecting(projection, nullptr);
  const std::pair before(nested.size(), provisional_);
  Type result = nullptr;
  ++normalize_depth_;
  const Answer answer = project(goal.trait, *goal.alias, result, nested);
  --normalize_depth_;
  if (answer != Answer::Yes) return nullptr;
  if (projection->has_infer || before != std::pair(nested.size(), provisional_)) return result;
  result = inference_.resolve(result);
  if (!result->has_infer && !result->has_error) traits_.facts(environment_).projected.emplace(projection, result);
  return result;
}

Type Solver::normalize(Type type, Goals& nested) {
  if (!type->has_projection) return type;
  type = types_.map_args(type, [&](Type arg) { return normalize(arg, nested); });
  if (!type->is(TypeKind::Projection)) return type;

  type = inference_.resolve(type);
  TraitGoal goal = TraitGoal::projecting(type, nullptr);
  if (const Type projected = project_once(type, nested)) return projected;
  goal.type = inference_.fresh(origin_);
  nested.push_back(goal);
  return goal.type;
}

Type Solver::instantiate(Type declared, const TypeList& args, Goals& nested) {
  // Arguments are normal already, and a projection among them would only be found to be so again.
  const Type type = types_.substitute(declared->erased, args);
  return declared->has_projection ? normalize(type, nested) : type;
}

void Solver::add_bound(const Bound& bound, const TypeList& args, Goals& nested) {
  const auto instantiate_all = [&](TypeList list) {
    for (Type& type : list) type = instantiate(type, args, nested);
    return list;
  };
  const TypeList trait_args = instantiate_all(bound.trait.args);
  nested.push_back({{bound.trait.trait, trait_args}});
  if (call_mode(*bound.trait.trait) && !bound.projections.empty() && declare::binder_size(bound) != 0) {
    TypeList signature = bound.trait.args[1]->args;
    signature.push_back(bound.projections[0].type);
    nested.back().quantified = declare::Substitution{types_, args, {}}(types_.tuple(std::move(signature)));
  }
  for (const auto& [projection, type] : bound.projections) {
    TraitGoal goal = TraitGoal::projecting(projection, instantiate(type, args, nested));
    // Normalising them a second time would double the work at each link of a chain of adapters.
    const bool has_same_args =
        std::ranges::equal(goal.trait.args, bound.trait.args, {}, &TypeNode::erased, &TypeNode::erased);
    goal.trait.args = has_same_args ? trait_args : instantiate_all(goal.trait.args);
    nested.push_back(std::move(goal));
  }
}

void Solver::add_predicates(const Def& def, const TypeList& args, Goals& nested) {
  if (args.empty()) return;
  for (const Bound& bound : items_.predicates(def).bounds) add_bound(bound, args, nested);
}

}  // namespace polyc
