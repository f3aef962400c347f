// What structs and enums must satisfy.
#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/check/well_formed/param_set.h"
#include "front/declare/definitions.h"
#include "front/declare/item_facts.h"
#include "front/syntax/items.h"

namespace polyc::well_formed {
namespace {

void report_unused(const AdtDef& adt, const ast::GenericParam& param, Diagnostics& diagnostics) {
  diagnostics.error(codes::kUnusedParam, param.name.span, "the parameter `{}` is never used", param.name.text)
      .help(fmt::format("remove it, use it in a field of `{}`, or add a `core::marker::PhantomData` field", adt.name));
}

/// A parameter that a type only hands on to itself, at once or through others, is not used.
class ParamUse {
 public:
  explicit ParamUse(Items& items) : items_(items) {}

  ParamSet of(const AdtDef& adt) {
    used_.try_emplace(&adt, adt);
    for (std::map<const Def*, ParamSet> before; before != used_;) {
      before = used_;
      for (const auto& [def, unchanged] : before) {
        for (const CaseDef* each : def->as<AdtDef>()->cases) {
          for (const Type field : items_.field_types(*each)) add(field, used_.at(def));
        }
      }
    }
    return used_.at(&adt);
  }

 private:
  void add(Type type, ParamSet& used) {
    if (type == type->erased && !type->has_param) return;
    if (type->is(TypeKind::Param) || type->is(TypeKind::Projection)) return used.add(type, declare::Occurring::Any);
    const bool is_own = type->is(TypeKind::Adt) && !type->def->is_library;
    const ParamSet* inner = is_own ? &used_.try_emplace(type->def, *type->def).first->second : nullptr;
    for (std::size_t i = 0; i < type->regions.size(); ++i) {
      if (inner == nullptr || inner->has_lifetime(i)) used.add({type->regions[i]});
    }
    for (std::size_t i = 0; i < type->args.size(); ++i) {
      if (inner == nullptr || inner->has_param(i)) add(type->args[i], used);
    }
  }

  Items& items_;
  std::map<const Def*, ParamSet> used_;
};

void check_params_are_used(const AdtDef& adt, Items& items) {
  if (adt.is_library || (adt.generics.params.empty() && adt.generics.lifetimes.empty())) return;
  const auto has_error = [&](const CaseDef* each) {
    return std::ranges::any_of(items.field_types(*each), &TypeNode::has_error);
  };
  if (std::ranges::any_of(adt.cases, has_error)) return;
  ParamSet used = ParamUse(items).of(adt);
  // As in Rust, being invariant is a use, even if it comes of being handed on.
  declare::FactTable facts(items);
  const std::size_t lifetimes = adt.generics.lifetimes.size();
  for (const std::size_t input : facts.of(adt).invariant) {
    if (input < lifetimes) {
      used.add({Region{Region::Kind::Param, static_cast<std::uint32_t>(input)}});
    } else {
      used.add(adt.generics.identity[input - lifetimes], declare::Occurring::Any);
    }
  }
  used.add_determined(items.predicates(adt));
  const ast::Generics& syntax = *declare::generics_syntax(adt);
  for (const ParamSet::Missing& missing : used.missing()) {
    const ast::GenericParam& param = *missing.syntax;
    const auto is_namesake = [&](const ast::GenericParam& other) { return other.name.text == param.name.text; };
    const bool is_reserved = param.name.text == "'static" || param.name.text == "'_";
    if (param.kind == ast::GenericParam::Kind::Const || is_reserved) continue;
    if (std::ranges::count_if(syntax.params, is_namesake) == 1) report_unused(adt, param, items.diagnostics());
  }
}

/// Follows what each type holds by value.
class Containment {
 public:
  explicit Containment(Traits& traits) : traits_(traits) {}

  /// Which of its parameters `adt` holds.
  const std::vector<bool>& visit(const AdtDef& adt) {
    const auto [entry, is_new] = held_.try_emplace(&adt, adt.generics.params.size());
    std::vector<bool>& held = entry->second;
    if (!is_new) return held;
    for (const CaseDef* each : adt.cases) {
      const TypeList& fields = traits_.items().field_types(*each);
      for (std::size_t index = 0; index < fields.size(); ++index) {
        const Type field = fields[index]->has_projection ? traits_.normalize(fields[index], {&adt}) : fields[index];
        std::unordered_set<Type> seen;
        open_.emplace(&adt, each->fields[index].span);
        follow(field, held, seen);
        open_.erase(&adt);
      }
    }
    return held;
  }

  bool is_finite() const { return is_finite_; }

 private:
  void follow(Type type, std::vector<bool>& held, std::unordered_set<Type>& seen) {
    if (type->is(TypeKind::Param)) held[type->number] = true;
    if (type->is(TypeKind::Ref) || type->is(TypeKind::Projection) || !seen.insert(type).second) return;
    const auto* adt = type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
    if (adt != nullptr && open_.contains(adt)) {
      report(*adt);
      return;
    }
    for (std::size_t index = 0; index < type->args.size(); ++index) {
      if (adt == nullptr || visit(*adt)[index]) follow(type->args[index], held, seen);
    }
    if (adt != nullptr) visit(*adt);
  }

  void report(const AdtDef& adt) {
    is_finite_ = false;
    traits_.items()
        .diagnostics()
        .error(codes::kRecursiveType, adt.span, "the recursive type `{}` has infinite size", adt.name)
        .label(open_.at(&adt), "it holds itself through this field")
        .help("hold a reference, or an index into an array");
  }

  Traits& traits_;
  std::unordered_map<const AdtDef*, std::vector<bool>> held_;
  std::unordered_map<const AdtDef*, Span> open_;  ///< With the field that is being followed.
  bool is_finite_ = true;
};

/// Whether the lack of `Clone` is part of a mistake that is reported for `Copy`.
bool claims_copy(Type self, const ImplDef& impl, Traits& traits) {
  return impl.trait == &traits.items().lang_trait(Lang::Clone) && traits.is_copy(self, {&impl});
}

}  // namespace

void check_adt(const AdtDef& adt, ItemObligations& obligations, Items& items) {
  for (const CaseDef* each : adt.cases) {
    const TypeList& fields = items.field_types(*each);
    for (std::size_t index = 0; index < fields.size(); ++index) {
      obligations.require_sized(fields[index], each->fields[index].span, "a field");
    }
  }
  check_params_are_used(adt, items);
}

bool check_finite(std::span<const Def* const> defs, Traits& traits) {
  Containment containment(traits);
  for (const Def* def : defs) {
    if (const auto* adt = def->as<AdtDef>()) containment.visit(*adt);
  }
  return containment.is_finite();
}

void check_fields_for(const ImplDef& impl, Traits& traits) {
  Items& items = traits.items();
  const bool is_copy = impl.trait == &items.lang_trait(Lang::Copy);
  if (!is_copy && !impl.is_derived) return;
  const TraitRef& trait = items.trait_of(impl);
  const Type self = trait.self()->erased;
  // Between the types of an enumset, the fields are those that its own derives have checked.
  if (!self->is(TypeKind::Adt) || trait.args.back()->erased != self || claims_copy(self, impl, traits)) return;
  const auto& adt = *self->def->as<AdtDef>();
  if (adt.is_enum && impl.trait == &items.lang_trait(Lang::Default)) return;

  for (const CaseDef* each : adt.cases) {
    const TypeList fields = traits.field_types(self, *each, {&impl});
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const Type field = fields[index];
      if (field->has_error || traits.holds({impl.trait, TypeList(trait.args.size(), field)}, {&impl})) continue;
      const Span at = each->fields[index].span;
      if (is_copy) {
        items.diagnostics()
            .error(codes::kFieldNotCopy, self_span(impl, items), "`{}` can't be `Copy`, because `{}` is not", adt.name,
                   to_string(field))
            .label(at, "this field is not `Copy`");
        return;
      }
      items.diagnostics()
          .error(codes::kUnsatisfiedBound, at, "`{}` can't derive `{}`, because `{}` doesn't implement it", adt.name,
                 impl.trait->name, to_string(field))
          .label(impl.span, "derived here");
    }
  }
}

}  // namespace polyc::well_formed
