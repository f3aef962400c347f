// The syntax tree of items.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "front/syntax/ast.h"

namespace polyc::ast {

/// A term inside `#[…]`: `word`, `word = value` or `word(terms)`, where a value is a literal, a path or `[values]`.
struct Attribute {
  enum class Kind : std::uint8_t { Word, String, Integer, List };
  Kind kind = Kind::Word;
  Span span;
  std::string text;  ///< A word or a path joined by `::`, a string's content, or an integer in decimal.
  bool is_assignment = false;
  bool has_list = false;        ///< `word(terms)`, even with no terms.
  std::vector<Attribute> args;  ///< The terms, the one assigned value, or a list's values.

  bool is_bare_word() const { return kind == Kind::Word && !is_assignment && !has_list; }
};

/// The string in `name = "…"`; null for any other form.
inline const Attribute* assigned_string(const Attribute& term) {
  return term.is_assignment && term.args[0].kind == Attribute::Kind::String ? term.args.data() : nullptr;
}

struct Visibility {
  enum class Kind : std::uint8_t { Private, Public, Restricted };
  Kind kind = Kind::Private;
  Path scope;  ///< For `Restricted`: `crate`, `super`, `self`, or the path after `in`.
};

struct GenericParam {
  enum class Kind : std::uint8_t { Lifetime, Type, Const };
  Kind kind = Kind::Type;
  Name name;
  std::vector<Bound> bounds;
  const Type* const_type = nullptr;
  GenericArg default_value;  ///< Optional.
};

/// The subject is `type`, or else `lifetime`.
struct WhereClause {
  std::vector<Name> for_lifetimes;
  const Type* type = nullptr;
  Name lifetime;
  std::vector<Bound> bounds;
};

struct Generics {
  std::vector<GenericParam> params;
  std::vector<WhereClause> clauses;
};

/// `&mut self` is written out, as the pattern `self` with the type `&mut Self`.
struct Param {
  Span span;
  std::vector<Attribute> attributes;
  const Pattern* pattern = nullptr;
  const Type* type = nullptr;
  const Expr* reducer = nullptr;  ///< The path in `#[reduce(path)]`.
};

struct Variant {
  Span span;
  Name name;
  std::vector<GenericArg> args;
};

struct Function {
  bool is_poly = false;
  bool is_const = false;
  bool is_unsafe = false;  ///< Also set on a foreign function that isn't marked `safe`.
  bool has_self = false;
  std::string abi;  ///< After `extern`. Empty for Rust's own.
  Generics generics;
  std::vector<GenericParam> variant_generics;
  std::vector<Variant> variants;
  std::vector<Param> params;
  const Type* result = nullptr;  ///< Optional.
  const Expr* body = nullptr;    ///< Optional.
};

enum class FieldStyle : std::uint8_t { Unit, Tuple, Named };

/// A tuple field's name is its decimal index.
struct FieldDecl {
  Visibility visibility;
  Name name;
  const Type* type = nullptr;
  std::string doc;
};

struct Fields {
  FieldStyle style = FieldStyle::Unit;
  std::vector<FieldDecl> list;
};

struct Struct {
  Generics generics;
  Fields fields;
};

struct Case {
  std::vector<Attribute> attributes;
  Name name;
  Fields fields;
  const Expr* discriminant = nullptr;  ///< Optional.
  std::vector<Name> members;           ///< In an enumset; none means all.
  std::string doc;
};

struct Enum {
  Generics generics;
  std::vector<Case> cases;
};

struct Enumset {
  std::vector<Name> members;
  std::vector<Case> cases;
};

struct Const {
  bool is_static = false;
  const Type* type = nullptr;
  const Expr* value = nullptr;  ///< Optional, in a trait.
};

struct Alias {
  Generics generics;
  std::vector<Bound> bounds;
  const Type* type = nullptr;  ///< Optional, in a trait.
};

struct Trait {
  Generics generics;
  std::vector<Bound> supertraits;
  std::vector<const Item*> items;
  bool is_unsafe = false;
};

struct Impl {
  Generics generics;
  std::optional<Path> trait;
  const Type* self_type = nullptr;
  std::vector<const Item*> items;
  bool is_unsafe = false;
};

/// A module in a file has its items loaded, like an inline one.
struct Module {
  std::vector<const Item*> items;
  bool is_incomplete = false;  ///< Its file is missing, or a syntax error hid some items: a name may be absent.
};

/// One leaf of a `use` tree. `a::{self}` is the path `a`. The name may be `_`, and is empty for a glob.
struct Import {
  Path path;
  Name name;
  bool is_glob = false;
  bool is_self = false;  ///< `a::{self}`, or `a::{}` with the name `_`. It imports no value.
};

struct Use {
  std::vector<Import> imports;
};

struct ExternBlock {
  std::string abi;
  std::vector<const Item*> items;
};

struct Item : Node<Function, Struct, Enum, Enumset, Const, Alias, Trait, Impl, Module, Use, ExternBlock> {
  Name name;  ///< Empty for `impl`, `use` and `extern`. An `Error` item keeps its name if it has one.
  Visibility visibility;
  std::vector<Attribute> attributes;  ///< A module's inner attributes too.
  std::string doc;
};

/// The trees of a compilation. Each root is a `Module` item.
struct Program {
  const Item* library = nullptr;
  const Item* root = nullptr;

  NodeId next_id = 1;
  std::deque<Type> types;
  std::deque<Pattern> patterns;
  std::deque<Expr> exprs;
  std::deque<Item> items;
};

}  // namespace polyc::ast
