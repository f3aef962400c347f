#pragma once

#include <string_view>
#include <unordered_set>

#include "front/check/traits.h"
#include "front/declare/items.h"

namespace polyc::well_formed {

/// Erases regions too.
Bound substitute(const Bound& bound, const TypeList& args, Types& types);

/// Proves what one item, in one variant, must prove, and reports what it can't.
class ItemObligations {
 public:
  ItemObligations(Traits& traits, Environment environment);

  /// Each gives the error that it raised, or null.
  Diagnostic* require(const Bound& bound, Span at);
  Diagnostic* require_sized(Type type, Span at, std::string_view what);
  /// Proves a bound on concrete types from the `impl`s alone.
  void require_unassumed(const Bound& bound, Span at);
  /// The bounds that `def` puts on its arguments.
  void require_predicates(const Def& def, const TypeList& args, Span at);
  /// The type and its parts, but for those that were checked before.
  void check_type(Type type, Span at);

 private:
  Traits& traits_;
  Items& items_;
  Environment environment_;
  Diagnostics::VariantScope variant_;
  std::unordered_set<Type> checked_;
};

}  // namespace polyc::well_formed
