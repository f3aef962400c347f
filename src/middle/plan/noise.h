// Guesses which of a key's values are unlike in neighbouring cells. A test of a cell's coordinates varies, but nearly
// every warp takes it one way.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "base/ir/module.h"
#include "middle/analysis/points_to.h"

namespace polyc::middle::plan {

/// It takes in statements in the order of a trace, and a value is as noisy as any that its storage has held.
class Noise {
 public:
  Noise(const ir::Kernel& kernel, const PointsTo& points_to);

  /// An `Assign` that the key makes.
  void follow(const ir::Stmt& stmt);
  /// What the arms of `branch` assign depends on its condition too.
  void follow_branch(const ir::Stmt& branch);

  /// Of a value that varies: whether it comes from coordinates alone, unscrambled, or tests an index against a length.
  bool is_coherent(const ir::Expr& value) const;
  /// The parts of the host's memory that it comes from. Values with the same are taken to rise and fall together.
  Parts sources_of(const ir::Expr& value) const;

 private:
  /// A ranking.
  enum class Level : std::uint8_t { Same, Smooth, Noisy };

  Level of(const ir::Expr& value) const;
  Level of_address(const ir::Expr& place) const;
  bool is_length(const ir::Expr& value) const;
  void raise(const ir::Expr& place, Level level);

  const PointsTo& points_to_;
  std::map<Storage, Level> levels_;
  std::map<Storage, Parts> sources_;
  std::set<ir::LocalId> lengths_;
};

}  // namespace polyc::middle::plan
