// Carries regions through the uses of functions, constants and closures.
#include <algorithm>
#include <array>
#include <utility>

#include "front/borrow/relator.h"
#include "front/declare/definitions.h"
#include "front/declare/lifetimes.h"

namespace polyc::borrow {

Typed Relator::annotated(Type written) {
  Substitution substitution = identity_;
  // Each lifetime that was left to inference becomes a new parameter, so that it is one region wherever it is needed.
  written = declare::name_unknown_regions(items_.types(), written, [&] {
    substitution.lifetimes.emplace_back();
    return Region{Region::Kind::Param, static_cast<std::uint32_t>(substitution.lifetimes.size() - 1)};
  });
  require_well_formed(written, substitution);
  return instantiate(written, substitution);
}

void Relator::adopt(const Def& item, const Annotation& written, Substitution& substitution) {
  for (std::size_t i = 0; i < written.args.size(); ++i) {
    match(item.generics.identity[i], annotated(written.args[i]), substitution);
  }
  // They are the last of the item's lifetimes.
  std::size_t index = item.generics.lifetimes.size() - written.regions.size();
  for (const Region lifetime : written.regions) {
    const Region declared = {Region::Kind::Param, static_cast<std::uint32_t>(index++)};
    equate({region(declared, substitution)}, {region(lifetime, identity_)});
  }
  if (written.type == nullptr) return;
  const Def& holder = item.kind == DefKind::Case ? item : *item.parent;
  const Type self = holder.kind == DefKind::Trait ? holder.generics.identity[0] : items_.type_of(holder);
  match(self, annotated(written.type), substitution);
}

void Relator::use(const Instance& item, const Annotation* written, Substitution& substitution) {
  const Def& def = *item.def;
  if (written != nullptr) adopt(def, *written, substitution);
  require(items_.predicates(def, item.variant), substitution);
  // The item's body assumes that all these are well-formed.
  for (const Type param : def.generics.identity) require_implied(param, substitution);
  if (def.kind == DefKind::Case) {
    require_implied(items_.type_of(def), substitution);
  } else if (declare::is_member(def) && def.parent->kind == DefKind::Impl) {
    require_implied(items_.type_of(*def.parent), substitution);
  }
}

void Relator::call(const Instance& callee, const Annotation* written, std::span<const Typed> args,
                   const Typed& result) {
  Substitution substitution(*callee.def, callee.args);
  const Signature& signature = items_.signature(*callee.def->as<FnDef>(), callee.variant);
  use(callee, written, substitution);
  for (std::size_t i = 0; i < args.size() && i < signature.params.size(); ++i) {
    require_implied(signature.params[i], substitution);
    flow(args[i], instantiate(signature.params[i], substitution));
  }
  require_implied(signature.result, substitution);
  flow(instantiate(signature.result, substitution), result);
}

void Relator::invoke(const Typed& callable, std::span<const Typed> args, const Typed& result) {
  TypeList types;
  for (const Typed& arg : args) types.push_back(arg.type);
  const Typed params = fresh(items_.types().tuple(std::move(types)));
  for (std::size_t i = 0; i < args.size(); ++i) flow(args[i], shapes_.part(params, i));
  const Typed returned = fit(result.type, output_of(callable, params));
  require_implied(params);
  require_implied(returned);
  flow(returned, result);
}

Regions Relator::output_of(const Typed& callable, const Typed& args) {
  const TraitDef& trait = items_.lang_trait(Lang::FnOnce);
  return project(*trait.find_member("Output"), goal_of(trait, std::array{callable, args}));
}

Regions Relator::apply(const Typed& callable, const Typed& args) {
  if (callable.type->is(TypeKind::Ref)) return output_of(shapes_.part(callable, 0), args);
  if (!callable.type->is(TypeKind::Closure) && !callable.type->is(TypeKind::FnItem)) return {};
  const std::vector<Typed> signature =
      callable.type->is(TypeKind::Closure) ? closure_signature(callable) : function_signature(callable);
  const std::vector<Typed> given = shapes_.split(args);
  for (std::size_t i = 0; i < given.size() && i < signature.size(); ++i) equate(given[i].regions, signature[i].regions);
  return signature.back().regions;
}

std::vector<Typed> Relator::function_signature(const Typed& function) {
  const Def& def = *function.type->def;
  Substitution substitution = substitution_of(function);
  Signature declared;
  if (const auto* constructor = def.as<CaseDef>()) {
    declared = {items_.field_types(*constructor), items_.type_of(def)};
  } else {
    declared = items_.signature(*def.as<FnDef>());
    // Its lifetimes may have shrunk since it was named, and must still meet its bounds.
    require(items_.predicates(def), substitution);
    for (const std::uint32_t late : items_.own_lifetimes(*def.as<FnDef>()).late) substitution.lifetimes[late].reset();
  }
  declared.params.push_back(declared.result);
  std::vector<Typed> signature;
  signature.reserve(declared.params.size());
  for (const Type type : declared.params) {
    // Under `for<…>`, whoever chooses the lifetimes answers for that.
    if (!constraints_.is_quantifying()) require_implied(type, substitution);
    signature.push_back(instantiate(type, substitution));
  }
  return signature;
}

/// Projecting the rest would prove the whole chain of adaptors before the closure once more, and theirs in turn.
Type Relator::only_quantified(Type declared) {
  if (declare::binder_size(declared) == 0) return erase(declared, identity_);
  if (declared->is(TypeKind::Projection)) return declared;
  return declare::map_args(items_.types(), declared, [this](Type arg) { return only_quantified(arg); });
}

std::vector<Typed> Relator::closure_signature(const Typed& closure, const Regions& quantified) {
  const auto& def = *closure.type->def->as<ClosureDef>();
  std::vector<Typed> signature = shapes_.split(closure);
  signature.erase(signature.begin(), signature.begin() + std::ssize(def.capture_types));
  if (def.quantified == nullptr) return signature;

  // The closure's own slots serve for all but the regions that it is generic over.
  Substitution substitution = identity_;
  substitution.bound.assign(quantified.begin(), quantified.end());
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const Typed declared = instantiate(only_quantified(def.quantified->args[i]), substitution);
    if (declared.type != signature[i].type) continue;
    for (std::size_t slot = 0; slot < declared.regions.size(); ++slot) {
      const bool is_quantified = std::ranges::count(substitution.bound, std::optional(declared.regions[slot])) != 0;
      if (is_quantified) signature[i].regions[slot] = declared.regions[slot];
    }
  }
  return signature;
}

}  // namespace polyc::borrow
