#include "middle/plan/regions.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"

namespace polyc::middle::plan {
namespace {

using ir::Stmt;
using ir::StmtKind;

/// A trace returns only where the kernel faults, or where it is given up.
bool ends_in_fault(const ir::Block& block) {
  if (block.empty()) return false;
  const Stmt& last = block.back();
  return last.kind == StmtKind::Return ||
         (!last.arms.empty() && std::ranges::all_of(last.arms, ends_in_fault, &ir::Arm::body));
}

class RegionFinder {
 public:
  explicit RegionFinder(Marks& marks) : marks_(marks) {}

  std::vector<Region> run(const ir::Function& key) && {
    walk(key.body, Arrival());
    return std::move(regions_);
  }

 private:
  struct Arrival {
    std::size_t region = 0;
    std::set<std::size_t> entered = {};
  };

  /// Empty if the end isn't reached.
  std::optional<Arrival> walk(const ir::Block& block, Arrival start) {
    std::optional<Arrival> now = std::move(start);
    bool parts = false;
    for (const Stmt& stmt : block) {
      if (const auto number = marks_.number_of(stmt)) {
        marks_.all[*number].region = now->region;
        parts = marks_.all[*number].parts;
      } else if (stmt.kind == StmtKind::Block) {
        add_to(at_breaks_[stmt.label], walk(stmt.body(), *now));
        now = join(now->region, std::exchange(at_breaks_[stmt.label], {}));
      } else if (!stmt.arms.empty()) {
        now = walk_branch(stmt, std::exchange(parts, false), block.back().kind == StmtKind::Return, *now);
      } else if (ir::is_jump(stmt)) {
        if (stmt.kind == StmtKind::Break) add_to(at_breaks_[stmt.label], now);
        now.reset();
      }
      if (!now) break;
    }
    return now;
  }

  std::optional<Arrival> walk_branch(const Stmt& branch, bool parts, bool precedes_fault, const Arrival& start) {
    const ir::Block nothing;
    std::vector<const ir::Block*> ways;
    for (const ir::Arm& arm : branch.arms) ways.push_back(&arm.body);
    if (branch.kind == StmtKind::Switch && !ir::is_exhaustive(branch)) ways.push_back(&nothing);
    std::erase_if(ways, [&](const ir::Block* way) { return way->empty() ? precedes_fault : ends_in_fault(*way); });
    if (ways.size() == 1) return walk(*ways[0], start);

    const auto count = static_cast<double>(ways.size());
    const double cells = regions_[start.region].cells / count;
    const double warps = regions_[start.region].warps / (parts ? 1 : count);
    std::vector<Arrival> ends;
    for (const ir::Block* way : ways)
      add_to(ends, walk(*way, enter({start.region, cells, warps, start.entered, branch.span})));
    return join(start.region, std::move(ends));
  }

  /// Of ways that started in `parent`.
  std::optional<Arrival> join(std::size_t parent, std::vector<Arrival> ends) {
    if (ends.empty()) return std::nullopt;
    if (ends.size() == 1) return std::move(ends[0]);
    Region joined = {parent, 0, 0};
    for (Arrival& end : ends) {
      joined.cells += regions_[end.region].cells;
      joined.warps = std::min(joined.warps + regions_[end.region].warps, regions_[parent].warps);
      joined.after.merge(end.entered);
      joined.branch = regions_[end.region].branch;
    }
    if (regions_[parent].has_only(joined.cells)) return Arrival{parent, std::move(joined.after)};
    return enter(std::move(joined));
  }

  Arrival enter(Region region) {
    Arrival arrival = {regions_.size(), region.after};
    arrival.entered.insert(arrival.region);
    regions_.push_back(std::move(region));
    return arrival;
  }

  static void add_to(std::vector<Arrival>& ends, std::optional<Arrival> end) {
    if (end) ends.push_back(std::move(*end));
  }

  Marks& marks_;
  std::vector<Region> regions_ = {Region()};
  std::map<ir::LabelId, std::vector<Arrival>> at_breaks_;
};

}  // namespace

Marks::Marks(ir::Function& key) : target_(ir::local(key, ir::add_local(key, {.type = key.result_type()}))) {}

std::size_t Marks::add(Mark mark, ir::Block& out) {
  out.push_back({.kind = StmtKind::Assign, .operands = {target_, ir::constant(target_.type, all.size())}});
  all.push_back(std::move(mark));
  return all.size() - 1;
}

std::optional<std::size_t> Marks::number_of(const Stmt& stmt) const {
  if (stmt.kind != StmtKind::Assign || !ir::is_local(stmt.target(), target_.local_id())) return std::nullopt;
  return stmt.value().bits();
}

std::vector<Region> find_regions(const ir::Function& key, Marks& marks) { return RegionFinder(marks).run(key); }

}  // namespace polyc::middle::plan
