#include "front/lower/context.h"

#include <algorithm>

#include "base/ir/build.h"
#include "base/support/internal_error.h"
#include "front/check/checker.h"

namespace polyc::lower {

Context::Context(Checker& bodies, Environment where, const Body* checked, Lowered& output, bool checks_overflow)
    : checker(bodies),
      traits(bodies.traits()),
      items(bodies.items()),
      types(items.types()),
      environment(where),
      body(checked),
      lowered(output),
      overflow_checks(checks_overflow) {}

bool Context::is_copy(Type type) {
  if (type->is(TypeKind::Ref)) return !type->is_mutable;
  if (type->is_simple()) return true;
  if (const auto known = copies_.find(type); known != copies_.end()) return known->second;
  const bool copies = implements(type, items.lang_trait(Lang::Copy));
  return copies_[type] = copies;
}

bool Context::implements(Type type, const TraitDef& trait) {
  lower_closures_in(type);
  return traits.holds({&trait, {type}}, environment);
}

// In a loop, a closure's type can turn up before its expression does.
void Context::lower_closures_in(Type type) {
  if (type->is(TypeKind::Closure)) {
    const auto& closure = *type->def->as<ClosureDef>();
    if (!closure.is_lowered) lower_closure(*this, closure);
    return;
  }
  for (const Type arg : type->args) is_copy(arg->is(TypeKind::Value) ? types.usize() : arg);
}

bool Context::may_hold_atomics(Type type) {
  if (type->is(TypeKind::Param) || type->is(TypeKind::Projection)) return true;
  if (type->is_sequence()) return may_hold_atomics(type->element());
  const auto any_may = [&](const TypeList& list) {
    return std::ranges::any_of(list, [&](Type part) { return may_hold_atomics(part); });
  };
  if (type->is(TypeKind::Tuple)) return any_may(type->args);
  const AdtDef* adt = adt_of(type);
  if (adt == nullptr) return false;
  if (const auto [known, is_new] = atomics_.try_emplace(type, false); !is_new) return known->second;
  const bool may = adt == &items.lang_adt(Lang::Atomic) || std::ranges::any_of(adt->cases, [&](const CaseDef* of) {
                     return any_may(field_types(type, of->number));
                   });
  return atomics_[type] = may;
}

TypeList Context::field_types(Type type, std::uint32_t case_number) {
  if (type->is(TypeKind::Tuple)) return type->args;
  return traits.field_types(type, case_of(type, case_number), environment);
}

Expr Context::tag_of(const CaseDef& of) { return ir::constant(items.tag_type(*of.adt), items.discriminant(of)); }

Instance Context::method(Lang trait, std::string_view name, TypeList args) const {
  const Def* member = items.lang_trait(trait).find_member(name);
  ensure(member != nullptr, "the library lacks a member of a trait that the compiler uses");
  return {member, std::move(args)};
}

const CaseDef& case_of(Type adt, std::uint32_t number) {
  const AdtDef& def = *adt_of(adt);
  if (def.set == nullptr) return *def.cases[number];
  const CaseDef* own = def.case_numbered(number);
  return own != nullptr ? *own : *def.set->cases[number];
}

}  // namespace polyc::lower
