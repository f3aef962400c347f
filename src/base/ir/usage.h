// What a concrete or folded function does with its locals and labels, counted in one walk.
#pragma once

#include <cstdint>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::ir {

struct LocalUsage {
  std::uint32_t reads = 0;   ///< Mentions other than as the storage that a statement writes.
  std::uint32_t writes = 0;  ///< To all of it or a part. A parameter's argument is not counted.
  bool is_borrowed = false;
  bool is_aliased = false;  ///< A reference may change it.
};

std::vector<LocalUsage> count_usage(const Function& function);

inline bool is_parameter(const Function& function, LocalId id) { return id >= 1 && id <= function.param_count; }

/// The local that says which variant is running, in a merged function.
inline constexpr LocalId kTagLocal = 1;

/// Whether the first parameter says which of the function's variants is running.
inline bool takes_variant(const Function& function) {
  return function.param_count != 0 && function.locals[kTagLocal].type->is(TypeKind::Variant);
}

/// How many `Break`s name each label. A count that is too high only makes the answers more careful.
class Breaks {
 public:
  explicit Breaks(const Function& function);

  bool any_to(LabelId label) const { return counts_[label] != 0; }
  /// For a statement that is about to be removed, with all inside it.
  void forget(const Stmt& stmt);

  /// Whether what follows may run next.
  bool falls_through(const Stmt& stmt) const;
  bool falls_through(const Block& block) const { return block.empty() || falls_through(block.back()); }

 private:
  std::vector<std::uint32_t> counts_;
};

/// Whether one of the arms of an `If` or `Switch` always runs.
inline bool is_exhaustive(const Stmt& branch) { return !branch.arms.empty() && branch.arms.back().values.empty(); }

}  // namespace polyc::ir
