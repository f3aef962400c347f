#include "borrow/adt_facts.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "declare/lifetimes.h"
#include "declare/substitute.h"

namespace polyc::borrow {
namespace {

/// A type that refers to itself with ever deeper projections would need bounds without end.
constexpr std::uint32_t kDeepestInferred = 16;

template <typename Visit>
void for_each_field(Items& items, const Def& adt, const Visit& visit) {
  for (const CaseDef* each : adt.as<AdtDef>()->cases) std::ranges::for_each(items.field_types(*each), visit);
}

}  // namespace

const AdtFacts& AdtTable::of(const Def& adt) {
  std::vector<const Def*> opened;
  open(adt, opened);
  // Types that refer to each other see what is known so far, until that stops growing.
  do {
    has_grown_ = false;
    for (const Def* each : opened) for_each_field(items_, *each, [&](Type field) { gather(*each, field, false); });
  } while (has_grown_);
  return facts_.at(&adt);
}

void AdtTable::open(const Def& adt, std::vector<const Def*>& opened) {
  const auto [entry, is_new] = facts_.try_emplace(&adt);
  if (!is_new) return;
  entry->second.outlives = items_.predicates(adt).outlives;
  for_each_field(items_, adt, [&](Type field) { open_all_in(field, opened); });
  opened.push_back(&adt);
}

void AdtTable::open_all_in(Type type, std::vector<const Def*>& opened) {
  if (type == type->erased && !type->has_param) return;
  if (type->is(TypeKind::Adt)) open(*type->def, opened);
  for (const Type arg : type->args) open_all_in(arg, opened);
}

void AdtTable::gather(const Def& owner, Type type, bool is_invariant) {
  if (type == type->erased && !type->has_param) return;
  const auto mark = [&](std::size_t input) { has_grown_ |= facts_.at(&owner).invariant.insert(input).second; };
  if (type->is(TypeKind::Param) && is_invariant) mark(owner.generics.lifetimes.size() + type->number);

  const AdtFacts* inner = type->is(TypeKind::Adt) ? &facts_.at(type->def) : nullptr;
  const auto is_fixed = [&](std::size_t input) {
    return is_invariant || type->is(TypeKind::Projection) || (type->is_mutable && input == 1) ||
           (inner != nullptr && inner->invariant.contains(input));
  };
  for (std::size_t i = 0; i < type->regions.size(); ++i) {
    if (type->regions[i].kind == Region::Kind::Param && is_fixed(i)) mark(type->regions[i].index);
  }
  for (std::size_t i = 0; i < type->args.size(); ++i) gather(owner, type->args[i], is_fixed(type->regions.size() + i));

  if (type->is(TypeKind::Ref)) add_outlives(owner, {.type = type->pointee(), .shorter = type->regions[0]});
  if (inner == nullptr && !type->is(TypeKind::Projection)) return;
  // A copy, since a type may add to its own.
  const std::vector<Outlives> needed = inner != nullptr ? inner->outlives : items_.predicates(*type->def).outlives;
  for (const Outlives& each : needed) {
    if (declare::binder_size(each) != 0) continue;
    add_outlives(owner, declare::Substitution{items_.types(), type->args, type->regions}(each));
  }
}

void AdtTable::add_outlives(const Def& owner, const Outlives& needed) {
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

}  // namespace polyc::borrow
