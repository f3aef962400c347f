#include "front/borrow/typing.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "base/ir/build.h"
#include "front/declare/lifetimes.h"

namespace polyc::borrow {
namespace {

using ir::Expr;
using ir::Op;

class Typer {
 public:
  Typer(const Subject& subject, RegionShapes& shapes, const Summaries& closures, Relator& relator, Typing& typing)
      : subject_(subject), shapes_(shapes), closures_(closures), relator_(relator), typing_(typing) {}

  /// `signature` has the types of the result and the parameters.
  void run(const FlowGraph& graph, const std::vector<Typed>& signature) {
    add_locals(subject_.function, signature);
    for (const Typed& local : typing_.locals) typing_.held.push_back(relator_.held_by(local));
    for (const Assignment& assignment : graph.assignments) type_assignment(assignment);
    type_ascriptions(subject_.function);
  }

 private:
  void add_locals(const ir::Function& function, const std::vector<Typed>& signature) {
    for (std::size_t id = 0; id < function.locals.size(); ++id) {
      const Type type = function.locals[id].type;
      const bool is_declared = id < signature.size() && signature[id].type == type;
      typing_.locals.push_back(is_declared ? signature[id] : relator_.fresh(type));
    }
  }

  void type_ascriptions(const ir::Function& function) {
    for (const ir::Ascription& ascription : function.ascriptions) {
      relator_.blame({Cause::Kind::Annotation, ascription.span});
      const Typed value = type_place(ascription.value);
      const Typed target = type_target(ascription, function);
      relator_.flow(value, target);
      if (ascription.is_exact) relator_.flow(target, value);
    }
  }

  Typed type_target(const ir::Ascription& ascription, const ir::Function& function) {
    if (!ascription.is_exact) return type_place(ascription.target);
    const Place part(ascription.target);
    // A closure's signature is assumed to be well-formed, and each call sees to that.
    if (ascription.value.op == Op::Local && ascription.value.local_id() <= function.param_count) {
      return relator_.instantiate(part.root->annotation->type, relator_.identity());
    }
    const auto [entry, is_new] = written_.try_emplace(part.root->annotation);
    if (is_new) entry->second = type_value(*part.root);
    return type_part(entry->second, part);
  }

  void type_assignment(const Assignment& assignment) {
    const ir::Stmt& stmt = *assignment.stmt;
    const Expr& target = stmt.target();
    const Expr& value = stmt.value();
    const bool is_call = value.op == Op::Call || value.op == Op::Invoke;
    relator_.blame({is_call ? Cause::Kind::Argument : Cause::Kind::Internal, stmt.span});
    std::vector<Typed> operands;
    const Typed source = is_call ? type_call(value, operands) : type_value(value);
    if (assignment.activates) {
      hold(source, assignment.write - 1);
      for (const Typed& operand : operands) hold(operand, assignment.write - 1);
    }
    if (source.regions.empty()) return;

    const Place place(target);
    const bool is_variable = place.is_local() && !subject_.is_temporary(place.local());
    Cause::Kind kind = is_variable || !place.steps.empty() ? Cause::Kind::Assignment : Cause::Kind::Internal;
    if (place.is_local() && place.local() == 0) kind = Cause::Kind::Return;
    relator_.blame({kind, stmt.span});
    relator_.flow(source, type_place(target));
    hold(source, assignment.write);
  }

  void hold(const Typed& value, Point point) {
    for (const RegionId region : relator_.held_by(value)) typing_.in_flight.emplace_back(region, point);
  }

  Typed type_value(const Expr& value) {
    if (value.op == Op::Call || value.op == Op::Invoke) {
      std::vector<Typed> operands;
      return type_call(value, operands);
    }
    if (value.op == Op::Move) return type_place(value.operand());
    if (value.op == Op::Ref) return type_borrow(value);
    if (value.op == Op::Item) return type_item(value);
    if (value.is_place()) {
      Typed copied = type_place(value);
      if (Place(value).is_local()) relator_.require_copy(copied);
      return copied;
    }
    if (value.op == Op::Aggregate) return type_aggregate(value);
    if (value.op == Op::Zeroed) return type_empty(value);

    // `Unsize`, `Repeat`, `Convert` and `Cast` keep their operand's slots.
    Typed result = relator_.fresh(value.type);
    for (const Expr& operand : value.operands) {
      const bool is_read = value.op != Op::Length && value.op != Op::Tag;
      relator_.flow(is_read ? type_value(operand) : type_place(operand), result);
    }
    return result;
  }

  /// A function, or what stands for a type that the user wrote.
  Typed type_empty(const Expr& value) {
    if (!value.type->is(TypeKind::FnItem)) {
      const Typed written = value.annotation != nullptr ? relator_.annotated(value.annotation->type) : Typed{};
      return written.type == value.type ? written : relator_.fresh(value.type);
    }
    Typed function = relator_.fresh(value.type);
    Substitution substitution = relator_.substitution_of(function);
    relator_.use({value.type->def, value.type->args}, value.annotation, substitution);
    return function;
  }

  Typed type_item(const Expr& item) {
    if (item.function != nullptr) return type_promoted(*item.function);
    Substitution substitution(*item.instance->def, item.instance->args);
    relator_.use(*item.instance, item.annotation, substitution);
    const Typed typed = relator_.instantiate(subject_.items().type_of(*item.instance->def), substitution);
    return typed.type == item.type ? typed : relator_.fresh(item.type);
  }

  /// Its locals last for ever, so only the types that it names can be wrong.
  Typed type_promoted(const ir::Function& constant) {
    std::vector<Typed> outer = std::exchange(typing_.locals, {});
    add_locals(constant, {});
    ir::for_each_stmt(constant.body, [&](const ir::Stmt& stmt) {
      if (stmt.kind != ir::StmtKind::Assign) return;
      const Typed source = type_value(stmt.value());
      relator_.flow(source, type_place(stmt.target()));
    });
    type_ascriptions(constant);
    return std::exchange(typing_.locals, std::move(outer))[0];
  }

  Typed type_aggregate(const Expr& value) {
    Typed result = relator_.fresh(value.type);
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      const Typed operand = type_value(value.operands[i]);
      if (!operand.regions.empty()) relator_.flow(operand, relator_.field(result, value.case_number(), i));
    }
    if (value.type->is(TypeKind::Closure)) meet_requirements(result);
    if (value.type->is(TypeKind::Adt)) {
      Substitution substitution = relator_.substitution_of(result);
      const CaseDef* constructor = value.type->def->as<AdtDef>()->case_numbered(value.case_number());
      relator_.use({constructor, value.type->args}, value.annotation, substitution);
    }
    return result;
  }

  void meet_requirements(const Typed& closure) {
    // As in Rust, a closure asks for its function's bounds again, and a `for<'a> &'a T: 'a` doesn't prove itself.
    const Environment& environment = subject_.environment;
    for (const Outlives& bound : subject_.items().predicates(*environment.owner, environment.variant).outlives) {
      if (declare::binder_size(bound) != 0) relator_.require(bound, relator_.identity());
    }
    const auto found = closures_.find(closure.type->def->as<ClosureDef>());
    if (found == closures_.end()) return;
    const ClosureSummary& summary = found->second;
    const auto outer = [&](RegionId inner) {
      const auto slot = std::ranges::find(summary.slots, inner);
      return slot != summary.slots.end() ? closure.regions[slot - summary.slots.begin()] : inner;
    };
    for (const auto& [longer, shorter, cause] : summary.requirements) {
      relator_.blame({Cause::Kind::Assignment, cause.span});
      relator_.outlives(outer(longer), outer(shorter));
    }
    for (TypeRequirement requirement : summary.type_requirements) {
      std::ranges::transform(requirement.type.regions, requirement.type.regions.begin(), outer);
      relator_.blame({Cause::Kind::Assignment, requirement.span});
      relator_.require_outlives(requirement.type, outer(requirement.region));
    }
  }

  Typed type_call(const Expr& call, std::vector<Typed>& operands) {
    Typed result = relator_.fresh(call.type);
    for (const Expr& operand : call.operands) operands.push_back(type_value(operand));
    if (call.op == Op::Call) {
      relator_.call(*call.instance, call.annotation, operands, result);
    } else {
      relator_.invoke(operands[0], std::span(operands).subspan(1), result);
    }
    return result;
  }

  /// A borrow can last no longer than the references that it goes through, back to the nearest shared one.
  Typed type_borrow(const Expr& borrow) {
    Regions through;
    const Typed pointee = type_place(borrow.operand(), &through);
    const RegionId region = typing_.borrows[&borrow] = typing_.constraints.add_region();
    for (const RegionId reference : through) relator_.outlives(reference, region);
    Typed reference = {borrow.type, {region}};
    reference.regions.insert(reference.regions.end(), pointee.regions.begin(), pointee.regions.end());
    return reference;
  }

  Typed type_place(const Expr& expr, Regions* through = nullptr) {
    const Place place(expr);
    return type_part(place.is_local() ? typing_.locals[place.local()] : type_value(*place.root), place, through);
  }

  /// `typed` is the root of `place`.
  Typed type_part(Typed typed, const Place& place, Regions* through = nullptr) {
    for (const Expr* step : place.steps) {
      if (step->op == Op::Deref && through != nullptr) {
        if (is_shared_deref(*step)) through->clear();
        through->push_back(typed.regions[0]);
      }
      if (!shapes_.has_regions(step->type)) {
        typed.regions.clear();
      } else if (step->op == Op::Deref) {
        typed = shapes_.part(typed, 0);
      } else if (step->op == Op::Field) {
        typed = relator_.field(typed, step->case_number(), step->field());
      }
      typed.type = step->type;
    }
    return typed;
  }

  const Subject& subject_;
  RegionShapes& shapes_;
  const Summaries& closures_;
  Relator& relator_;
  Typing& typing_;
  /// The variables of a pattern share the regions of the type that was written for it.
  std::unordered_map<const Annotation*, Typed> written_;
};

std::vector<Typed> owner_signature(const Subject& subject, Relator& relator) {
  const Def& owner = *subject.environment.owner;
  const auto* function = owner.as<FnDef>();
  const Signature declared = function != nullptr ? subject.items().signature(*function, subject.environment.variant)
                                                 : Signature{.result = subject.items().type_of(owner)};
  std::vector<Typed> signature = {relator.instantiate(declared.result, relator.identity())};
  for (const Type param : declared.params) signature.push_back(relator.instantiate(param, relator.identity()));
  return signature;
}

}  // namespace

Assumptions infer_regions(const Subject& subject, const FlowGraph& graph, RegionShapes& shapes,
                          const Summaries& closures, Typing& typing) {
  Constraints& constraints = typing.constraints;
  const std::size_t lifetimes =
      lifetime_count(subject.items(), *subject.environment.owner, subject.environment.variant);
  constraints.add_regions(1 + lifetimes);
  // To a closure, the regions of its own type are as given as those that it is generic over.
  const ClosureDef* closure = subject.closure();
  Typed self;
  Regions quantified;
  if (closure != nullptr) {
    self.type = subject.local(Subject::kClosureSelf).type;
    self.regions = constraints.add_regions(shapes.of(self.type).size());
    if (closure->quantified != nullptr) quantified = constraints.add_regions(declare::binder_size(closure->quantified));
  }
  constraints.seal_universals();

  Relator relator(subject.traits, subject.environment, shapes, constraints, lifetimes);
  relator.assume_owner();
  std::vector<Typed> signature;
  if (closure != nullptr) {
    const Typed own = self.type->is(TypeKind::Ref) ? shapes.part(self, 0) : self;
    typing.closure_slots = own.regions;
    signature = relator.closure_signature(own, quantified);
    std::ranges::rotate(signature, signature.end() - 1);
    signature.insert(signature.begin() + Subject::kClosureSelf, self);
    for (const Typed& typed : signature) relator.assume_well_formed(typed);
  } else if (subject.is_promoted) {
    const Type result = subject.function.result_type();
    signature = {{result, Regions(shapes.of(result).size(), kStaticRegion)}};
  } else {
    signature = owner_signature(subject, relator);
  }
  Typer(subject, shapes, closures, relator, typing).run(graph, signature);
  return relator.assumptions();
}

}  // namespace polyc::borrow
