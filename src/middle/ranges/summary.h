// What a walk needs to know of a module beforehand, and can read off its text.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/ir/effects.h"
#include "base/ir/module.h"
#include "base/ir/usage.h"
#include "middle/analysis/liveness.h"

namespace polyc::middle::ranges {

struct FunctionSummary {
  std::vector<ir::LocalUsage> usage;
  std::size_t size = 0;  ///< In statements.
  /// Whether it has no loop, and has a check or calls such a function. A loop's copy can then get a copy of it too.
  bool has_copyable_check = false;
};

/// Floats are never followed, so "memory" here is all else that a reference can change.
class ModuleSummary {
 public:
  explicit ModuleSummary(const ir::Module& module);

  const FunctionSummary& of(const ir::Function& function) const { return functions_.at(&function); }
  const LocalLiveness& liveness_in(const ir::Function& function) const;
  /// Whether nothing in the module writes to a value of `type`, or a part of one, through a reference.
  bool is_settled(Type type) const;
  /// Whether what a reference of this type leads to stays the same for as long as the reference is in use.
  bool is_frozen(Type reference) const;
  /// Whether only assignments to its name change the local.
  bool is_tracked(const ir::Function& function, ir::LocalId id) const;
  bool writes_memory(const ir::Function& callee) const;
  // These leave out the statements inside `stmt`.
  bool writes_memory(const ir::Function& function, const ir::Stmt& stmt) const;
  bool has_copyable_check(const ir::Stmt& stmt) const;

 private:
  void note_writes(const ir::Function& function);
  void note_forwarded_writes(const ir::Function& function);
  void note_written(Type type);
  void note_reachable(Type type, std::unordered_set<Type>& seen);

  std::unordered_map<const ir::Function*, FunctionSummary> functions_;
  ir::CallEffects calls_;
  mutable std::unordered_map<const ir::Function*, LocalLiveness> liveness_;
  std::unordered_set<Type> written_;
  mutable std::unordered_map<Type, bool> settled_;
  mutable std::unordered_map<Type, bool> atomic_;
};

}  // namespace polyc::middle::ranges
