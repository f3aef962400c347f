#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/model/type_kinds.h"

namespace polyc {

struct Def;
struct Record;
struct TypeNode;

/// Interned: equal types are equal pointers.
using Type = const TypeNode*;

/// Generic arguments: those of the enclosing `impl` or trait (whose first is `Self`), then the item's own. No
/// lifetimes.
using TypeList = std::vector<Type>;

/// A lifetime as a declaration wrote it. Only the borrow checker reads these.
struct Region {
  enum class Kind : std::uint8_t {
    Unknown,  ///< Left to inference, inside a body.
    Static,
    Param,  ///< index: into the item's `Generics::lifetimes`; a signature's elided lifetimes follow those.
    Bound,  ///< index: among the lifetimes, named or elided, that a `for<…>` or `Fn(…)` bound quantifies over.
  };
  Kind kind = Kind::Unknown;
  std::uint32_t index = 0;

  bool operator==(const Region&) const = default;
};

struct TypeNode {
  TypeKind kind = TypeKind::Error;
  bool is_mutable = false;
  std::uint64_t number = 0;
  const Def* def = nullptr;
  const Record* record = nullptr;
  TypeList args;
  std::vector<Region> regions;

  // The rest is derived when the type is interned.
  Type erased = nullptr;  ///< The same type with no regions at any depth. Checking and the IR use only these.
  std::uint32_t id = 0;   ///< Order of creation: sort by this, never by address.
  std::uint32_t depth = 1;
  bool has_error = false;
  bool has_infer = false;
  bool has_param = false;
  bool has_projection = false;

  bool is(TypeKind other) const { return kind == other; }
  bool is_signed() const { return info_of(kind).category == TypeCategory::Signed; }
  bool is_unsigned() const { return info_of(kind).category == TypeCategory::Unsigned; }
  bool is_integer() const { return is_signed() || is_unsigned(); }
  bool is_float() const { return info_of(kind).category == TypeCategory::Float; }
  bool is_half() const { return kind == TypeKind::F16 || kind == TypeKind::Bf16; }
  bool is_number() const { return is_integer() || is_float(); }
  bool is_scalar() const { return info_of(kind).is_scalar(); }
  /// Whether it is the only type of its kind, and so has no parts.
  bool is_simple() const { return info_of(kind).is_simple(); }
  bool is_unit() const { return kind == TypeKind::Tuple && args.empty(); }
  bool is_sequence() const { return kind == TypeKind::Array || kind == TypeKind::Slice; }
  bool is_slice_ref() const { return kind == TypeKind::Ref && args[0]->is(TypeKind::Slice); }

  Type pointee() const { return args[0]; }
  Type element() const { return args[0]; }
  Type length() const { return args[1]; }
  /// The width of a number; 8 for `bool`.
  unsigned bits() const;
};

/// Makes and owns types.
class Types {
 public:
  Types();
  ~Types();
  Types(const Types&) = delete;
  Types& operator=(const Types&) = delete;

  /// Reads only the fields above the derived ones.
  Type intern(TypeNode node);

  /// A type with no parts.
  Type simple(TypeKind kind) const;
  /// `bool` or a number, by its name in source; null for any other name.
  Type scalar_named(std::string_view name) const;
  Type error() const { return simple(TypeKind::Error); }
  Type never() const { return simple(TypeKind::Never); }
  Type boolean() const { return simple(TypeKind::Bool); }
  Type usize() const { return simple(TypeKind::Usize); }
  Type unit() { return tuple({}); }
  Type tuple(TypeList elements);
  Type ref(Type pointee, bool is_mutable);
  Type array(Type element, Type length);
  Type slice(Type element);
  Type value(std::uint64_t bits, Type type);
  /// An `Adt`, `FnItem`, `Closure` or `Projection`.
  Type named(TypeKind kind, const Def& def, TypeList args);
  Type record(const Record& record);

  /// `type` with `change` applied to each of its arguments.
  Type map_args(Type type, const std::function<Type(Type)>& change);
  /// Replaces each `Param` by its argument. Regions stay as they are.
  Type substitute(Type type, std::span<const Type> args);
  TypeList substitute(std::span<const Type> list, std::span<const Type> args);

 private:
  struct Table;
  std::unique_ptr<Table> table_;
};

/// As a user would write it.
std::string to_string(Type type);

}  // namespace polyc
