// What evaluating an expression or statement depends on and does, which says what it may be moved past.
#pragma once

#include <unordered_map>
#include <vector>

#include "base/ir/ir.h"
#include "base/ir/usage.h"

namespace polyc::middle {

/// "Memory" is whatever a reference can reach, borrowed locals included.
struct Effects {
  bool reads = false;       ///< Memory that may change.
  bool writes = false;      ///< Memory.
  bool stops = false;       ///< It may fault, print, jump or never end.
  bool is_guarded = false;  ///< It reads where only an earlier check may have made that safe.

  Effects& operator|=(const Effects& other);
  bool is_removable() const { return !writes && !stops; }
  /// Whether it still gives the same results if `later` runs first.
  bool may_follow(const Effects& later) const;
};

/// The effects of a call to each function that has been simplified.
using CallEffects = std::unordered_map<const ir::Function*, Effects>;

/// Holds for as long as no local gains a write or a borrow.
class EffectAnalysis {
 public:
  /// Collects the locals whose contents are read.
  using Inputs = std::vector<ir::LocalId>;

  EffectAnalysis(const ir::Function& function, const CallEffects& calls);

  ir::LocalUsage& usage(ir::LocalId id) { return usage_[id]; }
  /// Whether `stmt` gives a temporary its only value, and no reference can see that temporary.
  bool defines_temporary(const ir::Stmt& stmt) const;

  Effects of_value(const ir::Expr& expr, Inputs* inputs = nullptr) const;
  /// Of finding where `place` is.
  Effects of_address(const ir::Expr& place, Inputs* inputs = nullptr) const;
  /// Of evaluating the operands of `expr`, without the operation itself.
  Effects of_operands(const ir::Expr& expr, Inputs* inputs = nullptr) const;
  /// Without the statements inside it.
  Effects of_stmt(const ir::Stmt& stmt) const;
  /// Of a call to the function, as its caller sees them.
  Effects of_call() const;

 private:
  Effects of_load(const ir::Expr& place, Inputs* inputs) const;
  bool is_frozen(const ir::Expr& place) const;

  const ir::Function& function_;
  const CallEffects& calls_;
  std::vector<ir::LocalUsage> usage_;
};

}  // namespace polyc::middle
