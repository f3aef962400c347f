// Which operands nvcc's optimiser must not see into, lest it make one of the instructions that ptxas gets wrong.
// `poly/device/opaque.h` lists those. Hiding a value costs what the optimiser knew of it, so few are hidden.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <unordered_set>
#include <vector>

#include "base/ir/ir.h"
#include "base/ir/usage.h"

namespace polyc::emit {

class Opacity {
 public:
  Opacity(const ir::Function& function, std::span<const ir::LocalUsage> usage);

  /// Whether that operand of a cast, a comparison or a binary operation is printed inside `opaque(…)`.
  bool hides(const ir::Expr& expr, std::size_t side) const;

 private:
  void note_choice(const ir::Expr& value);
  void note_test(const ir::Expr& condition);
  /// Whether a branch or a selection, here or in a caller, may give the very value of `expr`.
  bool may_be_chosen(const ir::Expr& expr) const;
  /// Whether `expr` is far from the least integer, as are the offsets of a stencil.
  bool is_small(const ir::Expr& expr) const;
  bool may_become_abs(const ir::Expr& expr, std::size_t side) const;
  bool may_become_extreme(const ir::Expr& expr) const;

  std::vector<bool> is_chosen_;                                      ///< By local.
  std::vector<bool> is_small_;                                       ///< By local.
  std::multimap<std::uint64_t, const ir::Expr*> chosen_arithmetic_;  ///< By the number of its first leaf.
  std::unordered_set<const ir::Expr*> tests_;                        ///< The comparisons that choose no value.
  std::unordered_set<const ir::Expr*> factors_;  ///< The casts that widen a factor of a full product.
};

/// Whether `expr` is a `min` or a `max` whose operands must be compared and chosen between, by `lesser` or `greater`.
bool needs_plain_choice(const ir::Expr& expr);

}  // namespace polyc::emit
