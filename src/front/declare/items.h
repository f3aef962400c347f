// The declarations of a program: its names, and the types that its items were written with.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/model/defs.h"
#include "base/model/kernel.h"
#include "base/model/lang.h"
#include "base/model/params.h"
#include "base/model/value.h"
#include "base/support/diagnostics.h"

namespace polyc {

namespace ast {
struct Name;
struct Path;
struct PathSegment;
struct Program;
struct Type;
}  // namespace ast

struct Survey;

/// Runs constants for the stages that come before the IR, so that Poly's arithmetic is written once.
class ConstEvaluator {
 public:
  virtual ~ConstEvaluator() = default;
  /// `constant` is a `ConstDef` with concrete arguments. Gives nothing after an error, which has been reported.
  virtual std::optional<Value> evaluate(const Instance& constant, Span used_at) = 0;
};

/// Where a type or path stands.
struct NameContext {
  const Scope* scope = nullptr;
  const Def* owner = nullptr;  ///< Whose generics, variant generics and `Self` are in view.
  VariantIndex variant = 0;
  /// Set inside a body: makes an inference variable for `_` and for omitted arguments.
  std::function<Type(Span)> infer = {};
};

/// What a path means in an expression or pattern, as far as names can tell. Nothing is set after an error.
struct ValuePath {
  /// A free function or constant, or a case (a struct's too, and through `Self`), with all its arguments.
  Instance item;
  std::vector<Region> regions = {};  ///< The lifetime arguments of `item`.
  /// A const generic: a `Param`, or the `Value` of a variant generic.
  Type const_arg = nullptr;
  /// The last segment of `Type::member`, `Trait::member` or `<Type as Trait>::member`, which is not looked up.
  /// A case that is named through its enum is one of these.
  const ast::PathSegment* member = nullptr;
  Type self_type = nullptr;
  /// Whether that is a bare name of a struct or enum, whose arguments may then follow a case.
  bool leaves_args_open = false;
  std::optional<TraitRef> trait;  ///< If the path names one. `Self` is a fresh variable unless it was written.
};

struct KernelDecl {
  const FnDef* function = nullptr;
  KernelOptions options;
  std::vector<ParamKind> params;
  std::vector<TypeList> overloads;  ///< Generic arguments; one empty list if it has no generics.
};

struct TestDecl {
  const FnDef* function = nullptr;
  bool should_panic = false;
};

/// A type as some declaration wrote it.
struct WrittenType {
  Type type = nullptr;
  Span span;
};

/// Every query is cached, reports its own errors once, and answers with `Error` types after one, a cycle included.
/// Types keep their regions, and projections are not normalised.
class Items {
 public:
  /// Collects the items and resolves the imports. Without `with_tests`, drops `#[test]` and `#[cfg(test)]` items.
  Items(const ast::Program& program, bool with_tests, Types& types, Diagnostics& diagnostics, ConstEvaluator& evaluator,
        Survey* survey = nullptr);
  ~Items();
  Items(const Items&) = delete;
  Items& operator=(const Items&) = delete;

  Types& types() const;
  Diagnostics& diagnostics() const;
  ConstEvaluator& evaluator() const;
  /// Null unless an editor asks.
  Survey* survey() const;

  /// In order of declaration, the library's first, at any depth. No parameters, cases or unnamed constants.
  std::span<const Def* const> defs() const;
  const std::vector<KernelDecl>& kernels();
  const std::vector<TestDecl>& tests() const;
  const TraitDef& lang_trait(Lang item) const;
  const AdtDef& lang_adt(Lang item) const;

  // The types of declarations

  const Signature& signature(const FnDef& function, VariantIndex variant = 0);
  /// The item's own and its parent's, from parameters, `where` and `impl Trait`. A trait's include `Self: Trait`.
  const Predicates& predicates(const Def& def, VariantIndex variant = 0);
  /// The direct ones, in terms of the trait's own parameters.
  const std::vector<Bound>& supertraits(const TraitDef& trait);
  /// The bounds on a trait's associated type, whose subject is its projection.
  const std::vector<Bound>& alias_bounds(const AliasDef& alias);
  /// All that a trait says of `Self`, or an associated type of itself: the bounds above, and lifetimes.
  const Predicates& promises(const Def& trait_or_alias);
  OwnLifetimes own_lifetimes(const FnDef& function);
  /// What an alias stands for, a constant's or const parameter's type, an ADT with its own parameters, or an `impl`'s
  /// `Self`.
  Type type_of(const Def& def);
  const TraitRef& trait_of(const ImplDef& impl);
  /// `Self`, and then the arguments of the trait.
  TypeList header_types(const ImplDef& impl);
  const TypeList& field_types(const CaseDef& of);
  /// In terms of the parameters before it. Null if it has none.
  Type default_of(const ParamDef& param);
  /// The `#[repr]`, or the smallest integer type that fits every discriminant.
  Type tag_type(const AdtDef& enumeration);
  /// Its bits, in the tag's type.
  std::uint64_t discriminant(const CaseDef& of);
  /// Its value, extended to 64 bits. Needs only the cases before it, so that a later discriminant can use it.
  std::uint64_t discriminant_value(const CaseDef& of);
  /// Names a variant for `Diagnostics::VariantScope`. Nothing unless `owner` is, or is inside, a `poly fn`.
  std::optional<VariantContext> variant_context(const Def& owner, VariantIndex variant);

  /// Runs every query about `def`, and gives the types written outside its body, each after its parts.
  std::vector<WrittenType> written_types(const Def& def, VariantIndex variant = 0);

  // Lookup

  std::span<const ImplDef* const> impls_of(const TraitDef& trait) const;
  /// The members of that name in all inherent `impl`s.
  std::span<const Def* const> inherent_members(std::string_view name) const;
  /// The members of that name in all traits.
  std::span<const Def* const> trait_members(std::string_view name) const;
  /// Whether a member of that name was dropped after an error, so that its absence is no news.
  bool is_broken_member(std::string_view name) const;
  bool is_trait_in_scope(const TraitDef& trait, const Scope& scope) const;
  bool is_visible(const Scope* visible_in, const Scope& from) const;
  /// The scope of a block expression that has items, inside the body of `owner`; null for any other block.
  const Scope* block_scope(const Def& owner, NodeId block) const;
  /// Whether that block itself declares or imports a value of this name, which then hides outer locals.
  bool declares_value(const Scope& block, std::string_view name) const;
  /// The item that a bare name means as a value, or null. Reports nothing.
  const Def* find_value(std::string_view name, const NameContext& context) const;
  /// Whether a bare name means a const parameter or a constant variant generic. Reports nothing.
  bool is_const_generic(const ast::Name& name, const NameContext& context) const;

  // Syntax inside bodies

  Type lower_type(const ast::Type& type, const NameContext& context);
  /// An array length or const argument of type `expected`, as a `Value` or `Param`.
  Type lower_const_arg(const ast::Expr& value, Type expected, const NameContext& context);
  /// `locals` is asked for names only to propose one for a misspelling.
  ValuePath resolve_value(const ast::Path& path, const NameContext& context,
                          const std::function<std::vector<std::string>()>& locals = {});
  /// The path of a struct literal or pattern: a case as `item`, or else a `member` of `self_type`.
  ValuePath resolve_struct(const ast::Path& path, const NameContext& context);
  /// `parent_args`, followed by the own arguments of `def` as `segment` gives them or as they are to be inferred.
  Annotation lower_member_args(const Def& def, TypeList parent_args, const ast::PathSegment& segment,
                               const NameContext& context, bool is_method_call = false);

  /// A new closure, owned by this object, with its identity filled in.
  ClosureDef& add_closure(const Def& owner, VariantIndex variant, const ast::Expr& expr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace polyc
