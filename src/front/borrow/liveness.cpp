#include "front/borrow/liveness.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace polyc::borrow {
namespace {

/// Beyond this many runs, a region's own points move to its bulk.
constexpr std::size_t kMaxOwnRuns = 32;

}  // namespace

void PointSet::add(Point begin, Point end) {
  if (begin < end) runs_.push_back({begin, end});
}

void PointSet::add(const PointSet& other) { runs_.insert(runs_.end(), other.runs_.begin(), other.runs_.end()); }

void PointSet::normalize() {
  std::ranges::sort(runs_, {}, &Run::begin);
  std::vector<Run> joined;
  for (const Run run : runs_) {
    if (joined.empty() || joined.back().end < run.begin) joined.push_back(run);
    joined.back().end = std::max(joined.back().end, run.end);
  }
  runs_ = std::move(joined);
}

Point PointSet::run_end(Point point) const {
  const auto run = std::ranges::upper_bound(runs_, point, {}, &Run::end);
  return run != runs_.end() && run->begin <= point ? run->end : point;
}

Point RegionValue::run_end(Point point, Point limit) const {
  if (is_everywhere) return limit;
  while (point < limit) {
    const Point next = bulk ? bulk->run_end(own.run_end(point)) : own.run_end(point);
    if (next == point) return point;
    point = next;
  }
  return limit;
}

Liveness::Liveness(const FlowGraph& graph, const Typing& typing)
    : graph_(graph),
      typing_(typing),
      holders_(typing.constraints.region_count()),
      live_points_(typing.locals.size()),
      in_flight_(holders_.size()),
      values_(holders_.size()),
      order_(holders_.size()),
      live_out_(graph.blocks.size()) {
  for (ir::LocalId local = 0; local < typing.locals.size(); ++local) {
    for (const RegionId region : typing.held[local]) holders_[region] = local;
  }
  for (const auto& [region, point] : typing.in_flight) in_flight_[region].push_back(point);
  const auto everywhere = std::make_shared<const RegionValue>(RegionValue{.is_everywhere = true});
  std::fill_n(values_.begin(), typing.constraints.universal_count(), everywhere);
}

const RegionValue& Liveness::value_of(RegionId region) {
  if (!values_[region]) solve_from(region);
  return *values_[region];
}

std::optional<ir::LocalId> Liveness::live_holder(RegionId region, Point point) {
  const std::optional<ir::LocalId> holder = holders_[region];
  return holder && live_points(*holder).contains(point) ? holder : std::nullopt;
}

/// Each use makes the local live back to the access before it, on every path.
const PointSet& Liveness::live_points(ir::LocalId local) {
  std::optional<PointSet>& cached = live_points_[local];
  if (cached) return *cached;
  PointSet points;
  std::vector<BlockId> pending;
  const std::span<const AccessId> accesses = graph_.by_local[local];
  const auto extend_back = [&](BlockId id, const Access* previous, Point end) {
    if (previous != nullptr) return points.add(previous->point + 1, end);
    const BlockId far = graph_.skip_backwards(id, accesses);
    points.add(far != id ? graph_.blocks[far].end : graph_.blocks[id].begin, end);
    for (const BlockId before : far != id ? std::span(&far, 1) : graph_.blocks[id].predecessors) {
      if (std::exchange(live_out_[before], local) != local) pending.push_back(before);
    }
  };

  const Access* previous = nullptr;
  for (const AccessId id : accesses) {
    const Access& access = graph_.accesses[id];
    if (previous != nullptr && previous->block != access.block) previous = nullptr;

    if (!access.is_definition()) extend_back(access.block, previous, access.point + 1);
    previous = &access;
  }
  while (!pending.empty()) {
    const BlockId id = pending.back();
    pending.pop_back();
    const std::span<const AccessId> inside = accesses_in(graph_.blocks[id], accesses);
    extend_back(id, inside.empty() ? nullptr : &graph_.accesses[inside.back()], graph_.blocks[id].end);
  }
  points.normalize();
  return cached.emplace(std::move(points));
}

/// Tarjan's algorithm, with a stack of its own: a chain of reborrows can be as long as the body.
void Liveness::solve_from(RegionId root) {
  struct Frame {
    RegionId region = 0;
    std::uint32_t lowest = 0;
    std::size_t first_member = 0;
    std::size_t next_edge = 0;
  };
  std::vector<Frame> frames;
  Regions open;
  const auto enter = [&](RegionId region) {
    order_[region] = ++reached_count_;
    frames.push_back({region, reached_count_, open.size()});
    open.push_back(region);
  };
  enter(root);
  while (!frames.empty()) {
    Frame& frame = frames.back();
    const std::span<const Constraint> edges = typing_.constraints.outlived_by(frame.region);
    if (frame.next_edge < edges.size()) {
      const RegionId next = edges[frame.next_edge++].shorter;
      if (values_[next]) continue;
      if (order_[next] == 0) {
        enter(next);
      } else {
        frame.lowest = std::min(frame.lowest, order_[next]);
      }
      continue;
    }
    const Frame done = frame;
    frames.pop_back();
    if (done.lowest == order_[done.region]) {
      finish_component({open.begin() + static_cast<std::ptrdiff_t>(done.first_member), open.end()});
      open.resize(done.first_member);
    } else {
      frames.back().lowest = std::min(frames.back().lowest, done.lowest);
    }
  }
}

void Liveness::finish_component(const Regions& members) {
  RegionValue value;
  std::unordered_set<const PointSet*> included;
  const auto include = [&](const PointSet& points) {
    if (included.insert(&points).second) value.own.add(points);
  };
  for (const RegionId member : members) {
    if (const std::optional<ir::LocalId> holder = holders_[member]) include(live_points(*holder));
    for (const Point point : in_flight_[member]) value.own.add(point, point + 1);
    for (const Constraint& constraint : typing_.constraints.outlived_by(member)) {
      const RegionValue* shorter = values_[constraint.shorter].get();
      if (shorter == nullptr) continue;
      value.is_everywhere = value.is_everywhere || shorter->is_everywhere;
      include(shorter->own);
      if (!value.bulk) value.bulk = shorter->bulk;
      if (shorter->bulk && shorter->bulk != value.bulk) include(*shorter->bulk);
    }
  }
  if (value.is_everywhere) value = {.is_everywhere = true};
  value.own.normalize();
  if (value.own.run_count() > kMaxOwnRuns) {
    if (value.bulk) value.own.add(*value.bulk);
    value.own.normalize();
    value.bulk = std::make_shared<const PointSet>(std::exchange(value.own, {}));
  }
  const auto shared = std::make_shared<const RegionValue>(std::move(value));
  for (const RegionId member : members) values_[member] = shared;
}

}  // namespace polyc::borrow
