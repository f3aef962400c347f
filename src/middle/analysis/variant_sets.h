#pragma once

#include <bitset>
#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::middle {

inline constexpr std::size_t kMaxVariants = 256;

/// By position in `Function::variants`.
using VariantSet = std::bitset<kMaxVariants>;

/// Reads the branches of a merged function as choices between sets of its variants.
class VariantSets {
 public:
  explicit VariantSets(const ir::Function& function);

  const VariantSet& all() const { return all_; }
  /// The variants in which `condition` may be `outcome`.
  VariantSet where(const ir::Expr& condition, bool outcome) const;
  /// The variants that may enter each arm of any statement.
  std::vector<VariantSet> entering(const ir::Stmt& stmt) const;
  /// Whether `stmt` is a branch that the variant alone decides.
  static bool is_guard(const ir::Stmt& stmt);

 private:
  VariantSet named(const ir::Expr& variant) const;

  std::unordered_map<std::string_view, std::size_t> positions_;
  VariantSet all_;
};

}  // namespace polyc::middle
