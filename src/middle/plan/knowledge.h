// Which values a key has computed, at one point of it.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/ir/ir.h"
#include "middle/plan/key.h"
#include "middle/plan/memory.h"

namespace polyc::middle::plan {

/// The host's memory is known until the cell would have written it, and a local once it is assigned.
struct Knowledge {
  bool is_reached = false;
  std::vector<bool> is_assigned;  ///< By local.
  Parts spoiled;
  std::set<std::size_t> last_calls;  ///< Which of the calls that `Groups` noted may have been the last.

  // `Divergence` keeps the rest.
  std::vector<bool> varies;    ///< By local: it may differ between cells.
  bool may_lack_work = false;  ///< The cell may have called no costly variant so far.
  bool may_be_idle = false;    ///< That may be so although other cells have.

  /// Leaves what holds here or at `other`, whichever the thread came through.
  void meet(const Knowledge& other);
};

/// Keeps the knowledge at the point that is being traced.
class Tracker {
 public:
  explicit Tracker(Memory& memory) : memory_(memory) {}

  std::optional<Obstacle> obstacle_to(const ir::Expr& value) const;
  /// To finding where `place` is.
  std::optional<Obstacle> obstacle_to_address(const ir::Expr& place) const;

  void know(ir::LocalId id);
  /// Takes in an `Assign` or `Evaluate` that calls only plain functions, and returns whether the key can make it too.
  bool follow(const ir::Stmt& stmt);
  /// Takes in statements that the key won't run, or may not have.
  void skip(const ir::Stmt& stmt, Obstacle why);

  Knowledge now;

 private:
  void spoil(const Parts& parts, Obstacle why);

  Memory& memory_;
  std::map<Object, Obstacle> why_spoiled_;
};

}  // namespace polyc::middle::plan
