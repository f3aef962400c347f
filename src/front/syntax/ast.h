// The syntax tree of types, patterns and expressions. It never changes once built; later stages keep side tables.
// Children are pointers into a `Program`'s arenas, and null only where a comment says that they are optional.
// An `Error` node stands for text that has been reported already, and must cause no further diagnostic.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/support/span.h"

namespace polyc::ast {

struct Type;
struct Pattern;
struct Expr;
struct Item;

/// Without `r#`. Lifetimes and labels keep their quote. An absent name has empty text.
struct Name {
  std::string text;
  Span span;
};

struct Error {};

template <typename... Forms>
struct Node {
  NodeId id = 0;
  Span span;
  std::variant<Error, Forms...> form;

  template <typename Form>
  const Form* as() const {
    return std::get_if<Form>(&form);
  }
  template <typename Form>
  bool is() const {
    return std::holds_alternative<Form>(form);
  }
};

// Paths

/// Exactly one of the two is set. A bare name is parsed as a type, though it may turn out to name a constant.
struct GenericArg {
  const Type* type = nullptr;
  const Expr* value = nullptr;
};

/// `Item = T`.
struct AssocBinding {
  Name name;
  const Type* type = nullptr;
};

/// `Fn(A, B) -> R` is stored as `Fn<(A, B), Output = R>`, with `is_parenthesized` set.
struct GenericArgs {
  Span span;
  std::vector<Name> lifetimes;
  std::vector<GenericArg> args;
  std::vector<AssocBinding> bindings;
  bool is_parenthesized = false;
};

/// `self`, `Self`, `super` and `crate` are segments with those names.
struct PathSegment {
  Name name;
  std::optional<GenericArgs> args;
};

/// `<T as a::Trait>::item` has `self_type` T, the segments `a`, `Trait` and `item`, and `trait_segments` 2.
struct Path {
  Span span;
  const Type* self_type = nullptr;  ///< Optional.
  std::uint32_t trait_segments = 0;
  bool is_global = false;  ///< Starts with `::`.
  std::vector<PathSegment> segments;

  /// The name, if the path is nothing more.
  const Name* bare_name() const {
    const bool bare = self_type == nullptr && !is_global && segments.size() == 1 && !segments[0].args;
    return bare ? &segments[0].name : nullptr;
  }
};

/// A trait, or a lifetime if `lifetime` has text.
struct Bound {
  Span span;
  Path trait;
  Name lifetime;
  std::vector<Name> for_lifetimes;
  bool is_relaxed = false;  ///< `?Sized`.
};

// Types

struct PathType {
  Path path;
};
struct RefType {
  Name lifetime;
  bool is_mutable = false;
  const Type* pointee = nullptr;
};
struct TupleType {
  std::vector<const Type*> elements;
};
struct ArrayType {
  const Type* element = nullptr;
  const Expr* length = nullptr;
};
struct SliceType {
  const Type* element = nullptr;
};
struct NeverType {};
struct InferType {};
struct ImplType {
  std::vector<Bound> bounds;
};

struct Type : Node<PathType, RefType, TupleType, ArrayType, SliceType, NeverType, InferType, ImplType> {};

// Patterns. Parentheses leave no node.

struct WildcardPattern {};
/// `..` in a tuple, tuple struct or slice pattern.
struct RestPattern {};
/// Any lone identifier, which may turn out to name a constant, a unit case or a variant.
struct NamePattern {
  Name name;
  bool is_ref = false;
  bool is_mutable = false;
  const Pattern* subpattern = nullptr;  ///< Optional: `name @ subpattern`.
};
/// A literal, or the negation of one.
struct LiteralPattern {
  const Expr* value = nullptr;
};
/// Each end is optional, and is a literal, its negation or a path.
struct RangePattern {
  const Expr* low = nullptr;
  const Expr* high = nullptr;
  bool is_inclusive = false;
};
struct PathPattern {
  Path path;
};
struct RefPattern {
  bool is_mutable = false;
  const Pattern* pointee = nullptr;
};
struct TuplePattern {
  std::vector<const Pattern*> elements;
};
struct TupleStructPattern {
  Path path;
  std::vector<const Pattern*> elements;
};
/// Shorthand is written out: `{ x }` is `{ x: x }`.
struct FieldPattern {
  Name name;
  const Pattern* pattern = nullptr;
};
struct StructPattern {
  Path path;
  std::vector<FieldPattern> fields;
  bool has_rest = false;
};
struct SlicePattern {
  std::vector<const Pattern*> elements;
  bool is_byte_string = false;
};
struct OrPattern {
  std::vector<const Pattern*> alternatives;
};

struct Pattern : Node<WildcardPattern, RestPattern, NamePattern, LiteralPattern, RangePattern, PathPattern, RefPattern,
                      TuplePattern, TupleStructPattern, StructPattern, SlicePattern, OrPattern> {};

// Expressions

enum class UnaryOp : std::uint8_t { Neg, Not, Deref };
enum class BinaryOp : std::uint8_t {
#define POLYC_BINARY_OP(name, ...) name,
#include "front/syntax/binary_ops.def"
};
enum class OperatorCategory : std::uint8_t { Arithmetic, Bitwise, Shift, Comparison, Lazy };

const char* spelling(UnaryOp op);
const char* spelling(BinaryOp op);
OperatorCategory category_of(BinaryOp op);
inline bool is_bitwise(BinaryOp op) { return category_of(op) == OperatorCategory::Bitwise; }
inline bool is_comparison(BinaryOp op) { return category_of(op) == OperatorCategory::Comparison; }
inline bool is_shift(BinaryOp op) { return category_of(op) == OperatorCategory::Shift; }
inline bool is_lazy(BinaryOp op) { return category_of(op) == OperatorCategory::Lazy; }

struct BoolLiteral {
  bool value = false;
};
/// `b'a'` too, with the suffix `u8`. The suffix is empty or an integer type.
struct IntLiteral {
  std::uint64_t value = 0;
  std::string suffix;
};
/// `2f32` too. `digits` has no underscores and no suffix, and is rounded only once its type is known.
struct FloatLiteral {
  std::string digits;
  std::string suffix;
};
/// With its escapes decoded.
struct StringLiteral {
  std::string text;
};
struct PathExpr {
  Path path;
};
/// `_`, in a destructuring assignment or as a selector.
struct Underscore {};
struct Paren {
  const Expr* inner = nullptr;
};
struct Unary {
  UnaryOp op = UnaryOp::Neg;
  const Expr* operand = nullptr;
};
struct Borrow {
  bool is_mutable = false;
  const Expr* operand = nullptr;
};
struct Binary {
  BinaryOp op = BinaryOp::Add;
  Span op_span;
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};
/// The target is a place. A destructuring assignment is built as Rust defines it: a block that binds the parts with
/// `let`, under names that no source can spell, and then assigns each.
struct Assign {
  const Expr* target = nullptr;
  const Expr* value = nullptr;
};
struct CompoundAssign {
  BinaryOp op = BinaryOp::Add;
  Span op_span;
  const Expr* target = nullptr;
  const Expr* value = nullptr;
};
struct Cast {
  const Expr* operand = nullptr;
  const Type* type = nullptr;
};
struct Call {
  const Expr* callee = nullptr;
  const Expr* selector = nullptr;  ///< Optional.
  std::vector<const Expr*> args;
};
struct MethodCall {
  const Expr* receiver = nullptr;
  PathSegment method;
  const Expr* selector = nullptr;  ///< Optional.
  std::vector<const Expr*> args;
};
/// A tuple field's name is its decimal index.
struct Field {
  const Expr* base = nullptr;
  Name name;
};
struct Index {
  const Expr* base = nullptr;
  const Expr* index = nullptr;
};
/// Each end is optional.
struct Range {
  const Expr* low = nullptr;
  const Expr* high = nullptr;
  bool is_inclusive = false;
};
struct Tuple {
  std::vector<const Expr*> elements;
};
struct Array {
  std::vector<const Expr*> elements;
};
struct Repeat {
  const Expr* element = nullptr;
  const Expr* length = nullptr;
};
/// Shorthand is written out.
struct FieldInit {
  Name name;
  const Expr* value = nullptr;
};
struct StructLiteral {
  Path path;
  std::vector<FieldInit> fields;
  const Expr* base = nullptr;  ///< Optional.
};
struct Try {
  const Expr* operand = nullptr;
};

/// `let` if it has a pattern, in which case all else is optional; otherwise the expression `value`.
struct Stmt {
  NodeId id = 0;
  Span span;
  const Pattern* pattern = nullptr;
  const Type* type = nullptr;
  const Expr* value = nullptr;
  const Expr* otherwise = nullptr;
  bool has_semicolon = false;
};
struct Block {
  Name label;
  bool is_unsafe = false;
  std::vector<const Item*> items;
  std::vector<Stmt> stmts;
  const Expr* tail = nullptr;  ///< Optional.
};
/// `let pattern = value`, only as the whole condition of `if` or `while`.
struct Let {
  const Pattern* pattern = nullptr;
  const Expr* value = nullptr;
};
struct If {
  const Expr* condition = nullptr;
  const Expr* then = nullptr;
  const Expr* otherwise = nullptr;  ///< Optional.
};
struct Arm {
  NodeId id = 0;
  Span span;
  const Pattern* pattern = nullptr;
  const Expr* guard = nullptr;  ///< Optional.
  const Expr* body = nullptr;
};
/// `matches!` is built as one of these.
struct Match {
  const Expr* value = nullptr;
  std::vector<Arm> arms;
};
struct Polymatch {
  const Expr* value = nullptr;  ///< Optional.
  std::vector<Arm> arms;
};
struct Loop {
  Name label;
  const Expr* body = nullptr;
};
struct While {
  Name label;
  const Expr* condition = nullptr;
  const Expr* body = nullptr;
};
struct For {
  Name label;
  bool is_unrolled = false;
  const Pattern* pattern = nullptr;
  const Expr* iterable = nullptr;
  const Expr* body = nullptr;
};
struct Break {
  Name label;
  const Expr* value = nullptr;  ///< Optional.
};
struct Continue {
  Name label;
};
struct Return {
  const Expr* value = nullptr;  ///< Optional.
};
struct ClosureParam {
  const Pattern* pattern = nullptr;
  const Type* type = nullptr;  ///< Optional.
};
struct Closure {
  bool is_move = false;
  std::vector<ClosureParam> params;
  const Type* result = nullptr;  ///< Optional.
  const Expr* body = nullptr;
};

/// Literal text, and then a placeholder if `arg` is set.
struct FormatPiece {
  std::string text;
  std::optional<std::uint32_t> arg;
  bool is_debug = false;
  std::optional<std::uint32_t> precision;
};
/// `{name}` adds a path expression to `args`. Every argument is used by some piece.
struct Format {
  std::vector<FormatPiece> pieces;
  std::vector<const Expr*> args;
};
/// `assert!` has one operand, `assert_eq!` and `assert_ne!` two. The message holds only the user's own words, but for
/// a bare `assert!`, where it is "assertion failed: " and the condition's text.
struct Assert {
  enum class Kind : std::uint8_t { True, Equal, NotEqual };
  Kind kind = Kind::True;
  bool is_debug = false;
  const Expr* left = nullptr;
  const Expr* right = nullptr;
  Format message;
};
/// `panic!`, `unreachable!`, `todo!` and `unimplemented!`, each with Rust's whole message.
struct Panic {
  Format message;
};
/// `print!`, and `println!` with its newline.
struct Print {
  Format message;
};

struct Expr : Node<BoolLiteral, IntLiteral, FloatLiteral, StringLiteral, PathExpr, Underscore, Paren, Unary, Borrow,
                   Binary, Assign, CompoundAssign, Cast, Call, MethodCall, Field, Index, Range, Tuple, Array, Repeat,
                   StructLiteral, Try, Block, Let, If, Match, Polymatch, Loop, While, For, Break, Continue, Return,
                   Closure, Assert, Panic, Print> {};

inline const Expr& without_parens(const Expr& expr) {
  const Expr* inner = &expr;
  while (const auto* paren = inner->as<Paren>()) inner = paren->inner;
  return *inner;
}

}  // namespace polyc::ast
