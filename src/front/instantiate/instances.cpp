#include "front/instantiate/instances.h"

#include <algorithm>
#include <functional>

#include "base/model/foreign.h"
#include "base/support/hash.h"
#include "front/instantiate/abandoned.h"
#include "front/instantiate/context.h"
#include "front/instantiate/interop.h"
#include "front/instantiate/specialiser.h"
#include "front/syntax/items.h"

namespace polyc::instantiate {
namespace {

/// A type without its arguments, since all the instances of a method have one name.
std::string head_name(Type type) {
  while (type->is(TypeKind::Ref)) type = type->pointee();
  if (type->is(TypeKind::Adt)) return type->def->name;
  if (type->is(TypeKind::Array)) return "array";
  if (type->is(TypeKind::Slice)) return "slice";
  if (type->is(TypeKind::Tuple)) return "tuple";
  return type->is_scalar() ? to_string(type) : "";
}

}  // namespace

std::string display_name(const Def& def, Context& context) {
  const Def* parent = def.parent;
  if (def.kind == DefKind::Closure) return display_name(*parent, context) + "::closure";
  if (parent == nullptr || (parent->kind != DefKind::Impl && parent->kind != DefKind::Trait)) return def.name;
  // What is no member stands in the header, whose type may be waiting for its value.
  const auto* impl = parent->as<ImplDef>();
  if (def.name.empty() || (impl != nullptr && std::ranges::count(impl->members, &def) == 0)) return def.name;
  const std::string owner = parent->kind == DefKind::Impl ? head_name(context.items().type_of(*parent)) : parent->name;
  return owner.empty() ? def.name : owner + "::" + def.name;
}

std::size_t Instances::KeyHash::operator()(const Key& key) const {
  std::size_t hash = combine_hashes(key.instance.def->id, key.instance.variant);
  for (const Type arg : key.instance.args) hash = combine_hashes(hash, arg->id);
  return combine_hashes(hash, std::hash<const ir::Function*>()(key.promoted));
}

const ir::Function& Instances::declare(const Instance& instance, const ir::Function* promoted) {
  const auto [found, is_new] = entries_.try_emplace({instance, promoted});
  Entry& entry = found->second;
  if (!is_new) return entry.function;

  by_function_[&entry.function] = &entry;
  entry.promoted = promoted;
  ir::Function& function = entry.function;
  function.source = instance;
  function.name = display_name(*instance.def, context_);
  if (const auto* declared = instance.def->as<FnDef>(); declared != nullptr && promoted == nullptr) {
    if (declared->item != nullptr) function.doc = declared->item->doc;
    if (declared->is_poly()) function.variants = {declared->variants[instance.variant]};
  }
  return function;
}

const ir::Function* Instances::generic_body(const Entry& entry) const {
  if (entry.promoted != nullptr) return entry.promoted;
  const Instance& source = entry.function.source;
  if (const auto* closure = source.def->as<ClosureDef>()) return context_.lowering.closure(*closure);
  const Lowered* lowered = context_.lowering.lower(*source.def, source.variant);
  return lowered != nullptr ? &lowered->function : nullptr;
}

Instances::Status Instances::define(const ir::Function& function) {
  Entry& entry = *by_function_.at(&function);
  if (entry.status != Status::Declared) return entry.status;
  entry.status = Status::InProgress;

  try {
    if (as_foreign(function.source.def) != nullptr) {
      define_foreign(context_, entry.function);
      return entry.status = Status::Defined;
    }
    const ir::Function* generic = generic_body(entry);
    if (generic == nullptr) return entry.status = Status::Failed;
    const Diagnostics::VariantScope scope(
        context_.diagnostics(), context_.items().variant_context(*function.source.def, function.source.variant));
    Specialiser(context_, *generic, entry.function).run();
  } catch (const Abandoned&) {
    return entry.status = Status::Failed;
  }
  return entry.status = Status::Defined;
}

void Instances::forget_bodies() {
  by_function_.clear();
  entries_.clear();
}

}  // namespace polyc::instantiate
