// The model knows nothing of the data. It takes the arms of a branch to be equally likely, and guesses at rounds.
#include "middle/cut/sites.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "middle/analysis/costs.h"
#include "middle/analysis/inliner.h"
#include "middle/cut/loop_kinds.h"

namespace polyc::middle::cut {
namespace {

/// More sites would leave a pool's queues too short to fill a warp, and a refilled warp too many phases to look at.
constexpr double kMostSites = 20;
/// Where cells turn out to be alike, the bookkeeping would add too much to a lighter round.
constexpr double kLightRound = 28;
constexpr double kLeastLimit = 4;
/// The time of a cut loop over that with every lane busy.
constexpr double kSlackInLoop = 1.1;
/// How much the code around a cut loop is slowed, since only some lanes come to it at a time.
constexpr double kSlackAroundLoop = 0.3;
/// Lanes in different rounds of an even loop no longer load the same element, or neighbouring ones.
constexpr double kCostOfScatteredLoad = 12;
/// Of the branches that cells in one round take alike, the share that is taken to differ between rounds.
constexpr double kShareOfChangingTests = 0.25;
constexpr double kMostTime = 1e15;

/// Of a warp, for 32 cells that enter some code together.
struct Time {
  double own = 0;    ///< Spent there and then, on all the uncut arms in turn.
  double apart = 0;  ///< Spent later, in the phases that are cut out of it.
  double trips = 0;  ///< To the scheduler.
  double loops = 0;  ///< Cut ones that aren't inside another loop of this code.
  double sites = 0;  ///< Once every call is written out.
  double loads = 0;
  double drift = 0;  ///< What `own` grows by if the lanes are in different rounds of the loops around it.
  bool has_site_in_loop = false;
  bool has_users_code = false;  ///< Only such an arm of the library is cut: its own are too common, and too short.

  Time& operator+=(const Time& next) {
    own = std::min(own + next.own, kMostTime);
    apart = std::min(apart + next.apart, kMostTime);
    trips += next.trips;
    loops += next.loops;
    sites += next.sites;
    loads += next.loads;
    drift = std::min(drift + next.drift, kMostTime);
    has_site_in_loop |= next.has_site_in_loop;
    has_users_code |= next.has_users_code;
    return *this;
  }
};

class Estimator {
 public:
  Estimator(Phases phases, double grain) : phases_(phases), grain_(grain) {}

  Sites run(const ir::Function& kernel, const Uniformity& uniformity) && {
    const Time time = of_function(kernel, uniformity, phases_ != Phases::None);
    if (time.sites > kMostSites) return {.are_too_many = true, .findings = std::move(sites_.findings)};
    sites_.time = in_full(time) + (time.sites == 0 ? 0 : trip_cost(phases_));
    sites_.is_in_loops = time.has_site_in_loop;
    sites_.has_loads = time.loads != 0;
    return std::move(sites_);
  }

 private:
  struct Scope {
    const ir::Function& function;
    const Uniformity& uniformity;
    bool may_cut = true;
    /// The innermost loop of the function that is open, and then the blocks that are open inside it.
    std::vector<ir::LabelId> round_labels = {};
  };

  double in_full(const Time& time) const {
    const double slack = kSlackAroundLoop * std::min(time.loops, 3.0) * (phases_ == Phases::Pool ? 0.5 : 1);
    // A refilled warp's lanes spread over all the loops that follow one another, and each then runs for only some.
    const double spread = phases_ == Phases::Refill ? std::max(time.loops, 1.0) : 1;
    return time.own * (1 + slack) + time.apart * spread + time.trips * trip_cost(phases_);
  }

  Time of_function(const ir::Function& function, const Uniformity& uniformity, bool may_cut) {
    if (ir::is_only_for_cpu(function)) return {};
    const auto key = std::tuple(&function, &uniformity, may_cut);
    if (const auto known = functions_.find(key); known != functions_.end()) return known->second;
    Time time = of_block(function.body, {function, uniformity, may_cut});
    time.has_users_code |= !is_supplied(function);
    if (time.sites != 0) sites_.holders.insert(&function);
    return functions_[key] = time;
  }

  Time of_block(const ir::Block& block, const Scope& scope) {
    Time time;
    for (const ir::Stmt& stmt : block) {
      for (const ir::Expr& operand : stmt.operands) {
        ir::for_each_expr(operand, [&](const ir::Expr& expr) { time += of_operation(expr, scope); });
      }
      time += of_arms(stmt, scope);
    }
    return time;
  }

  Time of_operation(const ir::Expr& expr, const Scope& scope) {
    if (expr.op == ir::Op::Call) return of_function(*expr.function, scope.uniformity.in_callee(expr), scope.may_cut);
    const Cost cost = operation_cost(expr);
    return {.own = cost.alike, .loads = cost.loads};
  }

  Time of_arms(const ir::Stmt& stmt, const Scope& scope) {
    if (ir::is_loop(stmt)) return stmt.is_fallback ? Time{} : of_loop(stmt, scope);
    if (ir::info_of(stmt.kind).reports) return {.own = 1};
    if (stmt.kind == ir::StmtKind::InVariant) return of_block(stmt.body(), scope);
    if (stmt.kind != ir::StmtKind::Block) return stmt.arms.empty() ? Time{} : of_branch(stmt, scope);
    Scope inside = scope;
    if (!inside.round_labels.empty()) inside.round_labels.push_back(stmt.label);
    return of_block(stmt.body(), inside);
  }

  Time of_loop(const ir::Stmt& loop, const Scope& scope) {
    const bool may_cut = scope.may_cut && !is_short(loop);
    Time round = of_block(loop.body(), {scope.function, scope.uniformity, may_cut, {loop.label}});
    round.own += 2;

    const bool is_uneven = scope.uniformity.rounds_vary(loop);
    const double even_rounds = in_all_rounds(1, loop);
    const Rounds rounds = is_uneven ? kinds_.uneven_rounds(loop, scope.function) : Rounds{even_rounds, even_rounds};
    Time time = {
        .sites = round.sites, .loads = round.loads, .has_site_in_loop = true, .has_users_code = round.has_users_code};
    const Verdict verdict = verdict_on(loop, scope, round, rounds);
    note(loop, {verdict, round.own, rounds.most > 0 ? rounds.mean / rounds.most : 1});
    if (verdict == Verdict::CutInside) {
      time.apart = rounds.mean * (in_full(round) + round.drift + (is_uneven ? 0 : round.loads * kCostOfScatteredLoad));
    } else if (verdict == Verdict::Cut) {
      sites_.loops.insert(&loop);
      time.apart = rounds.mean * (round.own + round.drift) * kSlackInLoop;
      time.trips = time.sites = 1;
    } else {
      return {.own = std::min(rounds.most * round.own, kMostTime),
              .loads = round.loads,
              .has_users_code = round.has_users_code};
    }
    time.loops = is_uneven ? 1 : 0;
    return time;
  }

  static bool is_short(const ir::Stmt& loop) {
    return loop.is_unrolled || counted_rounds(loop).value_or(kMostTime) <= kLeastLimit;
  }

  Verdict verdict_on(const ir::Stmt& loop, const Scope& scope, const Time& round, Rounds rounds) const {
    if (round.sites != 0) return Verdict::CutInside;
    if (!scope.uniformity.rounds_vary(loop)) return Verdict::Even;
    if (is_short(loop)) return loop.is_unrolled ? Verdict::Unrolled : Verdict::FewRounds;
    if (!scope.may_cut) return Verdict::InShortLoop;
    if ((rounds.most - rounds.mean) * round.own < grain_) return Verdict::BelowGrain;
    return is_promising(loop, round) ? Verdict::Cut : Verdict::Light;
  }

  /// Once its arms have been cut, or left.
  Verdict verdict_on(const ir::Stmt& branch, const Scope& scope) const {
    const auto is_cut = [&](const ir::Arm& arm) { return sites_.arms.contains(&arm); };
    if (std::ranges::any_of(branch.arms, is_cut)) return Verdict::Cut;
    if (!scope.uniformity.condition_varies(branch)) return Verdict::Even;
    if (!scope.may_cut) return Verdict::InShortLoop;
    return phases_ == Phases::Pool ? Verdict::BelowGrain : Verdict::NeedsPool;
  }

  /// A function's statements are judged anew for each call.
  void note(const ir::Stmt& stmt, const Finding& finding) {
    Finding& known = sites_.findings[&stmt];
    if (finding.verdict >= known.verdict) known = finding;
  }

  bool is_promising(const ir::Stmt& loop, const Time& round) const {
    return grain_ < kLeastSafeGrain || round.own >= kLightRound || (round.loads == 0 && scrambles(loop));
  }

  Time of_branch(const ir::Stmt& branch, const Scope& scope) {
    Time time = {.own = 1};
    std::vector<std::pair<const ir::Arm*, Time>> arms;
    Finding finding;
    for (const ir::Arm& arm : branch.arms) {
      if (!arm.body.empty() && ir::info_of(arm.body.back().kind).flow == ir::Flow::Ends) continue;
      const Time of_arm = of_block(arm.body, scope);
      finding.cost += of_arm.own;
      ++finding.ways;
      if (leaves_loop(arm.body, scope)) {
        const bool is_costly = of_arm.own >= std::max(grain_, 2 * trip_cost(phases_));
        const bool is_cut =
            is_costly && phases_ == Phases::Pool && scope.may_cut && scope.uniformity.condition_varies(branch);
        time += rarely(is_cut ? cut_out(arm, of_arm) : of_arm);
      } else {
        arms.emplace_back(&arm, of_arm);
      }
    }
    const bool may_skip = branch.kind == ir::StmtKind::Switch && !ir::is_exhaustive(branch);
    const double ways = static_cast<double>(arms.size()) + (may_skip ? 1 : 0);
    const bool is_guard = branch.operands[0].is(ir::Intrinsic::whole_warp);
    const bool parts = ways > 1 && !is_guard && scope.uniformity.condition_varies(branch);

    // Only in a pool does a cell pay for no arm but its own.
    const double share = parts && phases_ != Phases::Pool ? 1 : 1 / (is_guard ? 1 : ways);
    bool has_cut_arm = false;
    double trips = 0;
    double idle_time = 0;
    for (const auto& [arm, of_arm] : arms) idle_time += of_arm.own * (1 - share) + (of_arm.sites != 0 ? kMostTime : 0);
    for (auto [arm, of_arm] : arms) {
      if (parts && idle_time >= 2 * grain_ && scope.may_cut && phases_ == Phases::Pool &&
          (of_arm.own >= grain_ || of_arm.loops != 0) && (of_arm.has_users_code || !is_supplied(scope.function))) {
        has_cut_arm = true;
        of_arm = cut_out(*arm, of_arm);
        time.trips += std::exchange(of_arm.trips, 0) * share;
      }
      if (!parts) {
        // The library's branches are mostly on a state that changes, such as whether a generator has words left.
        of_arm.drift += of_arm.own * (1 - share) * (is_supplied(scope.function) ? 1 : kShareOfChangingTests);
        of_arm.own *= share;
      }
      of_arm.apart *= share;
      trips += std::exchange(of_arm.trips, 0) * share;
      time += of_arm;
    }
    if (has_cut_arm) cut_last_arm(arms, time);
    finding.verdict = verdict_on(branch, scope);
    finding.ways += may_skip ? 1 : 0;
    if (!is_guard && finding.ways > 1) note(branch, finding);
    // The links of an `else if` chain share a trip.
    time.trips += has_cut_arm ? std::max(trips, 1.0) : trips;
    return time;
  }

  /// The cells of one light arm among cut ones would wait after it, with its result in every frame. They wait before.
  void cut_last_arm(const std::vector<std::pair<const ir::Arm*, Time>>& arms, Time& time) {
    const auto is_whole = [&](const auto& arm) { return !sites_.arms.contains(arm.first); };
    if (arms.size() < 3 || std::ranges::count_if(arms, is_whole) != 1) return;
    const ir::Arm& last = *std::ranges::find_if(arms, is_whole)->first;
    if (last.body.empty() || ir::is_jump(last.body.back())) return;
    sites_.arms.insert(&last);
    ++time.sites;
  }

  Time cut_out(const ir::Arm& arm, Time time) {
    sites_.arms.insert(&arm);
    time.apart += std::exchange(time.own, 0) * (1 + std::exchange(time.loops, 0) * kSlackAroundLoop);
    ++time.sites;
    return time;
  }

  static bool leaves_loop(const ir::Block& arm, const Scope& scope) {
    if (arm.empty() || scope.round_labels.empty()) return false;
    const ir::Stmt& last = arm.back();
    if (last.kind != ir::StmtKind::Break) return last.kind == ir::StmtKind::Return;
    return std::find(scope.round_labels.begin() + 1, scope.round_labels.end(), last.label) == scope.round_labels.end();
  }

  /// For code that runs in a cell's last round only.
  static Time rarely(Time time) {
    constexpr double kShare = 1.0 / 8;
    time.own *= kShare;
    time.apart *= kShare;
    time.trips *= kShare;
    return time;
  }

  Phases phases_;
  double grain_;
  Sites sites_;
  LoopKinds kinds_;
  std::map<std::tuple<const ir::Function*, const Uniformity*, bool>, Time> functions_;
};

}  // namespace

SiteFinder::SiteFinder(const ir::Kernel& kernel) : kernel_(kernel), uniformity_(find_uniformity(kernel)) {
  if (kernel.plan.phases == Phases::None) return;
  const Sites finest = find_finest();
  if (finest.is_empty() && !finest.are_too_many) uniformity_ = find_uniformity(kernel, kAllRounds, RowLengths::Ragged);
}

Sites SiteFinder::find(Phases phases, std::uint32_t grain) const {
  return Estimator(phases, grain).run(*kernel_.function, uniformity_);
}

Sites SiteFinder::find_finest() const {
  const KernelOptions& asked = kernel_.asked;
  return find(asked.schedule == Schedule::Refill ? Phases::Refill : Phases::Pool,
              asked.grain.value_or(kLeastSafeGrain));
}

}  // namespace polyc::middle::cut
