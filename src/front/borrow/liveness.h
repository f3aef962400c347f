// The points that each region holds: those where a local with that region, or one that it outlives, may yet be used.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "front/borrow/typing.h"

namespace polyc::borrow {

class PointSet {
 public:
  /// Adds `[begin, end)`. The set can be asked again after `normalize`.
  void add(Point begin, Point end);
  void add(const PointSet& other);
  void normalize();

  /// The first point from `point` on that the set lacks.
  Point run_end(Point point) const;
  bool contains(Point point) const { return run_end(point) != point; }
  std::size_t run_count() const { return runs_.size(); }

 private:
  struct Run {
    Point begin = 0;
    Point end = 0;
  };
  std::vector<Run> runs_;
};

/// Many short borrows may flow into one long-lived variable, so a value shares its bulk with those that it includes.
struct RegionValue {
  bool is_everywhere = false;
  PointSet own;
  std::shared_ptr<const PointSet> bulk;

  /// The first point from `point` on that the region lacks, or `limit` if that is sooner.
  Point run_end(Point point, Point limit) const;
  bool contains(Point point) const { return run_end(point, point + 1) != point; }
};

/// Computes on demand, as most regions are of no borrow that could conflict.
class Liveness {
 public:
  Liveness(const FlowGraph& graph, const Typing& typing);

  const RegionValue& value_of(RegionId region);
  /// The local that has this region and may be used from `point` on.
  std::optional<ir::LocalId> live_holder(RegionId region, Point point);

 private:
  const PointSet& live_points(ir::LocalId local);
  void solve_from(RegionId root);
  void finish_component(const Regions& members);

  const FlowGraph& graph_;
  const Typing& typing_;
  std::vector<std::optional<ir::LocalId>> holders_;
  std::vector<std::optional<PointSet>> live_points_;
  std::vector<std::vector<Point>> in_flight_;
  std::vector<std::shared_ptr<const RegionValue>> values_;
  /// By region, for Tarjan's algorithm: when it was reached, from 1.
  std::vector<std::uint32_t> order_;
  std::uint32_t reached_count_ = 0;
  /// By block: the last local that was found live at its end.
  std::vector<std::optional<ir::LocalId>> live_out_;
};

}  // namespace polyc::borrow
