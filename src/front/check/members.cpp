// Finds methods and associated items, in Rust's order.
#include <algorithm>

#include "base/support/suggest.h"
#include "front/check/body_checker.h"
#include "front/declare/codes.h"
#include "front/declare/refusals.h"

namespace polyc::check {
namespace {

bool is_parallel(const Def& member) { return member.is_library && qualified_name(member).starts_with("poly::par::"); }

}  // namespace

BodyChecker::Lookup BodyChecker::start_lookup(const ast::Name& name, const TypeList& types, bool is_method) {
  Lookup lookup{name, is_method};
  const auto is_usable = [&](const Def& member) {
    const auto* function = member.as<FnDef>();
    return is_method ? function != nullptr && function->has_self : member.kind != DefKind::Alias;
  };
  for (const Def* member : items_.inherent_members(name.text)) {
    const Type self = items_.type_of(*member->parent);
    const auto is_self = [&](Type type) { return !type->is(TypeKind::Infer) && inference_.may_match(self, type); };
    if (self->has_error || std::ranges::none_of(types, is_self)) continue;
    if (is_usable(*member)) {
      lookup.ranks[0].push_back(member);
    } else {
      lookup.without_self = member;
    }
  }
  for (const Def* member : items_.trait_members(name.text)) {
    if (!is_usable(*member) || !items_.is_visible(member->visible_in, locals_.scope())) continue;
    const TraitDef& trait = *member->parent->as<TraitDef>();
    const auto is_bounded = [&](Type type) {
      return (type->is(TypeKind::Param) || type->is(TypeKind::Projection)) && solver_.is_assumed(type, trait);
    };
    const auto* impl = owner_.parent != nullptr ? owner_.parent->as<ImplDef>() : nullptr;
    if (std::ranges::any_of(types, is_bounded)) {
      lookup.ranks[1].push_back(member);
    } else if (items_.is_trait_in_scope(trait, locals_.scope()) || (impl != nullptr && impl->trait == &trait)) {
      lookup.ranks[2].push_back(member);
    } else {
      lookup.out_of_scope.push_back(member);
    }
  }
  return lookup;
}

bool BodyChecker::match_member(const Def& candidate, Type self, bool is_method, Span span, TypeList& args,
                               Goals& goals) {
  const Def& parent = *candidate.parent;
  const auto* trait = parent.as<TraitDef>();
  Type declared = trait != nullptr ? parent.generics.identity[0] : items_.type_of(parent);
  if (is_method) declared = items_.signature(*candidate.as<FnDef>()).params[0];
  if (!inference_.may_match(declared, self)) return false;

  args = inference_.fresh_args(candidate, span);
  if (!inference_.unify(solver_.instantiate(declared, args, goals), self)) return false;
  args.resize(parent.generics.params.size());
  if (trait != nullptr) {
    goals.push_back({{trait, args}});
  } else {
    solver_.add_predicates(parent, args, goals);
  }
  return true;
}

bool BodyChecker::suits(const Def& candidate, Type self, bool is_method) {
  const Inference::Trial trial(inference_);
  TypeList args;
  Goals goals;
  return match_member(candidate, self, is_method, {}, args, goals) && solver_.solve(goals) != Answer::No;
}

std::vector<const Def*> BodyChecker::applicable(Lookup& lookup, Type self) {
  std::vector<const Def*> found;
  for (const std::vector<const Def*>& rank : lookup.ranks) {
    for (const Def* candidate : rank) {
      if (!suits(*candidate, self, lookup.is_method)) continue;
      const Def& visible_as =
          candidate->parent->kind == DefKind::Trait && !candidate->is_library ? *candidate->parent : *candidate;
      if (items_.is_visible(visible_as.visible_in, locals_.scope())) {
        found.push_back(candidate);
      } else {
        lookup.inaccessible = candidate;
      }
    }
    if (!found.empty()) break;
  }
  return found;
}

std::optional<BodyChecker::Member> BodyChecker::confirm(const Lookup& lookup, const std::vector<const Def*>& found,
                                                        Type self) {
  if (found.size() > 1) {
    if (inference_.resolve(self)->has_error) return std::nullopt;
    Diagnostic& wrong = error(codes::kAmbiguousMember, lookup.name.span, "more than one `{}` applies to `{}`",
                              lookup.name.text, show(self));
    for (const Def* candidate : found) wrong.note(fmt::format("one is `{}`", qualified_name(*candidate)));
    return std::nullopt;
  }
  Member member{found[0]};
  Goals goals;
  match_member(*member.def, self, lookup.is_method, lookup.name.span, member.parent_args, goals);
  obligations_.add(goals, {lookup.name.span});
  return member;
}

std::optional<BodyChecker::Member> BodyChecker::find_associated(Type type, const ast::Name& name) {
  Lookup lookup = start_lookup(name, {type}, false);
  const std::vector<const Def*> found = applicable(lookup, type);
  if (!found.empty()) return confirm(lookup, found, type);
  report_no_member(lookup, {type});
  return std::nullopt;
}

std::optional<BodyChecker::Member> BodyChecker::find_method(const ast::Expr& receiver, const ast::Name& name) {
  obligations_.advance();
  NodeInfo& node = info(receiver.id);
  TypeList steps{known(node.type, receiver.span)};
  while (steps.back()->is(TypeKind::Ref)) steps.push_back(known(steps.back()->pointee(), receiver.span));
  if (steps.back()->is(TypeKind::Error)) return std::nullopt;
  const std::size_t places = steps.size();
  if (steps.back()->is(TypeKind::Array)) steps.push_back(types_.slice(steps.back()->element()));

  Lookup lookup = start_lookup(name, steps, true);
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const bool unsizes = step == places;
    const Type place = steps[unsizes ? step - 1 : step];
    for (const Type self : {steps[step], types_.ref(steps[step], false), types_.ref(steps[step], true)}) {
      const bool is_by_value = self == steps[step];
      if (is_by_value && self->is(TypeKind::Slice)) continue;
      const std::vector<const Def*> found = applicable(lookup, self);
      if (found.empty()) continue;

      const auto borrow = [&](Type borrowed) {
        node.adjustments.push_back({self->is_mutable ? Adjustment::Kind::TwoPhaseBorrow : Adjustment::Kind::Borrow,
                                    types_.ref(borrowed, self->is_mutable)});
      };
      for (std::size_t i = 1; i <= step && i < places; ++i)
        node.adjustments.push_back({Adjustment::Kind::Deref, steps[i]});
      if (!is_by_value) {
        borrow(place);
      } else if (self->is(TypeKind::Ref) && self->is_mutable) {
        node.adjustments.push_back({Adjustment::Kind::Deref, self->pointee()});
        borrow(self->pointee());
      }
      if (unsizes) node.adjustments.push_back({Adjustment::Kind::Unsize, self});
      return confirm(lookup, found, self);
    }
  }
  report_no_member(lookup, steps);
  return std::nullopt;
}

std::vector<std::string> BodyChecker::member_names(const TypeList& types) {
  std::vector<std::string> names;
  for (const Type type : types) {
    if (type->is(TypeKind::Adt) && type->def->as<AdtDef>()->is_enum) {
      for (const CaseDef* each : type->def->as<AdtDef>()->cases) names.push_back(each->name);
    }
    for (const Def* def : items_.defs()) {
      const auto* impl = def->as<ImplDef>();
      if (impl == nullptr || !inference_.may_match(items_.type_of(*impl), type)) continue;
      if (items_.type_of(*impl)->is(TypeKind::Param)) continue;
      for (const Def* member : impl->trait != nullptr ? impl->trait->members : impl->members) {
        if (items_.is_visible(member->visible_in, locals_.scope())) names.push_back(member->name);
      }
    }
  }
  return names;
}

void BodyChecker::report_no_member(const Lookup& lookup, const TypeList& types) {
  const ast::Name& name = lookup.name;
  const Type type = types.front();
  if (inference_.resolve(type)->has_error) return;
  if (items_.is_broken_member(name.text)) {
    failed();
    return;
  }
  if (lookup.inaccessible != nullptr) {
    error(codes::kPrivateMember, name.span, "the {} `{}` is private", describe(*lookup.inaccessible), name.text)
        .label(lookup.inaccessible->span, "declared here with no `pub`");
    return;
  }
  const auto is_implemented = [&](const Def* member) {
    return std::ranges::any_of(types, [&](Type each) { return suits(*member, each, false); });
  };
  const auto makes_it_parallel = [&](const Def* member) { return is_parallel(*member) && is_implemented(member); };
  const bool is_parallel_iterator = std::ranges::any_of(items_.trait_members("for_each"), makes_it_parallel);
  std::optional<declare::Refusal> refusal = declare::find_rayon_refusal(name.text, is_parallel_iterator);
  if (!refusal) refusal = declare::find_method_refusal(name.text);
  if (refusal) {
    error(declare::codes::kRefused, name.span, "Poly doesn't support `{}`: {}", name.text, refusal->reason)
        .help(std::string(refusal->advice));
    return;
  }
  if (types.back()->is(TypeKind::Infer)) {
    error(codes::kAmbiguousNumber, name.span, "can't call `{}` on the ambiguous number type `{}`", name.text,
          show(type))
        .help(
            fmt::format("give the number a type, such as `{}`", inference_.is_integral(types.back()) ? "i32" : "f32"));
    return;
  }

  const auto overflows = [&](const Def* member) {
    const std::size_t before = solver_.overflows();
    return !is_implemented(member) && solver_.overflows() != before;
  };
  if (std::ranges::any_of(lookup.ranks, [&](const auto& rank) { return std::ranges::any_of(rank, overflows); })) {
    error(codes::kProofOverflow, name.span, "finding `{}` needs `impl`s nested more than {} deep, or over 16,384 steps",
          name.text, Solver::kMaxDepth);
    return;
  }

  Diagnostic& wrong = error(codes::kNoMember, name.span, "`{}` has no {} `{}`", show(type),
                            lookup.is_method ? "method" : "function, constant or case", name.text);
  if (std::ranges::any_of(lookup.out_of_scope, makes_it_parallel)) {
    wrong.help("parallel iterators need `use poly::par::*;`");
  } else if (const auto hidden = std::ranges::find_if(lookup.out_of_scope, is_implemented);
             hidden != lookup.out_of_scope.end()) {
    wrong.help(
        fmt::format("the trait `{}` has it: bring that into scope with `use`", qualified_name(*(*hidden)->parent)));
  } else if (lookup.without_self != nullptr) {
    wrong.note(fmt::format("`{}` takes no `self`, so it is named through its type", name.text));
  } else if (!lookup.ranks[0].empty()) {
    wrong.note(fmt::format("`{}` exists, but this type doesn't meet the bounds of its `impl`", name.text));
  } else if (const auto near = closest_name(name.text, member_names(types)); near && *near != name.text) {
    wrong.fix(fmt::format("did you mean `{}`?", *near), name.span, *near);
  } else if (!lookup.ranks[2].empty()) {
    wrong.note(fmt::format("`{}` belongs to the trait `{}`, which `{}` doesn't implement", name.text,
                           lookup.ranks[2][0]->parent->name, show(type)));
  }
}

}  // namespace polyc::check
