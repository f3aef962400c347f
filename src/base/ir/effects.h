// What a concrete or folded expression, statement or call depends on and does.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/ir/ir.h"
#include "base/ir/usage.h"

namespace polyc::ir {

/// What some code may do. "Memory" is whatever a reference can reach, borrowed locals included.
enum class Effect : std::uint8_t {
  Reads,              ///< Memory that may change.
  Writes,             ///< Memory.
  WritesNonFloat,     ///< Through a reference, to something other than a float.
  NeedsCheck,         ///< It reads where only an earlier check may have made that safe.
  Faults,             ///< On any device.
  FaultsOnValidTags,  ///< Even if every enum that the host has stored is valid.
  NeedsGpu,           ///< It calls foreign code that the CPU lacks.
  Prints,             ///< It starts a message that isn't a fault's.
  Reports,            ///< It sends the host any message, or a part of one.
  Loops,
  MayNotEnd,
  Jumps,   ///< To elsewhere in its function.
  Hidden,  ///< An intrinsic that no pass can see into.
  Count,
};

class Effects {
 public:
  static constexpr auto kCount = static_cast<std::size_t>(Effect::Count);

  Effects(std::initializer_list<Effect> effects = {});

  bool has(Effect effect) const { return bits_[static_cast<std::size_t>(effect)]; }
  void add(Effect effect, bool holds = true) { bits_[static_cast<std::size_t>(effect)] = holds || has(effect); }
  void remove(Effect effect) { bits_[static_cast<std::size_t>(effect)] = false; }
  Effects& operator|=(const Effects& other);

  /// Whether it may keep what follows from running, or be seen to have run first.
  bool stops() const;
  bool is_removable() const { return !has(Effect::Writes) && !stops(); }
  /// Whether it still gives the same results if `later` runs first.
  bool may_follow(const Effects& later) const;

 private:
  std::bitset<kCount> bits_;
};

/// The effects of calls, as their callers see them. They are found when first asked for, and then kept: so a pass that
/// changes functions takes callees first.
class CallEffects {
 public:
  Effects of(const Function& callee) const;
  /// Of the calls and intrinsics among the operands of `stmt`.
  Effects in_operands_of(const Stmt& stmt) const;
  /// Of the operation itself, without its operands, if `expr` is a call or an intrinsic.
  Effects of_operation(const Expr& expr) const;

 private:
  mutable std::unordered_map<const Function*, Effects> found_;
  mutable std::unordered_set<const Function*> visited_;
};

/// Inside one function. It holds for as long as no local gains a write or a borrow.
class EffectAnalysis {
 public:
  /// Collects the locals whose contents are read.
  using Inputs = std::vector<LocalId>;

  EffectAnalysis(const Function& function, const CallEffects& calls);

  LocalUsage& usage(LocalId id) { return usage_[id]; }
  /// Whether `stmt` gives a temporary its only value, and no reference can see that temporary.
  bool defines_temporary(const Stmt& stmt) const;

  Effects of_value(const Expr& expr, Inputs* inputs = nullptr) const;
  /// Of finding where `place` is.
  Effects of_address(const Expr& place, Inputs* inputs = nullptr) const;
  /// Of evaluating the operands of `expr`, without the operation itself.
  Effects of_operands(const Expr& expr, Inputs* inputs = nullptr) const;
  /// Without the statements inside it.
  Effects of_stmt(const Stmt& stmt) const;
  /// Of a call to the function, as its caller sees them.
  Effects of_call() const;

 private:
  Effects of_load(const Expr& place, Inputs* inputs) const;
  Effects of_store(const Expr& place) const;
  bool is_frozen(const Expr& place) const;

  const Function& function_;
  const CallEffects& calls_;
  std::vector<LocalUsage> usage_;
};

}  // namespace polyc::ir
