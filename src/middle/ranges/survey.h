// What a walk needs to know of a module beforehand, and can read off its text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/ir/module.h"
#include "base/ir/usage.h"

namespace polyc::middle::ranges {

/// Statements are numbered in the order of the text. Both ends are included.
struct Extent {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;
};

struct FunctionSurvey {
  std::vector<ir::LocalUsage> usage;
  std::vector<Extent> mentions;                         ///< By local.
  std::unordered_map<const ir::Stmt*, Extent> extents;  ///< Of the statements that have arms.
  std::size_t size = 0;                                 ///< In statements.
  bool writes_memory = false;
  /// Whether it has no loop, and has a check or calls such a function. A loop's copy can then get a copy of it too.
  bool has_copyable_check = false;

  /// Whether no value of the local enters or leaves `stmt`.
  bool is_confined(ir::LocalId id, const ir::Stmt& stmt) const;
};

/// Floats are never followed, so "memory" here is all else that a reference can change.
class Survey {
 public:
  explicit Survey(const ir::Module& module);

  const FunctionSurvey& of(const ir::Function& function) const { return functions_.at(&function); }
  /// Whether nothing in the module writes to a value of `type`, or a part of one, through a reference.
  bool is_settled(Type type) const;
  /// Whether what a reference of this type leads to stays the same for as long as the reference is in use.
  bool is_frozen(Type reference) const;
  /// Whether only assignments to its name change the local.
  bool is_tracked(const ir::Function& function, ir::LocalId id) const;
  // These leave out the statements inside `stmt`.
  bool writes_memory(const ir::Function& function, const ir::Stmt& stmt) const;
  bool has_copyable_check(const ir::Stmt& stmt) const;

 private:
  void note_writes(const ir::Function& function);
  void note_forwarded_writes(const ir::Function& function);
  void note_written(Type type);
  void note_reachable(Type type, std::unordered_set<Type>& seen);

  std::unordered_map<const ir::Function*, FunctionSurvey> functions_;
  std::unordered_set<Type> written_;
  mutable std::unordered_map<Type, bool> settled_;
  mutable std::unordered_map<Type, bool> atomic_;
};

}  // namespace polyc::middle::ranges
