// Loops whose rounds can be counted before they start, and the groups that such counts fall into.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/ir/ir.h"

namespace polyc::middle::plan {

/// A loop that ends only when a counter has gone from one integer up to the other, or down.
struct TripCount {
  std::span<const ir::Stmt> head;  ///< What a `while` does before its test. It may give the two their values.
  ir::Expr low;
  ir::Expr high;

  ir::Expr rounds() const;
};

/// `loop` is concrete, and has no `Return`.
std::optional<TripCount> trip_count_of(const ir::Stmt& loop);

/// Groups that are evenly spaced in the logarithm of a count.
class CountGroups {
 public:
  /// As fine as `most` groups allow. There is one group if that is too few to be of use.
  explicit CountGroups(std::uint32_t most);

  std::uint32_t size() const;
  /// Adds the statements that find the group of `count`, and returns it.
  ir::Expr group_of(const TripCount& count, ir::Function& key, Types& types, ir::Block& out) const;

 private:
  int bits_ = 3;  ///< Of the count, after its leading one.
};

}  // namespace polyc::middle::plan
