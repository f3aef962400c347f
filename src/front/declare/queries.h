// Computes the types of declarations on demand, once each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "front/declare/definitions.h"
#include "front/declare/items.h"
#include "front/declare/names.h"
#include "front/declare/paths.h"

namespace polyc::declare {

/// A bound as syntax, with the item that wrote it.
struct WrittenBound {
  const ast::Bound* syntax = nullptr;
  const ast::WhereClause* clause = nullptr;  ///< Optional.
  const Def* owner = nullptr;
};

/// The bounds that `item`, and the trait or `impl` around it, put on the bare name `subject`.
std::vector<WrittenBound> bounds_on(const Def& item, std::string_view subject);

/// Where the types of `def` are written.
inline NameContext context_of(const Def& def, VariantIndex variant = 0) { return {def.scope, &def, variant}; }

/// See `Items` for what each query gives.
class Queries {
 public:
  Queries(const ast::Program& program, Types& all_types, Diagnostics& all_diagnostics, ConstEvaluator& const_evaluator)
      : types(all_types),
        diagnostics(all_diagnostics),
        evaluator(const_evaluator),
        names(definitions, types, diagnostics),
        paths(program, names, diagnostics) {}

  const Signature& signature(const FnDef& function, VariantIndex variant);
  const Predicates& predicates(const Def& def, VariantIndex variant);
  const Predicates& supertraits(const TraitDef& trait);
  const Predicates& alias_bounds(const AliasDef& alias);
  OwnLifetimes own_lifetimes(const FnDef& function);
  Type type_of(const Def& def);
  const TraitRef& trait_of(const ImplDef& impl);
  const TypeList& field_types(const CaseDef& of);
  /// In terms of the parameters before it. Null if it has none.
  Type default_of(const ParamDef& param);
  Type tag_type(const AdtDef& enumeration);
  std::uint64_t discriminant_value(const CaseDef& of);
  std::optional<VariantContext> variant_context(const Def& owner, VariantIndex variant);
  std::vector<WrittenType> written_types(const Def& def, VariantIndex variant);

  /// The trait that a bound names, found without lowering any type. Null for a lifetime, `?Sized` or an error.
  const TraitDef* trait_named(const WrittenBound& bound);
  /// `trait` and its supertraits at any depth, found without lowering any type.
  const std::vector<const TraitDef*>& ancestors(const TraitDef& trait);
  /// A bound's trait on `self`, without its bindings, which may themselves need it. Nothing after an error.
  std::optional<TraitRef> trait_ref(const WrittenBound& bound, Type self, VariantIndex variant);
  /// Evaluates `value` as an unnamed constant.
  Type evaluate(const ast::Expr& value, Type expected, const NameContext& context);
  /// The expression for a generic argument that was parsed as a type, but names a constant.
  const ast::Expr& as_expr(const ast::Type& type);
  void note_written(const NameContext& context, WrittenType written);

  Types& types;
  Diagnostics& diagnostics;
  ConstEvaluator& evaluator;
  Definitions definitions;
  Names names;
  Paths paths;

 private:
  template <typename T>
  struct Slot {
    T value{};
    bool is_running = false;
    bool is_done = false;
  };
  /// By a `Def`'s id and a variant. Slots never move.
  template <typename T>
  using Memo = std::unordered_map<std::uint64_t, Slot<T>>;

  /// Runs `compute` once, in the variant's scope. Inside a cycle, reports it and gives what `fallback` makes.
  template <typename T, typename Compute, typename Fallback>
  const T& memoize(Memo<T>& memo, const Def& def, VariantIndex variant, Compute compute, Fallback fallback) {
    Slot<T>& slot = memo[key(def, variant)];
    if (slot.is_done) return slot.value;
    if (slot.is_running || running_.size() >= kMaxDepth) {
      report_cycle(def, slot.is_running);
      slot.value = fallback();
      return slot.value;
    }
    slot.is_running = true;
    running_.push_back(&def);
    const Diagnostics::VariantScope scope(diagnostics, variant_context(def, variant));
    T value = compute();
    running_.pop_back();
    slot = {.value = std::move(value), .is_done = true};
    return slot.value;
  }
  static std::uint64_t key(const Def& def, VariantIndex variant);
  void report_cycle(const Def& def, bool is_cycle);

  Type compute_type(const Def& def);
  Type compute_constant(const ConstDef& constant);
  Type compute_alias(const AliasDef& alias);
  Predicates compute_predicates(const Def& def, VariantIndex variant);
  void force(const Def& def, VariantIndex variant);
  void check_supertrait_cycle(const TraitDef& trait);

  struct Discriminants {
    std::vector<std::uint64_t> values;  ///< Extended to 64 bits.
    Type tag = nullptr;                 ///< Null until they are all known.
  };
  const Discriminants& discriminants(const AdtDef& enumeration);

  static constexpr std::size_t kMaxDepth = 256;
  std::vector<const Def*> running_;
  Memo<Signature> signatures_;
  Memo<Predicates> predicates_;
  Memo<Predicates> bounds_;
  Memo<Type> types_;
  Memo<Type> defaults_;
  Memo<TraitRef> traits_;
  Memo<TypeList> fields_;
  std::unordered_map<std::uint64_t, VariantContext> variant_contexts_;
  std::unordered_map<std::uint64_t, std::vector<WrittenType>> written_;
  std::unordered_map<const AdtDef*, Discriminants> discriminants_;
  std::unordered_map<const ast::Bound*, const TraitDef*> bound_traits_;
  std::unordered_map<const TraitDef*, std::vector<const TraitDef*>> ancestors_;
  std::vector<const ast::Bound*> running_bounds_;
  std::map<std::tuple<NodeId, std::uint32_t, VariantIndex, std::uint32_t>, const UnnamedConst*> unnamed_;
  Memo<Type> values_;
  std::unordered_map<NodeId, ast::Expr> path_exprs_;
};

}  // namespace polyc::declare
