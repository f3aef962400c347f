#include "middle/plan/paths.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/ir/build.h"

namespace polyc::middle::plan {

void Path::meet(const Path& other) {
  if (!is_reached) {
    *this = other;
  } else if (other.is_reached) {
    known.meet(other.known);
    last_calls.insert(other.last_calls.begin(), other.last_calls.end());
    may_lack_work |= other.may_lack_work;
    may_be_idle |= other.may_be_idle;
  }
}

bool Paths::are_cells_together() const {
  return varying_branches_ == 0 &&
         std::ranges::none_of(open_, [](const Open& open) { return open.parting.has_value(); });
}

void Paths::count_call() {
  ++calls_;
  now.may_lack_work = now.may_be_idle = false;
}

void Paths::fork(const ir::Stmt& branch, bool varies, bool is_total, std::size_t arms,
                 const std::function<void(std::size_t)>& trace_arm) {
  const std::size_t calls_before = calls_;
  if (varies) {
    for (Open* target : left_by(branch)) target->parting = target->parting.value_or(calls_before);
    ++varying_branches_;
  }
  const Path before = now;
  Path after = is_total ? Path() : before;
  for (std::size_t arm = 0; arm < arms; ++arm) {
    now = before;
    trace_arm(arm);
    after.meet(now);
  }
  now = std::move(after);
  if (!varies) return end_uniform(calls_before);
  --varying_branches_;
  end_divergent(calls_before);
}

std::optional<Obstacle> Paths::enclose(ir::LabelId label, const std::function<void()>& trace_body) {
  const std::size_t calls_before = calls_;
  open_.push_back({label});
  trace_body();
  const Open open = std::move(open_.back());
  open_.pop_back();
  now.meet(open.at_breaks);
  if (open.parting) end_divergent(*open.parting);
  end_uniform(calls_before);
  return open.doubt;
}

void Paths::jump(ir::LabelId label) {
  const auto target = std::ranges::find(open_, label, &Open::label);
  // The cells that have left a block on the way don't make this jump.
  for (const Open& open : std::ranges::subrange(target, open_.end())) {
    if (!target->parting) target->parting = open.parting;
  }
  target->at_breaks.meet(std::exchange(now, {}));
}

void Paths::doubt_jumps(const ir::Stmt& stmt, Obstacle why) {
  for (Open* target : left_by(stmt)) target->doubt = why;
}

std::optional<ir::LabelId> Paths::doubted_block() const {
  for (const Open& open : std::views::reverse(open_)) {
    if (open.doubt) return open.label;
  }
  return std::nullopt;
}

std::vector<Paths::Open*> Paths::left_by(const ir::Stmt& stmt) {
  std::vector<Open*> targets;
  const auto add_target = [&](const ir::Stmt& inner) {
    const auto target = ir::has_label(inner) ? std::ranges::find(open_, inner.label, &Open::label) : open_.end();
    if (target != open_.end()) targets.push_back(&*target);
  };
  for (const ir::Arm& arm : stmt.arms) ir::for_each_stmt(arm.body, add_target);
  return targets;
}

void Paths::end_uniform(std::size_t calls_before) {
  if (calls_ != calls_before) now.may_lack_work = now.may_be_idle;
}

void Paths::end_divergent(std::size_t calls_before) {
  if (calls_ != calls_before) now.may_be_idle = now.may_lack_work;
}

}  // namespace polyc::middle::plan
