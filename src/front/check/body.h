// What checking learns about one body in one variant: side tables over the AST.
// All types are erased and normalised, and hold no inference variable.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "base/model/defs.h"

namespace polyc {

namespace ast {
struct Arm;
struct Path;
struct Pattern;
struct Type;
}  // namespace ast

/// One implicit step from an expression to the value that its context takes.
struct Adjustment {
  enum class Kind : std::uint8_t {
    Deref,           ///< Of a reference; gives a place. A reborrow is this and then a borrow.
    Borrow,          ///< Mutable if `type` is.
    TwoPhaseBorrow,  ///< A mutable borrow that takes hold only at the call that it is for.
    Unsize,          ///< `&[T; N]` to `&[T]`, mutable or not.
    Widen,           ///< An enumset's member to its set.
    Never,           ///< `!` to any type.
  };
  Kind kind = Kind::Deref;
  Type type = nullptr;  ///< After this step.
};

/// A variable, known by the `NamePattern` that first names it in its whole pattern. That is the same node in every
/// variant, even where the alternative that holds it doesn't apply.
struct LocalUse {
  NodeId binding = 0;
};
/// A const generic: a `Param` or a `Value`.
struct ConstArgUse {
  Type arg = nullptr;
};
struct FieldUse {
  std::uint32_t index = 0;
};
/// The loop or labelled block that `break` or `continue` leaves.
struct JumpTarget {
  NodeId target = 0;
};
/// A result of a selector: the path `V`, or the call `V(value)`, whose callee has no entry. Its type is `Variant`.
struct VariantChoice {
  VariantIndex variant = 0;
};
/// A call of a closure, of a function held in a variable, or of a value with an `Fn` bound. The callee expression is
/// adjusted only by derefs. For a closure, `mode` is unset: lowering knows it.
struct CallableUse {
  std::optional<CallMode> mode;
};
/// The `IntoIter` type of a `for`; the items have the pattern's type.
struct ForLoop {
  Type iterator = nullptr;
};
/// A number literal's bits. In `-literal`, the `Unary` node has the bits of the result too.
struct LiteralBits {
  std::uint64_t bits = 0;
};

/// An `Instance` here is, by node:
/// - a path, as an expression or pattern: the `FnDef`, `ConstDef` or `CaseDef`;
/// - a struct literal or pattern, a tuple struct pattern, a range expression: the `CaseDef`;
/// - a call of a path that names a function or tuple case, and a method call: the callee;
/// - an operator or index that isn't built in: the trait's method. Operands are not borrowed by adjustments, though
///   comparisons, compound assignments and `index` take references. Lowering turns `Index` into `IndexMut`.
/// Built in are operators on scalars, `*`, and indexing an array or slice by `usize` or by a range expression.
using Meaning = std::variant<std::monostate, Instance, LocalUse, ConstArgUse, FieldUse, JumpTarget, VariantChoice,
                             CallableUse, ForLoop, LiteralBits>;

struct NodeInfo {
  /// An expression's type before its adjustments; a pattern's after them.
  Type type = nullptr;
  /// For a pattern, the derefs that default binding modes add.
  std::vector<Adjustment> adjustments;
  Meaning meaning;

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&meaning);
  }
  Type adjusted_type() const { return adjustments.empty() ? type : adjustments.back().type; }
};

enum class BindingMode : std::uint8_t { Move, Ref, RefMut };

/// One `NamePattern` that binds. Its `NodeInfo` has a `LocalUse`, and the type of the matched place.
struct Binding {
  BindingMode mode = BindingMode::Move;
  Type type = nullptr;  ///< The variable's.
};

/// A call with a selector. The call's `NodeInfo` has the callee too, in no particular variant.
struct PolyCall {
  enum class Selector : std::uint8_t {
    Names,  ///< An expression whose results are `VariantChoice`s.
    Enum,   ///< An enum place or a reference to one, with no adjustments. Each case picks its namesake.
    Own,    ///< `_`.
  };
  struct Target {
    VariantIndex variant = 0;
    Type supplied = nullptr;  ///< The parameter's type, if the selector supplies the first argument.
    Type result = nullptr;    ///< The call's type, or a member of it.
  };
  Selector selector = Selector::Names;
  std::vector<Target> targets;  ///< The variants that the selector can yield, in the callee's order.
};

/// An arm of a `polymatch` that the variant can reach.
struct PolyArm {
  const ast::Arm* arm = nullptr;
  /// The value patterns that apply in this variant, in order; null matches anything. Empty with no value.
  std::vector<const ast::Pattern*> alternatives;
};

std::optional<std::uint32_t> find_field(const CaseDef& of, std::string_view name);
/// `..`, or `name @ ..`.
bool is_rest(const ast::Pattern& pattern);

struct Body {
  const Def* owner = nullptr;  ///< An `FnDef` or a `ConstDef`.
  VariantIndex variant = 0;
  TypeList params;
  Type result = nullptr;
  /// Nothing may lower a body with errors.
  bool has_errors = false;

  std::unordered_map<NodeId, NodeInfo> nodes;
  std::unordered_map<NodeId, Binding> bindings;
  std::unordered_map<NodeId, PolyCall> poly_calls;
  std::unordered_map<NodeId, std::vector<PolyArm>> polymatches;
  /// Alternatives of or-patterns under `_` in a `polymatch` that name a case which this variant's type lacks.
  std::unordered_set<NodeId> inapplicable;
  /// By the span of an `ast::Type`, or of a path's last name. Those that can't concern lifetimes are left out.
  std::map<Span, Annotation> annotations;

  const NodeInfo& operator[](NodeId id) const { return nodes.at(id); }
  // Each is null if there is none.
  const Annotation* annotation_of(const ast::Type* type) const;
  const Annotation* annotation_of(const ast::Path& path) const;
  /// Of the path that an expression is, calls or constructs.
  const Annotation* annotation_of(const ast::Expr& expr) const;
};

}  // namespace polyc
