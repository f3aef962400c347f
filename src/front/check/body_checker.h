// Infers and checks the types of one body in one variant. Each group of methods has a file of its own.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "front/check/body.h"
#include "front/check/codes.h"
#include "front/check/locals.h"
#include "front/check/obligations.h"
#include "front/check/variant_facts.h"
#include "front/declare/items.h"
#include "front/syntax/ast.h"

namespace polyc {
struct Referent;
}

namespace polyc::check {

inline const AdtDef* adt_of(Type type) { return type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr; }
/// The enumset that `type` is, or is a member of.
inline const AdtDef* enumset_of(Type type) { return type->is(TypeKind::Adt) ? adt_of(type)->set : nullptr; }

/// What the context of an expression knows of its type.
struct Expected {
  Type type = nullptr;
  /// The value will be coerced to it, so branches may each be coerced by themselves. Otherwise it is only a hint.
  bool is_firm = false;

  static Expected firm(Type type) { return {type, true}; }
  static Expected hint(Type type) { return {type, false}; }
};

/// The one type of several expressions: the arms of a `match`, the elements of an array, the values of `break`s.
struct Join {
  Type type = nullptr;  ///< Null until an expression that doesn't diverge has come.
  bool is_fixed = false;
  std::vector<const ast::Expr*> exprs;
};

/// The variables of one pattern, or of the alternatives of one arm.
struct PatternState {
  struct Variable {
    const ast::Name* name = nullptr;
    NodeId binding = 0;
    Type type = nullptr;
    bool is_mutable = false;
    bool is_ref = false;
  };

  /// The node that first has each name.
  std::map<std::string_view, NodeId> first;
  std::vector<Variable> bound;
  /// Under `_` in a `polymatch`: a case that the type lacks makes the pattern not apply, and is no error.
  bool tolerates_missing_cases = false;
  bool applies = true;
};

/// What a pattern is matched against.
struct PatternPlace {
  Type type;
  BindingMode mode;
  PatternState& state;
};

/// A call, of whatever form.
struct CallSite {
  const ast::Expr& expr;
  Span name;
  const ast::Expr* receiver;
  const ast::Expr* selector;
  std::span<const ast::Expr* const> args;
  Expected expected;
};

class BodyChecker {
 public:
  BodyChecker(Traits& traits, VariantFacts& facts, const Def& owner, VariantIndex variant);
  Body run();

 private:
  struct Breakable {
    enum class Kind : std::uint8_t { Loop, While, Condition, Block };
    NodeId id = 0;
    std::string_view label;
    Kind kind = Kind::Loop;
    Expected expected = {};
    Join join = {};
    bool is_left = false;
  };
  /// The function or closure that `return` leaves.
  struct Frame {
    Type result = nullptr;  ///< Null in a constant.
    bool is_const = false;
    std::vector<Breakable*> breakables = {};
  };
  /// A selector whose results are being checked.
  struct Selection {
    const CallSite& call;
    const Instance& callee;
    bool supplies = false;
    std::set<VariantIndex> chosen = {};

    const FnDef& function() const { return *callee.def->as<FnDef>(); }
  };
  /// A method or associated item that a lookup found, with the arguments of its parent.
  struct Member {
    const Def* def = nullptr;
    TypeList parent_args = {};
  };
  struct Lookup {
    const ast::Name& name;
    bool is_method = false;
    /// Inherent members, then those of bounds on the type, then those of traits in scope.
    std::array<std::vector<const Def*>, 3> ranks = {};
    std::vector<const Def*> out_of_scope = {};
    const Def* inaccessible = nullptr;
    const Def* without_self = nullptr;
  };

  // body_checker.cpp: the body as a whole, and what every part uses
  void check_function(const FnDef& function);
  void finish();
  void write_back();
  void check_sized(const Instance& instance, Span span);
  bool may_be_unsized(Type type);
  void require_sized(Type type, Span span);
  /// The elements of its tuples, arrays and slices, at any depth.
  void require_sized_elements(Type type, Span span);
  /// Only a place may lack a size, and no part of a value may.
  void require_sized_value(const ast::Expr& expr);
  NodeInfo& info(NodeId id) { return body_.nodes[id]; }
  NameContext context();
  Type fresh(Span span) { return inference_.fresh(span); }
  Type shallow(Type type) const { return inference_.shallow(type); }
  /// `type` with all that pending goals can tell of its outermost part.
  Type settled(Type type);
  /// The same, where the outermost part must be known by now.
  Type known(Type type, Span span);
  Type lower_type(const ast::Type& type);
  Type normalize(Type type, Span span);
  Type instantiate(Type declared, const TypeList& args, Span span);
  Type project(Lang trait, std::string_view alias, TypeList args, Span span);
  Type lang_type(Lang adt, TypeList args);
  bool is_lang(Type type, Lang adt) const;
  void require(Lang trait, TypeList args, Cause cause);
  void require_bounds(const Instance& instance, Span span, const CallSite* call = nullptr);
  void require_well_formed(Type type, Span span);
  /// Those of `args` from `first` on, if `segment` wrote any.
  void require_written_args(const TypeList& args, std::size_t first, const ast::PathSegment& segment);
  void require_const(Span span, std::string_view what);
  /// Runs `check` once every type is final.
  void defer(std::function<void()> check) { deferred_.push_back(std::move(check)); }
  std::string show(Type type) { return obligations_.show(type); }
  /// The type of what is wrong. Any error has been reported.
  Type failed();
  bool is_tainted() const { return body_.has_errors || diagnostics_.error_count() != errors_before_; }
  template <typename... Args>
  Diagnostic& error(Code code, Span span, fmt::format_string<Args...> format, Args&&... args) {
    return diagnostics_.error(code, span, format, std::forward<Args>(args)...);
  }

  // annotations.cpp
  void annotate(Span where, Annotation written);
  void annotate_item(const ast::Path& path, const ValuePath& resolved);
  /// A closure that no bound gave a signature is generic over the lifetimes that its parameters' types elide.
  Type quantify_annotations(const ast::Closure& form, const ClosureDef& closure);
  void settle_annotations();

  // coercion.cpp
  void check_coerced(const ast::Expr& expr, Type target);
  void coerce(const ast::Expr& expr, Type target);
  bool try_coerce(const ast::Expr& expr, Type target, Adjustment::Kind borrow = Adjustment::Kind::Borrow);
  std::optional<std::vector<Adjustment>> coerce_reference(Type from, Type to, Adjustment::Kind borrow);
  /// The type of an expression whose value is taken with no type in view; `!` becomes a variable.
  Type check_value(const ast::Expr& expr, Expected expected = {});
  /// Derefs the checked `expr` until it is no reference.
  Type autoderef(const ast::Expr& expr);
  bool demand(Type expected, Type found, Span span);
  Diagnostic& mismatch(Type expected, Type found, Span span);
  /// As in Rust, a type that is still unknown tells the parts of a join nothing, not even a closure's signature.
  Expected for_joined(Expected expected);
  Join start_join(Expected expected);
  void join(Join& all, const ast::Expr& expr);
  void join_unit(Join& all, Span span);
  Type finish_join(const Join& all);

  // expressions.cpp
  Type check(const ast::Expr& expr, Expected expected = {});
  Type check_form(const ast::Expr& expr, const ast::Error& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Underscore& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Paren& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Borrow& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Assign& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Field& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Range& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Tuple& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Array& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Repeat& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::StructLiteral& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Closure& form, Expected expected);
  void check_fields(const ast::StructLiteral& literal, const Instance& constructor, Type type);
  void check_field_visible(const CaseDef& of, std::size_t field, Span span);
  bool is_place(const ast::Expr& expr);
  void require_place(const ast::Expr& target);
  Expected expected_element(Expected expected);
  std::optional<CallSignature> expected_signature(Expected expected);

  // literals.cpp
  Type check_form(const ast::Expr& expr, const ast::BoolLiteral& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::IntLiteral& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::FloatLiteral& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::StringLiteral& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Cast& form, Expected expected);
  Type literal_type(const ast::Expr& expr, std::string_view suffix, Inference::Kind kind, Expected expected);
  void encode_literal(const ast::Expr& literal, const ast::Expr* negation);
  void check_cast(const ast::Expr& expr, const ast::Cast& cast);

  // macros.cpp
  Type check_form(const ast::Expr& expr, const ast::Assert& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Panic& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Print& form, Expected expected);
  void check_format(const ast::Format& format);
  void require_printable(Type type, bool is_debug, Span span);

  // operators.cpp
  Type check_form(const ast::Expr& expr, const ast::Unary& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Binary& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::CompoundAssign& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Index& form, Expected expected);
  Type check_binary(const ast::Expr& expr, ast::BinaryOp op, Span op_span, const ast::Expr& left,
                    const ast::Expr& right);
  bool is_builtin(ast::BinaryOp op, Type left, Type right) const;
  Type overload(const ast::Expr& expr, Lang trait, std::string_view method, TypeList args, Cause cause);
  void report_operator(const ast::Expr& expr, ast::BinaryOp op, Span op_span, Lang trait, Type left, Type right);
  std::optional<Type> check_builtin_index(Type sequence, const ast::Expr& index);

  // control_flow.cpp
  Type check_form(const ast::Expr& expr, const ast::Block& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Let& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::If& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Match& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Loop& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::While& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::For& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Break& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Continue& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Return& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::Try& form, Expected expected);
  void check_stmt(const ast::Stmt& stmt);
  void check_let(const ast::Stmt& stmt);
  void warn_if_result_unused(const ast::Expr& expr);
  /// Checks the guard and body of an arm whose variables are in view. Returns whether it diverges.
  bool check_arm(const ast::Arm& arm, Join& all, Expected expected);
  void check_missing_tail(const ast::Expr& expr, const ast::Block& block, Join& all);
  Breakable* find_target(const ast::Expr& jump, const ast::Name& label);

  // paths.cpp
  Type check_form(const ast::Expr& expr, const ast::PathExpr& form, Expected expected);
  std::optional<NodeId> find_local(const ast::Path& path) const;
  /// Nothing after an error. `expected` picks an enumset's member for a case that is named through the set.
  Meaning resolve_value(const ast::Path& path, Type expected);
  std::optional<Instance> resolve_struct(const ast::Path& path);
  Instance resolve_item(const ast::Path& path, const ValuePath& resolved);
  std::optional<Instance> resolve_member(const ValuePath& path);
  Instance resolve_case(Type type, const CaseDef& found, const ast::PathSegment& segment);
  Instance normalized(Instance instance, Span span);
  const CaseDef* case_in_expected_member(const CaseDef& named, Type expected, Span span);
  void report_missing_case(const AdtDef& member, std::string_view name, Span span);
  Type type_of_value(const Meaning& meaning, Span span);
  Type constructed_type(const Instance& constructor);

  // members.cpp
  /// Adjusts `receiver` for the method that it finds.
  std::optional<Member> find_method(const ast::Expr& receiver, const ast::Name& name);
  std::optional<Member> find_associated(Type type, const ast::Name& name);
  Lookup start_lookup(const ast::Name& name, const TypeList& types, bool is_method);
  /// The candidates of the best rank that suit `self`.
  std::vector<const Def*> applicable(Lookup& lookup, Type self);
  bool match_member(const Def& candidate, Type self, bool is_method, Span span, TypeList& args, Goals& goals);
  bool suits(const Def& candidate, Type self, bool is_method);
  std::vector<std::string> member_names(const TypeList& types);
  std::optional<Member> confirm(const Lookup& lookup, const std::vector<const Def*>& found, Type self);
  void report_no_member(const Lookup& lookup, const TypeList& types);

  // calls.cpp
  Type check_form(const ast::Expr& expr, const ast::Call& form, Expected expected);
  Type check_form(const ast::Expr& expr, const ast::MethodCall& form, Expected expected);
  Type check_direct_call(const CallSite& call, const Instance& callee);
  Type check_value_call(const CallSite& call, const ast::Expr& callee);
  Type check_narrow(const CallSite& call, const ast::PathSegment& method);
  void check_callable_here(const FnDef& function, Span span);
  /// With no receiver among its parameters.
  CallSignature signature_of(const Instance& callee, const CallSite& call);
  void reject_selector(const CallSite& call, std::string_view callee);
  Type check_args(const CallSite& call, const CallSignature& signature, const Def* callee);
  void check_arg(const ast::Expr& arg, Type param, Type hint);
  /// Looks for errors in the arguments of a call that is wrong itself.
  Type check_stray_args(const CallSite& call);
  /// That the function in a parameter's `#[reduce(…)]` makes one value of two.
  void check_reducer(const ast::Expr& reducer, Type type);

  // selectors.cpp
  Type check_poly_call(const CallSite& call, const Instance& callee);
  Type check_unreached_call(const CallSite& call, const Instance& callee);
  PolyCall::Selector check_selector(Selection& selection);
  std::optional<Type> check_selector_result(const ast::Expr& expr, Selection& selection);
  Type supplied_type(const Selection& selection, VariantIndex variant);
  void check_supplied(const Selection& selection, VariantIndex variant, Type supplied, Span span);
  void check_enum_selector(const ast::Expr& selector, Selection& selection);
  void check_own_selector(const ast::Expr& selector, Selection& selection);
  CallSignature common_signature(const Selection& selection, PolyCall& poly);
  void report_unknown_variant(const FnDef& function, const ast::Name& name);

  // polymatch.cpp
  Type check_form(const ast::Expr& expr, const ast::Polymatch& form, Expected expected);
  const FnDef* poly_owner(Span span, std::string_view construct);
  const PolymatchPlan& plan(const ast::Expr& expr, const ast::Polymatch& polymatch);
  void report_uncovered(const ast::Expr& expr, Span keyword, bool has_guarded_arm);
  void plan_alternative(PolymatchPlan& plan, const ast::Pattern& variants, PlannedAlternative alternative);
  /// Brings into view the variables of the alternatives that apply. Returns whether they match any value.
  bool check_alternatives(std::span<const PlannedAlternative> alternatives, const PolymatchPlan& plan, Type value,
                          PolyArm& reached);

  // bindings.cpp
  /// Checks `pattern` and brings its variables into view.
  void bind(const ast::Pattern& pattern, Type type);
  void bind_all(std::span<const ast::Pattern* const> patterns, const TypeList& types);
  static void note_names(const ast::Pattern& pattern, PatternState& state);
  void declare(const PatternState& state);
  void agree(std::vector<PatternState::Variable>& first, const ast::Pattern& first_pattern,
             const std::vector<PatternState::Variable>& other, const ast::Pattern& other_pattern);
  void check_binding(const ast::Pattern& pattern, const ast::NamePattern& name, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::OrPattern& form, PatternPlace& place);

  // patterns.cpp
  void check_pattern(const ast::Pattern& pattern, Type type, BindingMode mode, PatternState& state);
  void peel(const ast::Pattern& pattern, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::Error& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::WildcardPattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::RestPattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::NamePattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::LiteralPattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::RangePattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::PathPattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::RefPattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::TuplePattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::TupleStructPattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::StructPattern& form, PatternPlace& place);
  void check_pattern_form(const ast::Pattern& pattern, const ast::SlicePattern& form, PatternPlace& place);
  Meaning resolve_pattern_path(const ast::Path& path, const PatternState& state);
  void require_constant_pattern(const Meaning& meaning, Span span);
  void check_path_pattern(const ast::Pattern& pattern, const ast::Path& path, PatternPlace& place);
  /// Returns the types of the case's fields.
  TypeList match_case(const ast::Pattern& pattern, Instance constructor, PatternPlace& place);
  void check_elements(const std::vector<const ast::Pattern*>& elements, const TypeList& types, PatternPlace& place);
  void check_stray_patterns(const ast::Pattern& pattern, PatternPlace& place);

  // lints.cpp
  void lint_case_name(const ast::Name& variable, Type type);
  void lint_atomic_ordering(const CallSite& call, const FnDef& callee);
  /// `variable` is about to become `()`.
  void lint_never_fallback(Type variable);

  // offers.cpp
  bool is_at_cursor(const ast::Name& name) const;
  void offer(std::string name, Referent referent);
  void offer_variables();
  void offer_variants(const FnDef& function);
  /// What can follow `value.` or `Type::`.
  void offer_members(Type type, bool after_dot);
  void offer_parts(Type type, bool after_dot);
  void offer_associated(const TypeList& steps, bool after_dot);

  Traits& traits_;
  Items& items_;
  Types& types_;
  Diagnostics& diagnostics_;
  VariantFacts& facts_;
  const Def& owner_;
  VariantIndex variant_;
  std::size_t errors_before_;

  Inference inference_;
  Solver solver_;
  Obligations obligations_;
  Locals locals_;
  Body body_;

  Frame frame_;
  bool diverges_ = false;      ///< Control never gets past what has been checked of the current expression.
  bool is_unreached_ = false;  ///< An earlier statement of a block around here never ends.
  bool is_unsafe_ = false;
  std::unordered_map<NodeId, Type> variable_types_;
  std::unordered_map<NodeId, Selection*> selector_results_;

  // Settled at the end
  std::vector<std::function<void()>> deferred_;
  std::vector<const ast::Expr*> checked_;
  std::unordered_set<Type> with_sized_elements_;
  std::vector<ClosureDef*> closures_;
  std::vector<Type> never_targets_;
  std::vector<const ast::Pattern*> unannotated_;
  /// Each number literal, with the negation around it if there is one.
  std::vector<std::pair<const ast::Expr*, const ast::Expr*>> literals_;
};

}  // namespace polyc::check
