#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "front/lower/builder.h"
#include "front/lower/match_plan.h"
#include "front/syntax/ast.h"

namespace polyc::lower {

/// An expression with the first `steps` of its adjustments.
struct Term {
  const ast::Expr* expr = nullptr;
  const NodeInfo* info = nullptr;
  std::size_t steps = 0;

  Type type() const { return steps == 0 ? info->type : info->adjustments[steps - 1].type; }
  bool ends_in(Adjustment::Kind kind) const { return steps != 0 && info->adjustments[steps - 1].kind == kind; }
  Term inner() const { return {expr, info, steps - 1}; }
  Site site() const { return {expr->id, expr->span, steps == info->adjustments.size() ? Role::Value : Role::Adjusted}; }
};

inline Site site_of(const ast::Expr& expr) { return {expr.id, expr.span}; }

/// Whether it may initialise a variable. The borrow checker must then see which paths run through it, and a `bool`
/// temporary would hide that.
bool has_assignment(const ast::Expr& expr);

/// Where a value goes: nowhere, without a place. On each path it is written last.
struct Destination {
  std::optional<Expr> place;
  std::optional<Span> assignment;  ///< The user's `place = value`, if that is what this is.
};

/// What is about to happen to a place.
enum class PlaceContext : std::uint8_t { Read, Share, Assign, Mutate };

/// Writes one IR function from checked syntax: a body, a closure or a promoted constant.
class BodyLowerer {
 public:
  BodyLowerer(Context& context, ir::Function& function);

  /// The context's own function or constant.
  void lower_owner();
  /// Leaves the first parameter without a type, and the variables around the closure as outer variables.
  void lower_closure_body(const ClosureDef& closure);

 private:
  using Exprs = std::span<const ast::Expr* const>;
  using Patterns = std::span<const ast::Pattern* const>;

  /// A loop or labelled block.
  struct JumpSite {
    ir::LabelId label = 0;
    std::size_t scope_count = 0;
    Destination destination;
  };
  struct PlannedArm {
    const ast::Arm* arm = nullptr;
    std::vector<const ast::Pattern*> patterns;
    MatchPlan plan;
  };
  /// Where a selector leaves the argument that it supplies, by variant.
  using Payloads = std::unordered_map<VariantIndex, Expr>;
  struct Selection {
    const FnDef* callee = nullptr;
    Payloads payloads;
  };
  struct CountedRange;
  struct Retry;

  /// For a temporary that lives as long as the program.
  static constexpr std::size_t kStaticScope = std::numeric_limits<std::size_t>::max();

  const NodeInfo& info(const ast::Expr& expr) const { return body_[expr.id]; }
  Term term(const ast::Expr& expr) const { return {&expr, &info(expr), info(expr).adjustments.size()}; }

  // functions.cpp
  void add_result(Site site, Type type);
  void lower_function(Patterns params, const TypeList& types, const ast::Expr& body);
  Destination result() const;
  Expr closure_value(const ast::Expr& expr);

  // expressions.cpp
  void lower_into(const Destination& destination, Term source);
  /// The same, and then the expression's temporaries end.
  void lower_full(const Destination& destination, const ast::Expr& expr);
  void store(const Destination& destination, Site site, Expr value);
  /// The right side of an `Assign`, which must be the next statement.
  Expr value(Term source);
  Expr adjusted_value(Term source);
  Expr plain_value(const ast::Expr& expr);
  Expr path_value(const ast::Expr& expr);
  Expr struct_value(const ast::Expr& expr, const ast::StructLiteral& literal);
  Expr range_value(const ast::Expr& expr, const ast::Range& range);
  Term simplified(Term source) const;
  bool needs_destination(Term source) const;
  Expr operand(Term source);
  /// An operand that no later statement can change.
  Expr fixed_operand(Term source);
  Expr fix(Site site, Expr operand);
  bool is_fixed(const Expr& operand);
  /// With `are_followed`, statements of any kind may come between these and their use.
  std::vector<Expr> operands(Exprs exprs, bool are_followed = false);
  /// Whether evaluating it can't change, move or borrow anything that an earlier operand reads.
  bool is_inert(const ast::Expr& expr) const;

  // place_exprs.cpp
  bool is_place(Term source) const;
  Expr place(Term source, PlaceContext access);
  Expr plain_place(const ast::Expr& expr, PlaceContext access);
  Expr variable(NodeId binding, Type type) const;
  Expr materialize(Term source, PlaceContext access);
  Expr borrow(Term source, bool is_mutable, bool is_two_phase = false);
  Expr index_place(const ast::Expr& expr, const ast::Index& index, PlaceContext access);
  Expr subslice_place(Site site, Expr base, const ast::Range& range);
  Expr overloaded_index(const ast::Expr& expr, const ast::Index& index, PlaceContext access);
  Expr index_operand(const Expr& base, const ast::Expr& index);

  // operators.cpp
  Expr unary_value(const ast::Expr& expr, const ast::Unary& unary);
  Expr binary_value(const ast::Expr& expr, const ast::Binary& binary);
  bool compares_cases(const Instance& callee, const ast::Binary& binary) const;
  Expr arithmetic(Site site, ast::BinaryOp op, Expr left, Expr right);
  Expr cast_value(const ast::Expr& expr, const ast::Cast& cast);
  Expr try_value(const ast::Expr& expr, const ast::Try& attempt);
  void lower_lazy(const Destination& destination, const ast::Expr& expr, const ast::Binary& binary);
  void lower_assign(const ast::Expr& expr, const ast::Assign& assign);
  void lower_compound_assign(const ast::Expr& expr, const ast::CompoundAssign& assign);

  // constants.cpp
  /// With `allows_calls`, anything that a `const` could be; without, only what Rust promotes.
  bool is_constant(const ast::Expr& expr, bool allows_calls) const;
  bool is_constant_form(const ast::Expr& expr, bool allows_calls) const;
  bool reads_through_reference(const ast::Expr& expr) const;
  Expr promote(Term source);
  Expr promote(Site site, Type type, const std::function<void(BodyLowerer&)>& compute);
  void extend_borrows_in(const ast::Expr& expr, std::size_t scope);
  void extend_borrowed(const ast::Expr& borrow, std::size_t scope);
  void check_lasting_borrow(const ast::Expr& expr, const ast::Borrow& taken);
  void extend_temporary(const ast::Expr& expr, std::size_t scope);

  // control.cpp
  void lower_control(const Destination& destination, const ast::Expr& expr);
  void lower_block(const Destination& destination, const ast::Expr& expr, const ast::Block& block);
  void lower_let(const ast::Stmt& stmt);
  void initialize(const ast::Pattern& pattern, const ast::Expr& initializer, const ast::Stmt& stmt);
  void lower_if(const Destination& destination, const ast::Expr& expr, const ast::If& choice);
  /// `head` is a `Block`, `Loop` or `For` that `break` and `continue` can name.
  void enclose_jumps(const ast::Expr& expr, const ast::Name& label, ir::Stmt head, const Destination& destination,
                     const Emit& body);
  void jump(Site site, StmtKind kind, NodeId target);

  // conditions.cpp
  Expr condition(const ast::Expr& expr);
  void branch_on(Site site, const ast::Expr& expr, const Emit& then, const Emit& otherwise);
  /// Leaves the block `label` if `expr` gives `outcome`.
  void break_if(const ast::Expr& expr, bool outcome, ir::LabelId label);

  // loops.cpp
  void lower_while(const ast::Expr& expr, const ast::While& loop);
  void lower_for(const ast::Expr& expr, const ast::For& loop);
  const ast::MethodCall* library_call(const ast::Expr& expr, std::string_view name) const;
  std::optional<CountedRange> counted_range(const ast::For& loop) const;
  bool can_unroll(const ast::For& loop, const std::optional<CountedRange>& range);
  Expr constant_operand(const ast::Expr& expr);
  Expr step_count(Site site, const CountedRange& range);
  void lower_range_loop(const ast::Expr& expr, const ast::For& loop, const CountedRange& range);
  std::optional<Term> looped_sequence(const ast::Expr& iterable);
  void lower_sequence_loop(const ast::Expr& expr, const ast::For& loop, Term sequence);
  void lower_iterator_loop(const ast::Expr& expr, const ast::For& loop);
  void lower_round(const ast::Pattern& pattern, Expr item, const ast::Expr& body);

  // bindings.cpp
  bool is_plain_variable(const ast::Pattern& pattern) const;
  void for_each_binding(const ast::Pattern& pattern, const std::function<void(const ast::Pattern&)>& visit) const;
  PlaceContext access_for(Patterns patterns) const;
  Expr add_variable(const ast::Pattern& pattern);
  /// Begins the storage of the patterns' variables, in the innermost scope.
  void declare(Patterns patterns);
  void declare(const ast::Pattern& pattern);
  MatchPlan plan(const ast::Pattern& pattern, const Expr& matched);
  Expr subject(const PatternTest& test);
  void test(Site site, const Expr& result, const MatchPlan& pattern);
  Expr test(Site site, const MatchPlan& pattern);
  void bind(const MatchPlan& pattern);
  void for_each_taken(const MatchPlan& pattern, const std::function<void(const Bind&)>& visit);
  Expr bound_place(const Bind& bound);

  // ascriptions.cpp. `written` is optional.
  void ascribe(const Expr& place, const ast::Type* written, bool is_exact);
  void ascribe_variables(const ast::Pattern& pattern, const ast::Type* written);
  /// `written` is the variable's part of a type that the user wrote.
  void ascribe_variable(const Bind& bound, const Expr& written);
  /// For a comparison that needs no call: what the call would ask of the lifetimes of `sides`.
  void ascribe_comparison(const ast::Expr& expr, const Instance& callee, std::vector<Expr> sides);
  /// The value of a cast that converts nothing.
  Expr ascribed_value(Term source, const ast::Type& written);

  // matching.cpp
  void lower_match(const Destination& destination, const ast::Expr& expr, const ast::Match& match);
  void lower_polymatch(const Destination& destination, const ast::Expr& expr, const ast::Polymatch& match);
  bool lower_as_switch(const Destination& destination, Site site, std::span<PlannedArm> arms);
  void lower_chain(const Destination& destination, Site site, std::span<PlannedArm> arms, std::size_t first);
  void lower_arm(const Destination& destination, const PlannedArm& arm);

  // guards.cpp
  /// Whether the arm is taken.
  Expr arm_condition(PlannedArm& arm, std::span<const PlannedArm> all);
  /// If the arm is taken, runs it and leaves the block `end`. With `is_shared`, its guard reads the same locals
  /// whatever the pattern is.
  void try_arm(const Destination& destination, PlannedArm& arm, std::span<const PlannedArm> all, bool is_shared,
               ir::LabelId end);
  void run_guard(const Expr& result, const PlannedArm& arm, std::span<const PlannedArm> all, bool is_shared);
  MatchPlan needed_binds(const PlannedArm& arm) const;
  void report_guard_effects(std::span<ir::Stmt> guard, const PlannedArm& arm, std::span<const PlannedArm> all);
  bool needs_retries(const MatchPlan& pattern, const ast::Expr& guard) const;
  bool is_pure(const ast::Expr& expr) const;
  bool moves_variable(const ast::Expr& expr) const;
  void add_counters(MatchPlan& pattern, const OrChoice* parent, std::size_t position, std::vector<Retry>& retries);
  void retry(std::span<const Retry> retries, const Emit& attempt);

  // calls.cpp
  Expr call_value(const ast::Expr& expr);
  Expr invoke_value(const ast::Expr& expr, const ast::Call& call, CallableUse use);
  void lower_narrow(const Destination& destination, const ast::Expr& expr, const ast::MethodCall& call);
  void lower_poly_call(const Destination& destination, const ast::Expr& expr, const PolyCall& call);
  Payloads add_payloads(Site site, const PolyCall& call);
  void select_by_enum(const Destination& chosen, const ast::Expr& selector, const Selection& selection);
  Expr supplied_field(Site site, const Expr& matched, const CaseDef& of, Type selector);
  void select_by_name(const Destination& chosen, const ast::Expr& expr, VariantIndex variant);
  Expr variant_constant(const FnDef& callee, VariantIndex variant) const;

  // messages.cpp
  void lower_assert(const ast::Expr& expr, const ast::Assert& assertion);
  void lower_comparing_assert(const ast::Expr& expr, const ast::Assert& assertion);
  /// `kind` is `Fault` or `Print`. `args` are the first of the arguments, and `format`'s own come after them.
  void lower_message(Site site, StmtKind kind, const ast::Format& format, std::vector<Expr> args = {});
  void hold_places(Exprs exprs, std::vector<Expr>& places);

  Context& context_;
  const Body& body_;
  Types& types_;
  ir::Function& function_;
  Builder out_;

  /// By binding. Inside a guard, a variable may be any place.
  std::unordered_map<NodeId, Expr> variables_;
  /// The locals that were declared without a value, and so change although they aren't `mut`.
  std::unordered_set<std::uint64_t> late_locals_;
  std::unordered_map<NodeId, JumpSite> jump_sites_;
  /// The expressions whose temporaries outlive their statement, each with the scope that takes them.
  std::unordered_map<NodeId, std::size_t> extended_;
  const Selection* selection_ = nullptr;
};

}  // namespace polyc::lower
