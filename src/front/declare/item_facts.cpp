#include "front/declare/item_facts.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"

namespace polyc::declare {
namespace {

/// A type that refers to itself with ever deeper projections would need bounds without end.
constexpr std::uint32_t kDeepestInferred = 16;

/// Visits each with whether it is invariant. A parameter is contravariant, which nothing else in Poly could make use
/// of.
template <typename Visit>
void for_each_part(Items& items, const Def& item, const Visit& visit) {
  if (const auto* function = item.as<FnDef>()) {
    const Signature& signature = items.signature(*function);
    for (const Type param : signature.params) visit(param, true);
    visit(signature.result, false);
    return;
  }
  for (const CaseDef* each : item.as<AdtDef>()->cases) {
    for (const Type field : items.field_types(*each)) visit(field, false);
  }
}

}  // namespace

const ItemFacts& FactTable::of(const Def& item) {
  std::vector<const Def*> opened;
  open(item, opened);
  // Types that refer to each other see what is known so far, until that stops growing.
  do {
    has_grown_ = false;
    for (const Def* each : opened) {
      for_each_part(items_, *each, [&](Type part, bool is_invariant) { gather(*each, part, is_invariant); });
    }
  } while (has_grown_);
  return facts_.at(&item);
}

void FactTable::open(const Def& item, std::vector<const Def*>& opened) {
  const auto [entry, is_new] = facts_.try_emplace(&item);
  if (!is_new) return;
  entry->second.outlives = items_.predicates(item).outlives;
  for_each_part(items_, item, [&](Type part, bool /*is_invariant*/) { open_all_in(part, opened); });
  opened.push_back(&item);
}

void FactTable::open_all_in(Type type, std::vector<const Def*>& opened) {
  if (type == type->erased && !type->has_param) return;
  if (type->is(TypeKind::Adt)) open(*type->def, opened);
  for (const Type arg : type->args) open_all_in(arg, opened);
}

void FactTable::gather(const Def& owner, Type type, bool is_invariant) {
  if (type == type->erased && !type->has_param) return;
  const auto mark = [&](std::size_t input) { has_grown_ |= facts_.at(&owner).invariant.insert(input).second; };
  if (type->is(TypeKind::Param) && is_invariant) mark(owner.generics.lifetimes.size() + type->number);

  const ItemFacts* inner = type->is(TypeKind::Adt) ? &facts_.at(type->def) : nullptr;
  const auto is_fixed = [&](std::size_t input) {
    return is_invariant || type->is(TypeKind::Projection) || (type->is_mutable && input == 1) ||
           (inner != nullptr && inner->invariant.contains(input));
  };
  for (std::size_t i = 0; i < type->regions.size(); ++i) {
    const Region region = type->regions[i];
    if (region.kind == Region::Kind::Param && region.index < owner.generics.lifetimes.size() && is_fixed(i)) {
      mark(region.index);
    }
  }
  for (std::size_t i = 0; i < type->args.size(); ++i) gather(owner, type->args[i], is_fixed(type->regions.size() + i));

  if (type->is(TypeKind::Ref)) add_outlives(owner, {.type = type->pointee(), .shorter = type->regions[0]});
  if (inner == nullptr && !type->is(TypeKind::Projection)) return;
  // A copy, since a type may add to its own.
  const std::vector<Outlives> needed = inner != nullptr ? inner->outlives : items_.predicates(*type->def).outlives;
  for (const Outlives& each : needed) {
    if (binder_size(each) != 0) continue;
    add_outlives(owner, Substitution{items_.types(), type->args, type->regions}(each));
  }
}

void FactTable::add_outlives(const Def& owner, const Outlives& needed) {
  // As in Rust, `'static` is never inferred.
  if (needed.shorter.kind != Region::Kind::Param) return;
  const Type type = needed.type;
  if (type != nullptr && !type->is(TypeKind::Param) && !type->is(TypeKind::Projection)) {
    for (const Region region : type->regions) add_outlives(owner, {nullptr, region, needed.shorter});
    for (const Type arg : type->args) add_outlives(owner, {.type = arg, .shorter = needed.shorter});
    return;
  }
  std::vector<Outlives>& known = facts_.at(&owner).outlives;
  const auto is_same = [&](const Outlives& other) {
    return other.type == type && other.longer == needed.longer && other.shorter == needed.shorter;
  };
  if ((type != nullptr && type->depth > kDeepestInferred) || std::ranges::any_of(known, is_same)) return;
  known.push_back(needed);
  has_grown_ = true;
}

}  // namespace polyc::declare
