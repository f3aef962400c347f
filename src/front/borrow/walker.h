#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "front/borrow/flow.h"

namespace polyc::borrow {

/// Follows every path from an access, watching some others. Its cost is that of the blocks that it enters, whatever
/// the size of the body.
class Walker {
 public:
  explicit Walker(const FlowGraph& graph) : graph_(graph), entered_(graph.blocks.size()) {}

  /// Until this is called, later walks skip the blocks that earlier ones entered.
  void reset() { ++walk_; }

  /// `visit(access)` says whether the path goes on. `extent(block, point, limit)` gives the first point from `point` on
  /// that the walk may not reach, or `limit` if that is sooner. Returns whether a path left the function.
  template <typename Visit, typename Extent>
  bool walk(AccessId start, std::span<const AccessId> watched, const Visit& visit, const Extent& extent) {
    bool has_left = false;
    std::vector<BlockId> pending;
    const auto enter = [&](BlockId id) {
      if (std::exchange(entered_[id], walk_) != walk_) pending.push_back(id);
    };
    const auto scan = [&](BlockId id, Point point, AccessId first) {
      const BasicBlock& block = graph_.blocks[id];
      BlockId far = graph_.skip_forwards(id, watched, std::numeric_limits<Point>::max());
      const Point limit = extent(block, point, graph_.blocks[far].end);
      for (const AccessId access : accesses_in(block, watched, first)) {
        if (graph_.accesses[access].point >= limit || !visit(access)) return;
      }
      if (limit < block.end) return;
      has_left = has_left || block.leaves_function;
      if (limit <= graph_.blocks[far].begin) far = graph_.skip_forwards(id, watched, limit);
      for (const BlockId next : far != id ? std::span<const BlockId>(&far, 1) : block.successors) enter(next);
    };
    scan(graph_.accesses[start].block, graph_.accesses[start].point, start + 1);
    while (!pending.empty()) {
      const BlockId id = pending.back();
      pending.pop_back();
      scan(id, graph_.blocks[id].begin, 0);
    }
    return has_left;
  }

  /// Watches the local of `start`, and stops where the access `last` can no longer be reached.
  template <typename Visit>
  void walk_until(AccessId start, AccessId last, const Visit& visit) {
    const auto extent = [&](const BasicBlock& block, Point point, Point limit) {
      return block.earliest_reachable > last ? point : limit;
    };
    walk(start, graph_.by_local[graph_.accesses[start].place.local()], visit, extent);
  }

 private:
  const FlowGraph& graph_;
  std::vector<std::uint32_t> entered_;
  std::uint32_t walk_ = 1;
};

}  // namespace polyc::borrow
