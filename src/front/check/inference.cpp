#include "front/check/inference.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace polyc {
namespace {

/// Types share their parts, so a walk that has visited this many must start to remember them or take exponential time.
constexpr int kStepsBeforeMemo = 32;

bool same_head(Type left, Type right) {
  return left->kind == right->kind && left->def == right->def && left->is_mutable == right->is_mutable &&
         left->number == right->number && left->args.size() == right->args.size();
}

struct Resolver {
  const Inference& inference;
  Types& types;
  int steps = 0;
  std::unordered_map<Type, Type> memo = {};

  Type resolve(Type type) {
    type = inference.shallow(type);
    if (!type->has_infer || type->is(TypeKind::Infer)) return type;
    const auto rebuild = [&] { return types.map_args(type, [&](Type arg) { return resolve(arg); }); };
    if (++steps < kStepsBeforeMemo) return rebuild();
    if (const auto known = memo.find(type); known != memo.end()) return known->second;
    const Type resolved = rebuild();
    memo.emplace(type, resolved);
    return resolved;
  }
};

struct VariableFinder {
  const Inference& inference;
  std::vector<Type>& found;
  int steps = 0;
  std::unordered_set<Type> seen = {};

  void visit(Type type) {
    type = inference.shallow(type);
    if (!type->has_infer || (++steps > kStepsBeforeMemo && !seen.insert(type).second)) return;
    if (type->is(TypeKind::Infer)) found.push_back(type);
    for (const Type arg : type->args) visit(arg);
  }
};

}  // namespace

struct Inference::Unifier {
  Inference& inference;
  int steps = 0;
  std::set<std::pair<Type, Type>> seen = {};

  bool unify(Type left, Type right) {
    left = inference.shallow(left);
    right = inference.shallow(right);
    if (left == right) return true;
    if (left->is(TypeKind::Infer) && right->is(TypeKind::Infer)) {
      // The newer variable points to the older, which keeps chains short, unless only the newer knows its kind.
      if (left->number < right->number) std::swap(left, right);
      if (inference.is_unknown(right) && !inference.is_unknown(left)) std::swap(left, right);
    }
    if (left->is(TypeKind::Infer)) return inference.bind(left, right);
    if (right->is(TypeKind::Infer)) return inference.bind(right, left);
    if (left->is(TypeKind::Error) || right->is(TypeKind::Error)) return true;
    if (!same_head(left, right)) return false;
    if (++steps > kStepsBeforeMemo && !seen.emplace(left, right).second) return true;
    return unify_all(left->args, right->args);
  }

  bool unify_all(std::span<const Type> left, std::span<const Type> right) {
    return std::ranges::equal(left, right, [&](Type a, Type b) { return unify(a, b); });
  }
};

Type Inference::fresh(Span origin, Kind kind) {
  const Type self = types_.intern({.kind = TypeKind::Infer, .number = variables_.size()});
  variables_.push_back({.self = self, .kind = kind, .origin = origin});
  return self;
}

TypeList Inference::fresh_args(const Def& def, Span origin) {
  TypeList args(def.generics.params.size());
  for (Type& arg : args) arg = fresh(origin);
  return args;
}

Type Inference::shallow(Type type) const {
  while (type->is(TypeKind::Infer) && variables_[type->number].value != nullptr) type = variables_[type->number].value;
  return type;
}

Type Inference::resolve(Type type) { return type->has_infer ? Resolver{*this, types_}.resolve(type) : type; }

TypeList Inference::resolve(std::span<const Type> list) {
  TypeList resolved(list.begin(), list.end());
  for (Type& type : resolved) type = resolve(type);
  return resolved;
}

bool Inference::unify(Type left, Type right) { return left == right || unify({&left, 1}, {&right, 1}); }

bool Inference::unify(std::span<const Type> left, std::span<const Type> right) {
  const std::size_t before = trail_.size();
  if (Unifier{*this}.unify_all(left, right)) return true;
  unbind_to(before);
  return false;
}

bool Inference::can_unify(Type left, Type right) {
  const Trial trial(*this);
  return unify(left, right);
}

bool Inference::may_match(Type pattern, Type type) const {
  if (pattern->is(TypeKind::Param) || pattern->is(TypeKind::Projection) || pattern->is(TypeKind::Error)) return true;
  type = shallow(type);
  if (is_unbound(type, Kind::Integer)) return pattern->is_integer();
  if (is_unbound(type, Kind::Float)) return pattern->is_float();
  if (type->is(TypeKind::Infer) || type->is(TypeKind::Error)) return true;
  return same_head(pattern, type) &&
         std::ranges::equal(pattern->args, type->args, [&](Type a, Type b) { return may_match(a, b); });
}

bool Inference::is_unbound(Type type, Kind kind) const {
  type = shallow(type);
  return type->is(TypeKind::Infer) && variables_[type->number].kind == kind;
}

void Inference::collect_unbound(Type type, std::vector<Type>& found) { VariableFinder{*this, found}.visit(type); }

void Inference::apply_defaults() {
  for (const Variable& variable : variables_) {
    if (variable.value != nullptr || variable.kind == Kind::Any) continue;
    bind(variable.self, types_.simple(variable.kind == Kind::Integer ? TypeKind::I32 : TypeKind::F64));
  }
}

bool Inference::bind(Type variable, Type value) {
  const Kind kind = variables_[variable->number].kind;
  if (!value->is(TypeKind::Error)) {
    if (kind == Kind::Integer && !is_integral(value)) return false;
    if (kind == Kind::Float && !is_floating(value)) return false;
  }
  if (value->has_infer && !value->is(TypeKind::Infer)) {
    std::vector<Type> inside;
    collect_unbound(value, inside);
    if (std::ranges::find(inside, variable) != inside.end()) return false;
  }
  variables_[variable->number].value = value;
  trail_.push_back(static_cast<std::uint32_t>(variable->number));
  return true;
}

void Inference::unbind_to(std::size_t trail_size) {
  for (; trail_.size() > trail_size; trail_.pop_back()) variables_[trail_.back()].value = nullptr;
}

}  // namespace polyc
