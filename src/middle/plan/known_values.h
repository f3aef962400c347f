// Which values a key has computed, at one point of it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/ir/ir.h"
#include "middle/analysis/points_to.h"
#include "middle/plan/key.h"

namespace polyc::middle::plan {

/// The host's memory is known until the cell would have written it, and a local once it is assigned.
struct KnownValues {
  std::vector<bool> is_assigned;  ///< By local.
  Parts spoiled;

  /// Leaves what `other` knows too.
  void meet(const KnownValues& other);
};

/// Keeps `now` true of the point that is being traced.
class ValueTracker {
 public:
  ValueTracker(PointsTo& points_to, KnownValues& now) : points_to_(points_to), now_(now) {}

  std::optional<Obstacle> obstacle_to(const ir::Expr& value) const;
  /// To finding where `place` is.
  std::optional<Obstacle> obstacle_to_address(const ir::Expr& place) const;

  void know(ir::LocalId id);
  /// Takes in an `Assign` or `Evaluate` that calls only plain functions, and returns whether the key can make it too.
  bool follow(const ir::Stmt& stmt);
  /// Takes in statements that the key won't run, or may not have.
  void skip(const ir::Stmt& stmt, Obstacle why);

 private:
  void spoil(const Parts& parts, Obstacle why);

  PointsTo& points_to_;
  KnownValues& now_;
  std::map<Storage, Obstacle> why_spoiled_;
};

}  // namespace polyc::middle::plan
