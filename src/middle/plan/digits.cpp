#include "middle/plan/digits.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/rewrite.h"
#include "middle/cut/loop_kinds.h"

namespace polyc::middle::plan {
namespace {

using ir::Expr;
using ir::Stmt;
using ir::StmtKind;

/// A group's number is a byte.
constexpr std::uint32_t kMostGroups = 255;
constexpr std::size_t kMostRegionsInDigit = 64;
/// Independent choices multiply, and each group leaves one more of a tile's warps mixed.
constexpr std::uint32_t kMostCombinations = 16;
/// What sorting by one region or count must save: in instructions, and as a share of what the best one does.
constexpr double kLeastSaving = 3;
constexpr double kLeastShareOfSaving = 1.0 / 16;
/// What a warp keeps of a loop's rounds, once its cells have about the same count.
constexpr double kShareOfRounds = 1.1 * cut::kWalkingRounds.mean / cut::kWalkingRounds.most;

/// Regions of which a cell enters one at most, unless one lies in the other. Each has its value of the digit.
struct Digit {
  std::map<std::size_t, std::uint32_t> values = {};
  std::uint32_t size = 0;
};

/// Indices, with what sorting by each saves.
using Savings = std::multimap<double, std::size_t, std::greater<>>;

class Numberer {
 public:
  Numberer(ir::Function traced, Marks& marks, Types& types)
      : key_(std::move(traced)), marks_(marks), types_(types), regions_(find_regions(key_, marks)) {}

  Key run() && {
    auto [of_regions, of_counts] = find_savings();
    choose_digits(std::move(of_regions));
    choose_counts(of_counts);
    Key key = {.groups = combinations_ * count_groups_.size(), .estimate = estimate()};
    if (key.groups == 1) return key;
    for (const std::size_t region : sorted_) key.sorted_by.push_back(regions_[region].branch);
    for (const std::size_t mark : counts_) key.sorted_by.push_back(marks_.all[mark].loop);
    write_groups();
    key.function = std::make_unique<ir::Function>(std::move(key_));
    return key;
  }

 private:
  std::pair<Savings, Savings> find_savings() {
    std::vector<double> within(regions_.size());
    std::map<std::size_t, double> in_loop;
    for (const Mark& mark : marks_.all) {
      if (!mark.region) continue;
      const double cost = mark.cost * regions_[*mark.region].warps;
      within[*mark.region] += cost;
      if (mark.counted_by) in_loop[*mark.counted_by] += cost;
    }
    Savings of_regions;
    Savings of_counts;
    double best = 0;
    const auto add = [&](Savings& savings, double saving, std::size_t index, const Region& region) {
      savings.emplace(saving, index);
      if (saving <= best) return;
      best = saving;
      launches_with_work_ = region.warps;
    };
    for (std::size_t i = regions_.size() - 1; i != 0; --i) {
      const Region& region = regions_[i];
      within[region.parent] += within[i];
      add(of_regions, within[i] * (1 - region.busy_share() / regions_[region.parent].busy_share()), i, region);
    }
    for (const auto& [mark, cost] : in_loop)
      add(of_counts, cost * (1 - kShareOfRounds), mark, regions_[region_of(mark)]);
    const double least = std::max(kLeastSaving * launches_with_work_, kLeastShareOfSaving * best);
    for (Savings* savings : {&of_regions, &of_counts}) savings->erase(savings->upper_bound(least), savings->end());
    return {std::move(of_regions), std::move(of_counts)};
  }

  std::size_t region_of(std::size_t mark) const { return marks_.all[mark].region.value_or(0); }

  bool lies_in(std::size_t inner, std::size_t outer) const {
    while (inner > outer) inner = regions_[inner].parent;
    return inner == outer;
  }

  bool may_enter_both(std::size_t one, std::size_t other) const {
    const auto [earlier, later] = std::minmax(one, other);
    return lies_in(later, earlier) || regions_[later].after.contains(earlier);
  }

  void choose_digits(Savings left) {
    while (!left.empty()) {
      std::set<std::size_t> chosen;
      std::erase_if(left, [&](const auto& entry) {
        const std::size_t region = entry.second;
        const bool clashes = std::ranges::any_of(chosen, [&](std::size_t other) {
          return may_enter_both(region, other) && !lies_in(region, other) && !lies_in(other, region);
        });
        return !clashes && chosen.size() < kMostRegionsInDigit && chosen.insert(region).second;
      });
      Digit digit = digit_of(chosen);
      if (!digits_.empty() && combinations_ * digit.size > kMostCombinations) return;
      combinations_ *= digit.size;
      sorted_.merge(chosen);
      digits_.push_back(std::move(digit));
    }
  }

  /// A region needs no value if all its cells go on to others. Nor does the first, whose value is 0.
  Digit digit_of(std::set<std::size_t> chosen) const {
    std::map<std::size_t, double> going_on;
    for (const std::size_t region : chosen)
      going_on[nearest_of(chosen, regions_[region].parent)] += regions_[region].cells;
    chosen.insert(0);
    Digit digit;
    for (const std::size_t region : chosen) {
      if (!regions_[region].has_only(going_on[region])) digit.values[region] = digit.size++;
    }
    return digit;
  }

  /// Among `region` and those that it lies in; or else the first.
  std::size_t nearest_of(const std::set<std::size_t>& chosen, std::size_t region) const {
    while (region != 0 && !chosen.contains(region)) region = regions_[region].parent;
    return region;
  }

  void choose_counts(const Savings& savings) {
    if (!savings.empty()) count_groups_ = CountGroups(kMostGroups / combinations_);
    if (count_groups_.size() == 1) return;
    for (const std::size_t mark : std::views::values(savings)) {
      const auto rival = std::ranges::find_if(
          counts_, [&](std::size_t other) { return may_enter_both(region_of(mark), region_of(other)); });
      if (rival == counts_.end() || marks_.all[*rival].sources == marks_.all[mark].sources) evened_.insert(mark);
      if (rival == counts_.end()) counts_.insert(mark);
    }
  }

  /// Of a launch that comes to the best choice, whatever branches its cells all take alike on the way.
  Estimate estimate() const {
    Estimate estimate = {.has_count = !counts_.empty()};
    for (const Mark& mark : marks_.all) {
      if (!mark.region) continue;
      const Region& region = regions_[*mark.region];
      const double warps = std::min(1.0, region.warps / launches_with_work_);
      const bool is_counted = mark.counted_by && evened_.contains(*mark.counted_by);
      const double share =
          warps * (is_counted ? kShareOfRounds : 1) * regions_[nearest_of(sorted_, *mark.region)].busy_share();
      const double least_share = warps * (mark.counted_by ? kShareOfRounds : 1) * region.busy_share();
      estimate.in_order += mark.cost * warps;
      estimate.sorted += mark.cost * share;
      estimate.unsettled += mark.cost * (share - least_share) + mark.hidden * share;
      estimate.loads += mark.loads * least_share;
    }
    return estimate;
  }

  /// A cell that faults leaves the trace with the digits that it has, so that nothing after the last one is needed.
  void write_groups() {
    Stmt trace = {.kind = StmtKind::Block, .span = key_.span, .label = ir::add_label(key_, {})};
    ir::Block& traced = trace.arms.emplace_back(ir::Arm{.body = std::exchange(key_.body, {})}).body;
    std::vector<Expr> terms;
    for (std::size_t i = 0; i < digits_.size() + (counts_.empty() ? 0 : 1); ++i) {
      terms.push_back(ir::local(key_, ir::add_local(key_, {"group", key_.result_type(), {}, key_.span})));
      assign(terms.back(), word(0), key_.body);
    }
    std::set<std::size_t> entered = {0};
    rewrite_marks(traced, [&](std::size_t number, ir::Block& out) {
      const Mark& mark = marks_.all[number];
      if (entered.insert(region_of(number)).second) write_digits(region_of(number), terms, out);
      if (mark.count && counts_.contains(number)) {
        assign(terms.back(), count_groups_.group_of(*mark.count, key_, types_, out), out);
      }
    });
    rewrite_stmts(traced, [&](Stmt& stmt, ir::Block& out) {
      if (stmt.kind == StmtKind::Return) {
        out.pop_back();
        stmt = {.kind = StmtKind::Break, .span = stmt.span, .label = trace.label};
      }
      out.push_back(std::move(stmt));
    });
    key_.body.push_back(std::move(trace));
    Expr sum = terms[0];
    for (std::size_t i = 1; i < terms.size(); ++i) {
      sum = add_temporary(key_, ir::make(ir::Op::Add, sum.type, {sum, terms[i]}), key_.span, key_.body);
    }
    assign(ir::local(key_, 0), sum, key_.body);
    key_.body.push_back({.kind = StmtKind::Return, .span = key_.span});
  }

  /// In the order in which they run, so that a region's first mark comes before the regions inside it.
  void rewrite_marks(ir::Block& block, const std::function<void(std::size_t, ir::Block&)>& replace) const {
    for (Stmt& stmt : std::exchange(block, {})) {
      for (ir::Arm& arm : stmt.arms) rewrite_marks(arm.body, replace);
      if (const auto number = marks_.number_of(stmt)) {
        replace(*number, block);
      } else {
        block.push_back(std::move(stmt));
      }
    }
  }

  void write_digits(std::size_t region, const std::vector<Expr>& terms, ir::Block& out) const {
    std::uint32_t weight = combinations_ * count_groups_.size();
    for (std::size_t i = 0; i < digits_.size(); ++i) {
      weight /= digits_[i].size;
      const auto value = digits_[i].values.find(region);
      if (value != digits_[i].values.end()) assign(terms[i], word(value->second * weight), out);
    }
  }

  Expr word(std::uint32_t value) const { return ir::constant(key_.result_type(), value); }
  void assign(const Expr& target, const Expr& value, ir::Block& out) const {
    out.push_back({.kind = StmtKind::Assign, .span = key_.span, .operands = {target, value}});
  }

  ir::Function key_;
  Marks& marks_;
  Types& types_;
  std::vector<Region> regions_;
  double launches_with_work_ = 1;  ///< The share of warps that come to the best choice.
  std::vector<Digit> digits_;
  std::uint32_t combinations_ = 1;
  std::set<std::size_t> sorted_;  ///< The regions that the digits tell apart.
  std::set<std::size_t> counts_;  ///< Marks, of which a cell passes one at most.
  std::set<std::size_t> evened_;  ///< Those, and the marks of loops whose counts go with theirs.
  CountGroups count_groups_{1};
};

}  // namespace

Key number_groups(ir::Function traced, Marks& marks, Types& types) {
  return Numberer(std::move(traced), marks, types).run();
}

}  // namespace polyc::middle::plan
