// What a program declares. Whatever needs types is computed on demand by `Items`, because a type may hold a constant,
// whose evaluation needs other declarations.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/model/type.h"
#include "base/support/span.h"

namespace polyc {

namespace ast {
struct Expr;
struct Function;
struct Item;
}  // namespace ast

/// A module, or a block with items. Only name resolution looks inside.
struct Scope;

/// An index into `FnDef::variants`. Whatever is not a `poly fn` has the one body 0.
using VariantIndex = std::uint32_t;

enum class DefKind : std::uint8_t { Module, Adt, Case, Alias, Trait, Impl, Fn, Const, Param, Closure };

struct ParamDef;

struct Generics {
  /// The parent's, then the item's own, then one for each `impl Trait` argument.
  std::vector<const ParamDef*> params;
  std::uint32_t parent_count = 0;
  /// The parent's, with those that an `impl` header elides, then the item's own.
  std::vector<std::string> lifetimes;
  /// Each parameter as a type: the arguments with which an item sees itself.
  TypeList identity;
};

struct Def {
  explicit Def(DefKind def_kind) : kind(def_kind) {}
  virtual ~Def() = default;
  Def(const Def&) = delete;
  Def& operator=(const Def&) = delete;

  DefKind kind;
  std::uint32_t id = 0;  ///< Order of declaration: sort by this, never by address.
  std::string name;
  Span span;                          ///< Of the name.
  Span whole;                         ///< Of all its text.
  const ast::Item* item = nullptr;    ///< Null for what the compiler derives.
  const Def* parent = nullptr;        ///< The trait, `impl`, enum, function or module that holds it.
  const Scope* scope = nullptr;       ///< Where the names inside it are looked up.
  const Scope* visible_in = nullptr;  ///< Null if public.
  bool is_library = false;
  Generics generics;

  template <typename Derived>
  const Derived* as() const {
    return kind == Derived::kKind ? static_cast<const Derived*>(this) : nullptr;
  }
};

template <DefKind Kind>
struct DefOf : Def {
  static constexpr DefKind kKind = Kind;
  DefOf() : Def(Kind) {}
};

struct ModuleDef : DefOf<DefKind::Module> {
  const Scope* contents = nullptr;
};

/// An ordinary generic parameter, or a trait's `Self`. Variant generics have none: they are replaced on lookup.
struct ParamDef : DefOf<DefKind::Param> {
  Type type = nullptr;  ///< The `Param` type that stands for it.
  bool is_const = false;
  bool is_impl_trait = false;
  bool may_be_unsized = false;
};

struct AdtDef;

struct FieldDef {
  std::string name;  ///< A tuple field's is its decimal index.
  Span span;
  const Scope* visible_in = nullptr;  ///< Null if public.
};

/// A case of an enum, or the body of a struct. Its generics are its `adt`'s.
struct CaseDef : DefOf<DefKind::Case> {
  enum class Style : std::uint8_t { Unit, Tuple, Named };
  const AdtDef* adt = nullptr;
  /// Its position among the cases; in an enumset's member, among the set's.
  std::uint32_t number = 0;
  Style style = Style::Unit;
  std::vector<FieldDef> fields;
  bool is_default = false;
};

/// What `#[repr(…)]` asks for.
struct Repr {
  Type integer = nullptr;
  std::uint64_t align = 1;  ///< At least.
  bool is_c = false;
  bool is_transparent = false;
  bool is_written = false;  ///< Even if only as `Rust`.
};

/// A struct, an enum, an enumset or a member of one. A member has `CaseDef`s of its own.
struct AdtDef : DefOf<DefKind::Adt> {
  bool is_enum = false;
  bool must_use = false;
  Repr repr;
  std::vector<const CaseDef*> cases;
  const AdtDef* set = nullptr;         ///< For a member, its set; for a set, itself.
  std::vector<const AdtDef*> members;  ///< For a set.

  const CaseDef* find_case(std::string_view case_name) const;
  const CaseDef* case_numbered(std::uint32_t number) const;
};

/// A `type` item: free, in an `impl`, or in a trait.
struct AliasDef : DefOf<DefKind::Alias> {};

struct TraitDef : DefOf<DefKind::Trait> {
  std::vector<const Def*> members;

  const Def* find_member(std::string_view member_name) const;
};

/// A derived `impl` has a member for each required method, with no syntax; lowering writes their bodies.
/// Tuples of up to 12 elements, and the conversions and comparisons within an enumset, have such `impl`s too.
struct ImplDef : DefOf<DefKind::Impl> {
  const TraitDef* trait = nullptr;  ///< Null if inherent.
  std::vector<const Def*> members;
  bool is_derived = false;

  const Def* find_member(std::string_view member_name) const;
};

struct FnDef : DefOf<DefKind::Fn> {
  const ast::Function* syntax = nullptr;  ///< Null if derived.
  std::vector<std::string> variants;      ///< Empty unless it is a `poly fn`.
  bool has_self = false;
  bool is_const = false;
  bool is_unsafe = false;
  bool is_intrinsic = false;
  bool must_use = false;

  bool is_poly() const { return !variants.empty(); }
  VariantIndex body_count() const { return is_poly() ? static_cast<VariantIndex>(variants.size()) : 1; }
  std::optional<VariantIndex> find_variant(std::string_view variant_name) const;
};

/// A `const` or `static`, or an unnamed constant: an array's length, a const argument or a discriminant.
struct ConstDef : DefOf<DefKind::Const> {
  const ast::Expr* value = nullptr;  ///< Null in a trait that gives none.
  bool is_static = false;
  /// An unnamed constant has no generics, but sees `Self` and the variant generics of its `parent` in this variant.
  VariantIndex variant = 0;
};

inline bool is_unnamed_const(const Def& def) { return def.kind == DefKind::Const && def.item == nullptr; }

/// From the least demanding of the closure's state to the most.
enum class CallMode : std::uint8_t { Fn, FnMut, FnOnce };

/// One closure expression in one variant of its `parent`, whose generics it shares.
struct ClosureDef : DefOf<DefKind::Closure> {
  const ast::Expr* expr = nullptr;
  VariantIndex variant = 0;
  TypeList params;
  Type result = nullptr;
  /// If it is generic over lifetimes: a tuple of the parameters and the result, with those as `Bound` regions.
  Type quantified = nullptr;

  // Checking notes what the program asks of the closure. Lowering finds the captures, and reports what they break.
  mutable CallMode required_mode = CallMode::FnOnce;
  mutable Span required_at;
  /// `Copy`, `Send` or `Sync`, which it has only if its captures do, each with where it is asked for.
  mutable std::vector<std::pair<const TraitDef*, Span>> required_of_captures;

  mutable bool is_lowered = false;
  mutable CallMode mode = CallMode::Fn;
  mutable TypeList capture_types;  ///< The closure's fields; a reference for each capture by reference.
  mutable std::vector<std::string> capture_names;
};

/// `args[0]: trait<args[1..]>`.
struct TraitRef {
  const TraitDef* trait = nullptr;
  TypeList args;
  std::vector<Region> regions = {};

  Type self() const { return args[0]; }
  bool operator==(const TraitRef&) const = default;
};

/// `Item = T` in a bound. The projection is of the trait that declares `Item`, which may be a supertrait.
struct ProjectionBound {
  Type projection = nullptr;
  Type type = nullptr;
};

struct Bound {
  TraitRef trait;
  std::vector<ProjectionBound> projections;
  Span span;
};

/// `type: 'shorter`, or `'longer: 'shorter` if there is no type.
struct Outlives {
  Type type = nullptr;
  Region longer;
  Region shorter;
  Span span;
};

struct Predicates {
  std::vector<Bound> bounds;
  std::vector<Outlives> outlives;
};

/// With regions, and with projections not yet normalised.
struct Signature {
  TypeList params;  ///< `self` first.
  Type result = nullptr;
  std::uint32_t region_count = 0;  ///< `Generics::lifetimes`, and then the elided ones.
};

/// The lifetimes that a function declares, by their index in `Generics::lifetimes`.
struct OwnLifetimes {
  /// Chosen where the function is named.
  std::vector<std::uint32_t> early;
  /// Chosen afresh at each call, as the elided ones are.
  std::vector<std::uint32_t> late;
};

/// What a type or a path in a body says, with its regions.
struct Annotation {
  /// The type itself; or for a path, the type that it constructs or is a member of. Optional.
  Type type = nullptr;
  /// For a function or constant: its generic arguments, and the last of its lifetimes.
  TypeList args = {};
  std::vector<Region> regions = {};
};

/// A function or constant with its generic arguments. It may be a trait's, until `Traits::resolve` picks the `impl`.
struct Instance {
  const Def* def = nullptr;
  TypeList args;
  VariantIndex variant = 0;

  bool operator==(const Instance&) const = default;
};

/// The path from the root module, such as `tests::ramp` or `Dice::uniform`.
std::string qualified_name(const Def& def);
/// "function", "struct", "constant" and so on.
std::string_view describe(const Def& def);
/// The trait with its arguments, but not `Self`: `Add<f32>`.
std::string to_string(const TraitRef& trait);

}  // namespace polyc
