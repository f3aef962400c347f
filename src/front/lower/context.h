#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "front/check/body.h"
#include "front/check/traits.h"
#include "front/declare/items.h"
#include "front/lower/lowering.h"
#include "front/lower/places.h"

namespace polyc::lower {

/// One field of a closure.
struct Capture {
  enum class Kind : std::uint8_t { Shared, Mutable, Value };
  Kind kind = Kind::Shared;
  Expr place;  ///< Its root is an outer variable.
};

/// What a body shares with the closures and promoted constants inside it.
class Context {
 public:
  /// `checked` is null for a derived function.
  Context(Checker& bodies, Environment where, const Body* checked, Lowered& output, bool checks_overflow);

  /// The owner, as it sees itself.
  Instance source() const { return {environment.owner, environment.owner->generics.identity, environment.variant}; }

  bool is_copy(Type type);
  /// `trait` has no arguments.
  bool implements(Type type, const TraitDef& trait);
  /// Whether a value of this type may change behind a shared reference.
  bool may_hold_atomics(Type type);
  /// Those of a tuple or struct, or of one case of an enum.
  TypeList field_types(Type type, std::uint32_t case_number = 0);
  /// The constant that `Op::Tag` gives for this case.
  Expr tag_of(const CaseDef& of);
  Instance method(Lang trait, std::string_view name, TypeList args) const;

  template <typename... Args>
  Diagnostic& error(Code code, Span span, fmt::format_string<Args...> format, Args&&... args) {
    has_errors = true;
    return items.diagnostics().error(code, span, format, std::forward<Args>(args)...);
  }

  Checker& checker;
  Traits& traits;
  Items& items;
  Types& types;
  Environment environment;
  const Body* body;
  Lowered& lowered;
  bool overflow_checks;
  bool has_errors = false;

  std::unordered_map<NodeId, std::string> variable_names;
  std::unordered_map<const ClosureDef*, std::vector<Capture>> captures;

 private:
  void lower_closures_in(Type type);

  std::unordered_map<Type, bool> copies_;
  std::unordered_map<Type, bool> atomics_;
};

/// Null unless `type` is a struct or an enum.
inline const AdtDef* adt_of(Type type) { return type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr; }

inline bool is_enum(Type type) { return adt_of(type) != nullptr && adt_of(type)->is_enum; }

/// For an enumset's member, a case that only the set has is found too.
const CaseDef& case_of(Type adt, std::uint32_t number);

/// Lowers the closure's body and finds its captures, unless that is done already.
const std::vector<Capture>& lower_closure(Context& context, const ClosureDef& closure);

}  // namespace polyc::lower
