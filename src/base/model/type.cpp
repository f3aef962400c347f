#include "base/model/type.h"

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/model/scalars.h"
#include "base/support/internal_error.h"

namespace polyc {
namespace {

struct ShapeHash {
  std::size_t operator()(Type type) const {
    auto hash = static_cast<std::uint64_t>(type->kind) * 2 + (type->is_mutable ? 1 : 0);
    const auto mix = [&](std::uint64_t word) { hash = (hash ^ (hash >> 29U) ^ word) * 0x9E3779B97F4A7C15U; };
    mix(0);
    mix(type->number);
    mix(std::hash<const Def*>()(type->def));
    mix(std::hash<const Record*>()(type->record));
    for (const Type arg : type->args) mix(arg->id);
    for (const Region region : type->regions) mix(region.index * 4ULL + static_cast<std::uint64_t>(region.kind));
    return hash;
  }
};

struct SameShape {
  bool operator()(Type a, Type b) const {
    return a->kind == b->kind && a->is_mutable == b->is_mutable && a->number == b->number && a->def == b->def &&
           a->record == b->record && a->args == b->args && a->regions == b->regions;
  }
};

void derive_flags(TypeNode& node) {
  node.depth = 1;
  node.has_error = node.is(TypeKind::Error);
  node.has_infer = node.is(TypeKind::Infer);
  node.has_param = node.is(TypeKind::Param);
  node.has_projection = node.is(TypeKind::Projection);
  for (const Type arg : node.args) {
    node.depth = std::max(node.depth, arg->depth + 1);
    node.has_error |= arg->has_error;
    node.has_infer |= arg->has_infer;
    node.has_param |= arg->has_param;
    node.has_projection |= arg->has_projection;
  }
}

template <typename Change>
TypeList mapped(std::span<const Type> list, const Change& change) {
  TypeList result;
  result.reserve(list.size());
  for (const Type type : list) result.push_back(change(type));
  return result;
}

TypeNode reshaped(Type type, TypeList args, std::vector<Region> regions) {
  return {type->kind, type->is_mutable, type->number, type->def, type->record, std::move(args), std::move(regions)};
}

template <typename Change>
Type with_mapped_args(Types& types, Type type, const Change& change) {
  TypeList args = mapped(type->args, change);
  return args == type->args ? type : types.intern(reshaped(type, std::move(args), type->regions));
}

class Substitution {
 public:
  Substitution(Types& types, std::span<const Type> args) : types_(types), args_(args) {}

  Type apply(Type type) {
    if (!type->has_param) return type;
    if (type->is(TypeKind::Param)) return type->number < args_.size() ? args_[type->number] : type;
    if (type->depth < kRememberedDepth) return rebuild(type);
    if (const auto known = done_.find(type); known != done_.end()) return known->second;
    const Type result = rebuild(type);
    done_.emplace(type, result);
    return result;
  }

 private:
  /// A deep type may share its parts, and be exponentially large as a tree. Shallow ones aren't worth a table.
  static constexpr std::uint32_t kRememberedDepth = 5;

  Type rebuild(Type type) {
    return with_mapped_args(types_, type, [this](Type arg) { return apply(arg); });
  }

  Types& types_;
  std::span<const Type> args_;
  std::unordered_map<Type, Type> done_;
};

}  // namespace

unsigned TypeNode::bits() const {
  ensure(is_scalar(), "only a scalar type has a width");
  return info_of(kind).bits;
}

struct Types::Table {
  std::deque<TypeNode> nodes;
  std::unordered_set<Type, ShapeHash, SameShape> by_shape;
  std::array<Type, kTypeKinds.size()> simple = {};
};

Types::Types() : table_(std::make_unique<Table>()) {
  for (const TypeKindInfo& info : kTypeKinds) {
    if (info.is_simple()) table_->simple[static_cast<std::size_t>(info.kind)] = intern({.kind = info.kind});
  }
}

Types::~Types() = default;

Type Types::intern(TypeNode node) {
  if (const auto known = table_->by_shape.find(&node); known != table_->by_shape.end()) return *known;

  TypeNode& added = table_->nodes.emplace_back(std::move(node));
  added.id = static_cast<std::uint32_t>(table_->nodes.size() - 1);
  added.erased = &added;
  derive_flags(added);
  table_->by_shape.insert(&added);

  if (!added.regions.empty() || std::ranges::any_of(added.args, [](Type arg) { return arg->erased != arg; })) {
    added.erased = intern(reshaped(&added, mapped(added.args, [](Type arg) { return arg->erased; }), {}));
  }
  return &added;
}

Type Types::simple(TypeKind kind) const {
  ensure(info_of(kind).is_simple(), "this kind of type has parts");
  return table_->simple[static_cast<std::size_t>(kind)];
}

Type Types::scalar_named(std::string_view name) const {
  const auto* found = std::ranges::find(kScalars, name, &TypeKindInfo::name);
  return found == kScalars.end() ? nullptr : simple(found->kind);
}

Type Types::tuple(TypeList elements) { return intern({.kind = TypeKind::Tuple, .args = std::move(elements)}); }

Type Types::ref(Type pointee, bool is_mutable) {
  return intern({.kind = TypeKind::Ref, .is_mutable = is_mutable, .args = {pointee}});
}

Type Types::array(Type element, Type length) { return intern({.kind = TypeKind::Array, .args = {element, length}}); }

Type Types::slice(Type element) { return intern({.kind = TypeKind::Slice, .args = {element}}); }

Type Types::value(std::uint64_t bits, Type type) {
  return intern({.kind = TypeKind::Value, .number = bits, .args = {type}});
}

Type Types::named(TypeKind kind, const Def& def, TypeList args) {
  return intern({.kind = kind, .def = &def, .args = std::move(args)});
}

Type Types::record(const Record& record) { return intern({.kind = TypeKind::Record, .record = &record}); }

Type Types::map_args(Type type, const std::function<Type(Type)>& change) {
  return with_mapped_args(*this, type, change);
}

Type Types::substitute(Type type, std::span<const Type> args) {
  return type->has_param ? Substitution(*this, args).apply(type) : type;
}

TypeList Types::substitute(std::span<const Type> list, std::span<const Type> args) {
  Substitution substitution(*this, args);
  return mapped(list, [&](Type type) { return substitution.apply(type); });
}

}  // namespace polyc
