// Divides a traced kernel's work by which cells come to it. The arms of a branch are taken to be equally likely.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "base/ir/ir.h"
#include "middle/analysis/points_to.h"
#include "middle/plan/trip_counts.h"

namespace polyc::middle::plan {

/// What the kernel does at one point of a trace.
struct Mark {
  double cost = 0;     ///< For a warp that comes there, over all the rounds of the loops around it.
  double loads = 0;    ///< Likewise.
  double hidden = 0;   ///< What cells may differ in here, by choices that a key can't make. It isn't added to the cost.
  bool parts = false;  ///< A branch follows, at which a warp's cells go different ways.
  std::optional<TripCount> count = {};         ///< A loop follows, which they run for different numbers of rounds.
  Parts sources = {};                          ///< Of that count.
  std::optional<std::size_t> counted_by = {};  ///< The mark of such a loop around this point.
  std::optional<std::size_t> region = {};      ///< `find_regions` sets it, unless only cells that fault come here.
  Span loop = {};                              ///< The one that has the `count`.
};

/// Each is a statement of the key, until the key gets its groups.
class Marks {
 public:
  explicit Marks(ir::Function& key);

  /// Returns its number.
  std::size_t add(Mark mark, ir::Block& out);
  std::optional<std::size_t> number_of(const ir::Stmt& stmt) const;

  std::vector<Mark> all;

 private:
  ir::Expr target_;
};

/// Code that a cell runs either all or none of. The first is what every cell runs.
struct Region {
  std::size_t parent = 0;  ///< The nearest that a cell must have entered before this one. It comes earlier in the list.
  double cells = 1;        ///< The share of cells that come here.
  double warps = 1;        ///< The share of warps that do, with cells in order.
  std::set<std::size_t> after = {};  ///< The regions that a cell may have entered before.
  Span branch = {};                  ///< Of which it is an arm, or else one of those that lead to it.

  /// Of the lanes of a warp that comes here.
  double busy_share() const { return cells / warps; }
  /// Whether that share is all of its cells, but for rounding.
  bool has_only(double share) const { return share > cells * (1 - 1e-9); }
};

std::vector<Region> find_regions(const ir::Function& key, Marks& marks);

}  // namespace polyc::middle::plan
