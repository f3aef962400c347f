#include "middle/cut/sweep.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/costs.h"

namespace polyc::middle::cut {
namespace {

void add_in_postorder(const PhaseGraph& graph, std::size_t position, std::vector<bool>& is_seen,
                      std::vector<std::size_t>& order) {
  for (const std::size_t next : graph.successors(position)) {
    if (is_seen[next]) continue;
    is_seen[next] = true;
    add_in_postorder(graph, next, is_seen, order);
    order.push_back(next);
  }
}

/// The search begins at the arms, so that a step goes all the way from one to the next choice.
void sort(PhaseGraph& graph) {
  std::vector<std::size_t> first;
  std::vector<bool> is_seen;
  for (const Phase& phase : graph.phases) {
    if (begins_step(phase)) first.push_back(is_seen.size());
    is_seen.push_back(begins_step(phase));
  }
  std::vector<std::size_t> rest;
  for (const std::size_t root : std::views::reverse(first)) add_in_postorder(graph, root, is_seen, rest);
  first.insert(first.end(), rest.rbegin(), rest.rend());
  std::vector<Phase> sorted;
  for (const std::size_t position : first) sorted.push_back(std::move(graph.phases[position]));
  graph.phases = std::move(sorted);
}

double cost_of(const Phase& phase, Costs& costs) {
  if (phase.kind != Phase::Kind::Rounds) return costs.of(phase.body).alike;
  return costs.of(phase.body.back().body()).alike;
}

/// `value` times the power of two that is nearest to `factor`.
ir::Expr scaled(ir::Expr value, double factor) {
  constexpr double kMostShift = 6;
  const double shift = std::clamp(std::round(std::log2(factor)), -kMostShift, kMostShift);
  if (shift == 0) return value;
  const Type type = value.type;
  const ir::Expr power = ir::constant(type, static_cast<std::uint64_t>(std::exp2(std::abs(shift))));
  return ir::make(shift > 0 ? ir::Op::Mul : ir::Op::Div, type, {std::move(value), power});
}

}  // namespace

Sweep order_phases(PhaseGraph& graph, Phases scheduler) {
  sort(graph);
  const auto goes_on = [&](std::size_t from, std::size_t to) { return to > from && !begins_step(graph.phases[to]); };
  Sweep sweep = {.turns = std::vector<Turn>(graph.phases.size())};
  Costs costs;
  for (std::size_t position = 0; position < graph.phases.size(); ++position) {
    const Phase& phase = graph.phases[position];
    Turn& turn = sweep.turns[position];
    turn.cost = cost_of(phase, costs);
    turn.may_follow = reach_of(graph, position, goes_on);
    turn.is_repeated = reach_of(graph, position, [](auto, auto) { return true; }).contains(position);
    turn.waits_for_lanes =
        scheduler == Phases::Pool && phase.kind == Phase::Kind::Join && turn.cost >= 2 * trip_cost(scheduler);
    turn.is_queued |= begins_step(phase) || phase.kind == Phase::Kind::Rounds || turn.waits_for_lanes;
    for (const std::size_t next : graph.successors(position)) sweep.turns[next].is_queued |= !goes_on(position, next);
  }
  sweep.queues = static_cast<std::uint32_t>(std::ranges::count_if(sweep.turns, &Turn::is_queued));
  std::uint32_t next_queued = 0;
  std::uint32_t next_other = sweep.queues;
  for (Turn& turn : sweep.turns) turn.number = turn.is_queued ? next_queued++ : next_other++;
  return sweep;
}

void add_pauses(PhaseGraph& graph, const Sweep& sweep, Phases scheduler, const Crowd& crowd, Types& types) {
  const Type u32 = types.simple(TypeKind::U32);
  const Type i32 = types.simple(TypeKind::I32);
  for (std::size_t position = 0; position < graph.phases.size(); ++position) {
    Phase& phase = graph.phases[position];
    if (phase.kind != Phase::Kind::Rounds) continue;
    const Turn& turn = sweep.turns[position];
    double other_work = trip_cost(scheduler);
    for (std::size_t other = 0; other < sweep.turns.size(); ++other) {
      const bool is_in_step = scheduler == Phases::Pool ? turn.may_follow.contains(other) : other != position;
      if (is_in_step) other_work += sweep.turns[other].cost;
    }

    const auto add_local = [&](const char* name, Type type) {
      return ir::local(type, ir::add_local(graph.function, {.name = name, .type = type, .span = phase.span}));
    };
    const auto assign = [&](ir::Expr place, ir::Expr value) {
      return ir::assignment({}, phase.span, std::move(place), std::move(value));
    };
    const ir::Expr wanted = add_local("wanted", u32);
    const ir::Expr busy = add_local("busy", u32);
    const ir::Expr lost = add_local("lost", u32);
    // The lanes that have left a kernel's only loop have nothing to wait for, once every cell has started.
    const ir::Expr lanes = turn.is_repeated
                               ? crowd.lanes
                               : ir::make(ir::Op::Select, u32, {crowd.has_more, crowd.lanes, ir::constant(u32, 0)});
    phase.body.insert(phase.body.begin(), {assign(wanted, lanes), assign(lost, ir::constant(u32, 0))});

    const auto signed_form = [&](ir::Expr value) { return ir::make(ir::Op::Cast, i32, {std::move(value)}); };
    const ir::Expr idle = ir::make(ir::Op::Sub, u32, {wanted, busy});
    const ir::Expr is_time = ir::make(ir::Op::Gt, types.boolean(),
                                      {signed_form(lost), signed_form(scaled(busy, other_work / (turn.cost + 1)))});
    append(phase.body.back().body(), ir::list_of(assign(busy, ir::intrinsic(ir::Intrinsic::lanes_in_step, u32)),
                                                 assign(lost, ir::make(ir::Op::Add, u32, {lost, idle})),
                                                 when(is_time, jump_to(phase.label, phase.span))));
  }
}

double cost_of_step(const Sweep& sweep) {
  double sum = 0;
  for (const Turn& turn : sweep.turns | std::views::drop(1)) {
    if (!turn.is_queued) continue;
    sum += turn.cost;
    for (const std::size_t next : turn.may_follow) sum += sweep.turns[next].cost;
  }
  return sum / std::max(sweep.queues - 1, 1U);
}

std::uint32_t patience_of(const PhaseGraph& graph, const Sweep& sweep) {
  double cost_of_sweep = 0;
  bool repeats = false;
  for (std::size_t position = 1; position < graph.phases.size(); ++position) {
    cost_of_sweep += sweep.turns[position].cost;
    repeats |= sweep.turns[position].is_repeated;
  }
  // Otherwise the loop has been patient already.
  if (!repeats) return 0;
  constexpr double kMostPatience = 256;
  const double cost_of_starting = sweep.turns[0].cost + trip_cost(Phases::Refill) / 2;
  return static_cast<std::uint32_t>(std::min(Plan::kWarp * cost_of_starting / (cost_of_sweep + 1), kMostPatience));
}

}  // namespace polyc::middle::cut
