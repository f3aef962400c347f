// The IR: typed, with structured control flow, explicit places and explicit checks.
//
// It passes through three forms.
// - Generic, from lowering: source types, and flat. A value operand is a constant, a place (which copies) or a `Move`;
//   an index or bound inside a place is a local or a constant; any other value is the whole right side of an `Assign`.
// - Concrete, from instantiation: machine types, still flat, and none of the nodes marked "generic".
// - Folded, for printing: temporaries are put back into expression trees wherever the order of evaluation allows.
//
// No operation faults or is undefined by itself. Each that could be has a `Check` before it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/ir/intrinsics.h"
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

enum class Op : std::uint8_t {
  // Places
  Local,     ///< number: the local.
  Global,    ///< Concrete. global: a read-only table.
  Deref,     ///< (reference)
  Field,     ///< (place) number: the field. case_number: its case, in an enum.
  Index,     ///< (array or slice place, index)
  Element,   ///< (array or slice place) number: an index that a pattern fixed; from the end, from 1, if `flag`.
  Subslice,  ///< (array or slice place, start, end) A slice, or an array in a pattern. flag: a slice pattern's `..`.

  // Constants
  Constant,  ///< number: the bits of a scalar. text: a `Text`, a `Variant`'s name, or the `const` that a scalar is.
  Item,      ///< Generic. instance: a `ConstDef`. A `static` is a place. Or function: a promoted constant's body.
  ConstArg,  ///< Generic. instance->args[0]: a `Param` or `Value`.
  Zeroed,    ///< All bits zero: a value of no size, or one that is replaced before it is used.

  // Values
  Move,       ///< Generic. (place)
  Ref,        ///< (place) Mutable if the type is. flag: two-phase.
  Unsize,     ///< (reference to an array)
  Length,     ///< (array or slice place) flag, generic: a pattern tests it.
  Tag,        ///< (enum place) Its discriminant, in the tag's type.
  Aggregate,  ///< (all fields or elements) A tuple, struct, array or closure, or the case case_number of an enum.
  Repeat,     ///< (element)
  Convert,    ///< Generic. (value) Between an enumset and a member that has the value's case, in either direction.
  Cast,       ///< (scalar) As Rust's `as`.
  Select,     ///< Folded. (condition, then, otherwise) Evaluates only the side that it picks.
  // clang-format off
  Neg, Not, Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor,  // Integers wrap.
  Shl, Shr,  // The amount has any integer type, and is masked.
  Eq, Ne, Lt, Le, Gt, Ge,
  And, Or,  // Folded. Lazy.
  // clang-format on
  Intrinsic,  ///< Concrete. number: an `Intrinsic`.
  Call,       ///< (arguments) Generic: instance, an `FnDef`. Concrete: function.
  Invoke,     ///< Generic. (callable, arguments) number: a `CallMode`, which says if the callable is `&`, `&mut` or
              ///< a value. Under that may be references, and then a closure or `FnItem`, once instantiated.
};

struct Expr {
  Op op = Op::Zeroed;
  Type type = nullptr;
  std::vector<Expr> operands;
  std::uint64_t number = 0;
  /// A `CaseDef::number`, which is also an index into `Record::cases`. In a generic slice pattern: on an `Element`, the
  /// least length that matches; on a `Subslice`, the number of elements after it.
  std::uint32_t case_number = 0;
  bool flag = false;  ///< As `op` says. On a `Div` or an `Intrinsic`: the result may be approximate.
  Span span;
  std::string text;
  std::shared_ptr<const Instance> instance;
  const Function* function = nullptr;
  const Global* global = nullptr;
  /// Generic: the path that named a callee, constant or constructor; on another `Zeroed`, the type that it stands for.
  const Annotation* annotation = nullptr;

  bool is_place() const { return op <= Op::Subslice; }
};

/// What a `Check` requires of its operands.
enum class CheckKind : std::uint8_t {
  Index,      ///< (index, length) index < length
  Range,      ///< (start, end, length) start <= end <= length
  Division,   ///< (dividend, divisor) The divisor isn't zero, and the two aren't `MIN` and -1.
  Remainder,  ///< The same, with the messages of `%`.
  Add,
  Sub,
  Mul,    ///< (left, right) The result fits. Only under `--overflow-checks`, as are the next two.
  Neg,    ///< (operand)
  Shift,  ///< (value, amount)
  Tag,    ///< Concrete. (tag) It is one of arms[0].values: the host may have stored anything.
};

enum class StmtKind : std::uint8_t {
  Assign,    ///< (place, value) The value is complete before the place changes.
  Evaluate,  ///< (call or intrinsic) Concrete: for its effects alone.
  Check,     ///< check: what must hold, or else the thread faults.
  If,        ///< (condition) arms: then, otherwise.
  Switch,    ///< (integer or `Variant`) arms: distinct values; one last arm may have none, and takes the rest.
             ///< Without that arm, any other value runs nothing.
  Dispatch,  ///< A `Switch` on a selector whose arms each hold one `Assign` of a `Call`, to one place, of one `poly
             ///< fn`. One arm always runs. The schedule replaces it.
  Block,     ///< label; arms: the body.
  Loop,      ///< label; arms: the body, which repeats until something leaves it.
  For,       ///< (counter, start, end) label; arms: the body, which assigns none of the three. Counts up by one.
             ///< Folded: the start is read once, before the first round, and so the body may assign it.
  Break,     ///< label: the `Block`, `Loop` or `For` to leave.
  Continue,  ///< label
  Return,    ///< The result is in local 0. Generic and concrete bodies also return by ending. Folded: (value), if any.
  Fault,     ///< arms: statements that write the message and do nothing else. Then the thread ends.
  Print,     ///< The same, but the thread goes on.
  Write,     ///< (scalar or `Text`) Adds to the message of the `Fault` or `Print` that is running, here or in a caller.
  Style,     ///< (debug: `bool`, precision: `i32`, negative for none) Constants. How the values after it are written.
  Unreachable,
  Live,     ///< Generic. (local) Its storage begins, uninitialised.
  Dead,     ///< Generic. (local) Its storage ends, with its scope. A jump out has one if it may be borrowed.
  Inspect,  ///< Generic. (place) A `match` looks at it, so it must be initialised and not mutably borrowed.
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Arm {
  std::vector<Expr> values;  ///< Constants.
  Block body;
};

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
  bool is_fallback = false;   ///< Folded. A loop's checked copy, which runs if the test before the two fails.
};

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
