// The IR: typed, with structured control flow, explicit places and explicit checks.
//
// `form.h` describes the four forms that it passes through, and the `.def` files list the kinds of node.
//
// No operation faults or is undefined by itself. Each that could be has a `Check` before it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/ir/intrinsics.h"
#include "base/ir/ops.h"
#include "base/ir/stmt_kinds.h"
#include "base/model/defs.h"
#include "base/support/span.h"

namespace polyc::ir {

struct Function;
struct Global;

using LocalId = std::uint32_t;
using LabelId = std::uint32_t;

/// Why a statement, local or label exists: the source node, and which part of that node's lowering it is.
/// The same part has the same origin in every variant, whatever else differs. Merging relies on that for speed only.
struct Origin {
  NodeId node = 0;
  std::uint32_t part = 0;

  auto operator<=>(const Origin&) const = default;
};

[[noreturn]] void report_missing_part(std::string_view node, std::string_view part);

/// Defines an accessor, for changing and for reading, of a part that only some kinds of node have.
#define POLYC_PART(name, has_it, part) \
  auto& name() {                       \
    expect(has_it, #name);             \
    return part;                       \
  }                                    \
  const auto& name() const {           \
    expect(has_it, #name);             \
    return part;                       \
  }

/// The numbers and flags of an expression. All operations share its room, and `Expr` gives each use its name.
class Payload {
 public:
  bool operator==(const Payload&) const = default;
  std::size_t hash(std::size_t start = 0) const;

 private:
  friend struct Expr;

  std::uint64_t number_ = 0;
  std::uint32_t second_number_ = 0;
  bool flag_ = false;
};

/// `ops.def` says which accessors each operation has. Using any other is an internal error, but a question that starts
/// with `is` can be put to any expression.
struct Expr {
  Op op = Op::Zeroed;
  Type type = nullptr;
  std::vector<Expr> operands;
  Payload payload;
  Span span;
  std::string text;
  std::shared_ptr<const Instance> instance;
  const Function* function = nullptr;
  const Global* global = nullptr;
  /// Generic: the path that named a callee, constant or constructor; on another `Zeroed`, the type that it stands for.
  const Annotation* annotation = nullptr;

  bool is_place() const { return info_of(op).category == OpCategory::Place || is_part(op); }
  bool is(Intrinsic which) const { return op == Op::Intrinsic && intrinsic() == which; }

  POLYC_PART(operand, info_of(op).operand_count == 1U && !is_part(op), operands[0])
  POLYC_PART(left, is_binary(op), operands[0])
  POLYC_PART(right, is_binary(op), operands[1])
  POLYC_PART(base, is_part(op), operands[0])
  POLYC_PART(index, op == Op::Index, operands[1])
  POLYC_PART(start, op == Op::Subslice, operands[1])
  POLYC_PART(end, op == Op::Subslice, operands[2])
  POLYC_PART(condition, op == Op::Select, operands[0])
  POLYC_PART(if_true, op == Op::Select, operands[1])
  POLYC_PART(if_false, op == Op::Select, operands[2])

  LocalId local_id() const { return number<LocalId>(op == Op::Local, "local_id"); }
  std::uint64_t bits() const { return number(op == Op::Constant, "bits"); }
  std::uint32_t field() const { return number<std::uint32_t>(op == Op::Field, "field"); }
  Intrinsic intrinsic() const { return number<Intrinsic>(op == Op::Intrinsic, "intrinsic"); }
  CallMode call_mode() const { return number<CallMode>(op == Op::Invoke, "call_mode"); }
  /// An index from 0, or from 1 if it `is_from_end`.
  std::uint64_t position() const { return number(op == Op::Element, "position"); }
  /// A `CaseDef::number`, which is also an index into `Record::cases`. Zero unless the type is an enum.
  std::uint32_t case_number() const { return second_number(op == Op::Field || op == Op::Aggregate, "case_number"); }
  /// Generic: of the slices that the pattern matches.
  std::uint32_t least_length() const { return second_number(op == Op::Element, "least_length"); }
  /// Generic: how many elements follow the one that `is_rest`.
  std::uint32_t elements_after() const { return second_number(op == Op::Subslice, "elements_after"); }

  bool is_from_end() const { return op == Op::Element && payload.flag_; }
  /// The `..` of a slice pattern.
  bool is_rest() const { return op == Op::Subslice && payload.flag_; }
  /// Generic: a mutable borrow that tolerates reads until it is used.
  bool is_two_phase() const { return op == Op::Ref && payload.flag_; }
  /// Generic: a length that a pattern tests.
  bool is_tested() const { return op == Op::Length && payload.flag_; }
  /// Folded: a call that lacks its last arguments, and stands for a function of those. Only an intrinsic takes one.
  bool is_bound() const { return op == Op::Call && payload.flag_; }
  bool is_approximate() const { return (op == Op::Div || op == Op::Intrinsic) && payload.flag_; }

  // `build.h` has a function to make each of the common ones.
  void set_local_id(LocalId id) { set(op == Op::Local, "local_id", id); }
  void set_bits(std::uint64_t bits) { set(op == Op::Constant, "bits", bits); }
  void set_field(std::uint64_t index, std::uint32_t of_case) { set(op == Op::Field, "field", index, of_case); }
  void set_case_number(std::uint32_t of_case) { set(op == Op::Aggregate, "case_number", 0, of_case); }
  void set_intrinsic(Intrinsic which) { set(op == Op::Intrinsic, "intrinsic", static_cast<std::uint64_t>(which)); }
  void set_call_mode(CallMode mode) { set(op == Op::Invoke, "call_mode", static_cast<std::uint64_t>(mode)); }
  void set_position(std::uint64_t position, bool is_from_end, std::uint32_t least_length) {
    set(op == Op::Element, "position", position, least_length, is_from_end);
  }
  void mark_rest(std::uint32_t elements_after) { set(op == Op::Subslice, "is_rest", 0, elements_after, true); }
  void mark_two_phase() { mark(op == Op::Ref, "is_two_phase"); }
  void mark_tested() { mark(op == Op::Length, "is_tested"); }
  void mark_bound() { mark(op == Op::Call, "is_bound"); }
  void mark_approximate() { mark(op == Op::Div || op == Op::Intrinsic, "is_approximate"); }

  /// Without what only the generic form has.
  Payload concrete_payload() const;

 private:
  void expect(bool has_it, const char* part) const {
    if (!has_it) report_missing_part(info_of(op).name, part);
  }

  template <typename Number = std::uint64_t>
  Number number(bool has_it, const char* part) const {
    expect(has_it, part);
    return static_cast<Number>(payload.number_);
  }

  std::uint32_t second_number(bool has_it, const char* part) const {
    expect(has_it, part);
    return payload.second_number_;
  }

  void set(bool has_it, const char* part, std::uint64_t first, std::uint32_t second = 0, bool flag = false) {
    expect(has_it, part);
    payload.number_ = first;
    payload.second_number_ = second;
    payload.flag_ = flag;
  }

  void mark(bool has_it, const char* part) { set(has_it, part, payload.number_, payload.second_number_, true); }
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Arm {
  std::vector<Expr> values;  ///< Constants.
  Block body;
};

/// `stmt_kinds.def` says which accessors each kind has. Using any other is an internal error.
struct Stmt {
  StmtKind kind = StmtKind::Unreachable;
  Origin origin;
  Span span;
  std::vector<Expr> operands;
  std::vector<Arm> arms;
  LabelId label = 0;
  CheckKind check = CheckKind::Index;
  bool is_inclusive = false;  ///< `For`: the counter takes the value `end` too, even if that is its type's maximum.
  bool is_unrolled = false;   ///< `For`: its bounds are constants, and it must be expanded fully.
  bool is_rolled = false;     ///< `For`: it has so few rounds that copies of its body would only take room.
  bool is_fallback = false;   ///< Folded. A loop's checked copy, which runs if the test before the two fails.

  POLYC_PART(target, info_of(kind).stores, operands[0])
  POLYC_PART(value,
             is_any(StmtKind::Assign, StmtKind::Evaluate, StmtKind::Return, StmtKind::Write) && !operands.empty(),
             operands.back())
  POLYC_PART(condition, kind == StmtKind::If, operands[0])
  POLYC_PART(selector, is_any(StmtKind::Switch, StmtKind::Dispatch, StmtKind::InVariant), operands[0])
  POLYC_PART(counter, kind == StmtKind::For, operands[0])
  POLYC_PART(start, kind == StmtKind::For, operands[1])
  POLYC_PART(end, kind == StmtKind::For, operands[2])
  POLYC_PART(subject, is_any(StmtKind::Live, StmtKind::Dead, StmtKind::Inspect), operands[0])
  POLYC_PART(body,
             info_of(kind).label == LabelUse::Defines || is_any(StmtKind::Fault, StmtKind::Print, StmtKind::InVariant),
             arms[0].body)
  POLYC_PART(then_body, kind == StmtKind::If, arms[0].body)
  POLYC_PART(else_body, kind == StmtKind::If, arms[1].body)

 private:
  template <typename... Kinds>
  bool is_any(Kinds... kinds) const {
    return ((kind == kinds) || ...);
  }

  void expect(bool has_it, const char* part) const {
    if (!has_it) report_missing_part(info_of(kind).name, part);
  }
};

#undef POLYC_PART

struct Local {
  std::string name;  ///< Empty for a temporary.
  Type type = nullptr;
  Origin origin;
  Span span;
  bool is_mutable = true;  ///< False only for a user's variable without `mut`.
};

/// The type of `value` must suit that of `target`, lifetimes included. Neither is evaluated.
struct Ascription {
  Expr value;
  Expr target;
  bool is_exact = false;
  Span span;
};

struct Label {
  std::string name;  ///< The user's, without its quote, or empty.
  Origin origin;
};

/// A local's storage lasts for the whole call, once `Live` and `Dead` are gone.
struct Function {
  /// The `FnDef`, `ConstDef` or `ClosureDef` that it comes from, with its generic arguments once concrete.
  /// A promoted constant has those of its owner. A closure's first parameter is itself, as its `mode` takes it.
  Instance source;
  std::string name;  ///< For people, and not unique.
  std::string doc;
  Span span;
  /// Local 0 is the result, and the parameters follow it.
  std::vector<Local> locals;
  std::uint32_t param_count = 0;
  std::vector<Label> labels;
  Block body;
  std::vector<Ascription> ascriptions;  ///< Generic.
  /// Concrete: the variants that it serves. One for an instance of a `poly fn`; several once merged, and then the
  /// first parameter, if it is a `Variant`, says which is running.
  std::vector<std::string> variants;

  Type result_type() const { return locals[0].type; }
};

}  // namespace polyc::ir
