// Turns the syntax of types and bounds into `Type`s.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "front/declare/queries.h"

namespace polyc::declare {

/// What an omitted lifetime means.
struct Elision {
  enum class Kind : std::uint8_t {
    Forbidden,
    Ambiguous,  ///< In a result, where the parameters offer no single lifetime.
    Fixed,      ///< Always `region`.
    Fresh,      ///< A new one each time, counting from `region`.
  };
  Kind kind = Kind::Forbidden;
  Region region = {};
  /// Whether a path must show its lifetimes, if only as `'_`.
  bool must_show = false;
};

/// What a path with no generic arguments means by that.
enum class Omitted : std::uint8_t { Defaults, Inferred };

struct LoweredArgs {
  TypeList args;
  std::vector<Region> regions;
};

class TypeLowering {
 public:
  TypeLowering(Queries& queries, NameContext context);

  void elide(Elision elision) { elision_ = elision; }
  /// As in Rust, a method call may give lifetimes to a function that has late-bound ones.
  void tolerate_late_bound_args() { tolerates_late_bound_args_ = true; }

  // Types
  Type lower(const ast::Type& type);
  /// The type that the first `count` segments name, of which `start` has resolved some.
  Type lower_resolved(const ast::Path& path, std::size_t count, const Resolution& start, Omitted omitted);
  /// Likewise, for a path that starts with `<`.
  Type lower_qualified(const ast::Path& path, std::size_t count);
  /// Applies Rust's rules of elision. `first` is the region for the first elided lifetime.
  Signature lower_signature(std::span<const ast::Type* const> params, const ast::Type* result, bool has_self,
                            Region first);
  /// The type or `Value` in the context's variant. It is lowered anew at each use, where its lifetimes are elided.
  Type lower_variant_generic(const FnDef& function, std::size_t index);

  // Generic arguments
  LoweredArgs lower_args(const Def& def, TypeList given, const ast::PathSegment& segment, Omitted omitted);
  Type lower_arg(const ast::GenericArg& arg, const ParamDef& param);
  Type lower_const(const ast::Expr& value, Type expected);
  /// What a `Param`, `VariantGeneric` or `Repeated` stands for as a value.
  Type lower_const_generic(const Resolution& generic);
  Type lower_const_param_type(const ast::GenericParam& param);
  void reject_bindings(const ast::PathSegment& segment);

  // Bounds
  TraitRef lower_trait_ref(const TraitDef& trait, Type self, const ast::PathSegment& segment,
                           Omitted omitted = Omitted::Defaults);
  /// The trait of `<Type as Trait>`. Nothing after an error.
  std::optional<TraitRef> lower_qualifier(const ast::Path& path);
  TraitRef lower_bound_trait(const TraitDef& trait, const ast::Bound& bound, const ast::WhereClause* clause, Type self);
  void lower_bound(const ast::Bound& bound, const ast::WhereClause* clause, Type subject, Predicates& into);
  /// All that the context's owner itself writes, but for a trait's supertraits.
  void lower_predicates(Predicates& into);

 private:
  // Types
  Type lower_form(const ast::Type& type);
  Type lower_path(const ast::Path& path);
  Type lower_start(const Resolution& start, const ast::PathSegment& segment, Omitted omitted);
  Type lower_item(const Def& def, const ast::PathSegment& segment, Omitted omitted);
  Type lower_repeated(const Resolution& repeated);
  Type lower_impl_trait(const ast::Type& type);
  Type placeholder(Span span);
  Region lower_lifetime(const ast::Name& lifetime, Span at);
  Region named_lifetime(const ast::Name& lifetime);
  Region elided_lifetime(Span at);

  // Generic arguments
  std::vector<Region> lower_lifetime_args(const Def& def, const ast::PathSegment& segment, Omitted omitted);
  std::vector<Region> place_early_bound(const FnDef& function, const std::vector<Region>& written,
                                        const ast::Name& name);
  void report_lifetime_count(const Def& def, std::size_t wanted, std::size_t given, Span span);
  bool check_arg_count(const Def& def, std::span<const ParamDef* const> params, const ast::PathSegment& segment);
  Type lower_const_arg(const ast::GenericArg& arg, Type expected);
  Type lower_type_arg(const ast::GenericArg& arg);
  Type check_const_type(Type value, Type expected, Span span);

  // Bounds
  void bind_lifetimes(const ast::Bound& bound, const ast::WhereClause* clause);
  void check_binder(const std::vector<ast::Name>& lifetimes);
  void check_binding_lifetimes(Bound& bound);
  bool check_sugar(const TraitDef& trait, const ast::PathSegment& segment);
  Signature lower_sugar(const ast::GenericArgs& args);
  void lower_binding(const ast::Name& name, Type value, Bound& bound);
  void lower_param_bounds(const ast::GenericParam& param, Type subject, Predicates& into);
  void lower_lifetime_bounds(const ast::Name& lifetime, const std::vector<ast::Bound>& bounds, Predicates& into);
  void lower_clause(const ast::WhereClause& clause, Predicates& into);
  void check_relaxed(const ast::Bound& bound);

  // Associated types
  /// `Base::Name`, where `start` is what `Base` resolved to, if it is a single name.
  Type lower_associated(Type base, const Resolution* start, const ast::Name& base_name,
                        const ast::PathSegment& segment);
  /// Tells the survey which names could follow `Base::`.
  void offer_associated(Type base, const Resolution* start, const ast::Name& base_name);
  Type project(const TraitRef& trait, const ast::Name& name);
  /// Adds the projections named `name` of `trait` and its supertraits.
  void find_projections(const TraitRef& trait, std::string_view name, TypeList& found);
  /// False after an error.
  bool find_through_bounds(Type base, std::string_view subject, std::string_view name, TypeList& found);
  void find_through_impls(Type base, std::string_view name, TypeList& found);
  /// For a projection that was found through a bound with `for<…>`.
  Type unquantified(Type projection, const ast::Name& name);
  Type choose_projection(const TypeList& found, const ast::Name& name, std::string_view base);

  Queries& queries_;
  Types& types_;
  Diagnostics& diagnostics_;
  NameContext context_;
  Elision elision_;
  bool tolerates_late_bound_args_ = false;
  std::vector<Region> seen_regions_;      ///< Those written or elided since the parameter began.
  std::vector<std::string_view> binder_;  ///< What `for<…>` declares.
};

}  // namespace polyc::declare
