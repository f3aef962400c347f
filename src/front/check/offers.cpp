// Tells a survey which names could stand at its cursor, by the lookups that would then find them.
#include <set>

#include "front/check/body_checker.h"
#include "front/declare/survey.h"

namespace polyc::check {

bool BodyChecker::is_at_cursor(const ast::Name& name) const { return polyc::is_at_cursor(items_.survey(), name); }

void BodyChecker::offer(std::string name, Referent referent) {
  if (referent.type != nullptr) referent.type = inference_.resolve(referent.type);
  items_.survey()->offers.push_back({std::move(name), referent, variant_});
}

void BodyChecker::offer_variables() {
  for (const std::string& name : locals_.names()) {
    const std::optional<NodeId> binding = locals_.find(name);
    if (!binding) continue;
    defer([this, name, type = variable_types_.at(*binding)] {
      offer(name, {.kind = Referent::Kind::Variable, .type = type});
    });
  }
}

void BodyChecker::offer_variants(const FnDef& function) {
  for (VariantIndex index = 0; index < function.variants.size(); ++index) {
    items_.survey()->offers.push_back({function.variants[index], {Referent::Kind::Variant, &function, index}});
  }
}

void BodyChecker::offer_members(Type type, bool after_dot) {
  // The rest of the body may tell more of the type.
  defer([this, type, after_dot, &scope = locals_.scope()] {
    const Locals::Rib rib(locals_);
    locals_.enter(scope);
    TypeList steps{inference_.resolve(type)};
    while (after_dot && steps.back()->is(TypeKind::Ref)) steps.push_back(steps.back()->pointee());
    const Type inner = steps.back();
    if (inner->is(TypeKind::Error) || inner->is(TypeKind::Infer)) return;
    if (after_dot && inner->is(TypeKind::Array)) steps.push_back(types_.slice(inner->element()));
    offer_parts(inner, after_dot);
    offer_associated(steps, after_dot);
  });
}

void BodyChecker::offer_parts(Type type, bool after_dot) {
  for (std::uint32_t i = 0; after_dot && type->is(TypeKind::Tuple) && i < type->args.size(); ++i) {
    offer(std::to_string(i), {Referent::Kind::Field, nullptr, i, type->args[i]});
  }
  const AdtDef* adt = adt_of(type);
  if (adt == nullptr) return;
  if (adt->is_enum && !after_dot) {
    for (const CaseDef* each : adt->cases) offer(each->name, {.def = each});
  }
  if (adt->set != nullptr && after_dot) offer("narrow", {});
  if (adt->is_enum || !after_dot) return;
  const CaseDef& body = *adt->cases[0];
  for (std::uint32_t i = 0; i < body.fields.size(); ++i) {
    if (!items_.is_visible(body.fields[i].visible_in, locals_.scope())) continue;
    const Type field = types_.substitute(items_.field_types(body)[i]->erased, type->args);
    offer(body.fields[i].name, {Referent::Kind::Field, &body, i, field});
  }
}

void BodyChecker::offer_associated(const TypeList& steps, bool after_dot) {
  TypeList selves;
  for (const Type step : steps) {
    if (!after_dot || !step->is(TypeKind::Slice)) selves.push_back(step);
    if (after_dot) selves.insert(selves.end(), {types_.ref(step, false), types_.ref(step, true)});
  }
  std::set<std::string_view> tried;
  for (const Def* def : items_.defs()) {
    const bool is_member =
        def->parent != nullptr && (def->parent->kind == DefKind::Impl || def->parent->kind == DefKind::Trait);
    if (!is_member || !tried.insert(def->name).second) continue;
    const ast::Name name{def->name};
    Lookup lookup = start_lookup(name, steps, after_dot);
    for (const Type self : selves) {
      const std::vector<const Def*> found = applicable(lookup, self);
      if (found.empty()) continue;
      offer(def->name, {.def = found[0]});
      break;
    }
  }
}

}  // namespace polyc::check
