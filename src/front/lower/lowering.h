#pragma once

#include <memory>
#include <set>
#include <vector>

#include "base/ir/ir.h"

namespace polyc {

class Checker;

/// The generic IR of one body in one variant.
struct Lowered {
  ir::Function function;
  /// The closures inside it, inner ones first.
  std::vector<std::unique_ptr<ir::Function>> closures;
  std::vector<std::unique_ptr<ir::Function>> promoted;
  /// Where the source has built-in integer arithmetic or indexing. Lowering adds more of its own.
  std::set<Span> operations;
  /// Where it branches on a condition that is no pattern and no negation.
  std::set<Span> conditions;
  /// Where it has a `debug_` assertion, which is lowered as a branch that is never taken.
  std::set<Span> debug_assertions;
};

/// Turns checked bodies into generic IR, on demand and once each.
class Lowering {
 public:
  Lowering(Checker& checker, bool overflow_checks);
  ~Lowering();
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;

  /// `owner` is a `ConstDef`, or an `FnDef` that has a body or is derived. Null if it has errors.
  const Lowered* lower(const Def& owner, VariantIndex variant = 0);
  /// Null if its owner has errors.
  const ir::Function* closure(const ClosureDef& closure);
  void forget_bodies();

  Checker& checker() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace polyc
