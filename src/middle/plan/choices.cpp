#include "middle/plan/choices.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/ir/rewrite.h"
#include "middle/analysis/inliner.h"
#include "middle/plan/inlined_call.h"

namespace polyc::middle::plan {

Choices::Choices(ir::Function& key, Costs& costs, OptionalCalls wanted)
    : function_(key), costs_(costs), groups_(key), wanted_(std::move(wanted)) {}

bool Choices::passes_by(const ir::Stmt& choice, const CallContext& at, const Paths& paths) {
  const bool is_selector = choice.kind == ir::StmtKind::Dispatch;
  if (is_selector && at.inlined->condition_varies(choice)) {
    has_varying_selector_ = true;
    return false;
  }
  CallSite* site = at.site_of(choice);
  if (paths.are_cells_together()) {
    has_uniform_selector_ |= is_selector;
    uniform_calls_.push_back(site);
    return true;
  }
  if (!is_selector || wanted_.contains(site)) return false;
  passed_.insert(site);
  key_.choices.push_back(site);
  return true;
}

void Choices::end_at(const ir::Stmt& choice, const CallContext& at, ir::Block& out) {
  key_.choices.push_back(at.site_of(choice));
  key_.sorted_by.push_back(choice.span);
  if (const ir::Expr* call = whole_call(choice)) {
    const double cost = costs_.of(*call->function).alike * at.times;
    if (!groups_.has(*call->function)) key_.cost_of_parting += std::min(cost, costliest_fixed_);
    costliest_fixed_ = std::max(cost, costliest_fixed_);
    return groups_.choose(call->function, choice.span, out);
  }
  ir::Stmt branch = stmt_like(choice, ir::StmtKind::Switch, choice.operands);
  for (const ir::Arm& arm : choice.arms) {
    ir::Block& body = branch.arms.emplace_back(ir::Arm{arm.values}).body;
    groups_.choose(whole_call(arm.body[0])->function, choice.span, body);
  }
  branch.arms.back().values.clear();
  out.push_back(std::move(branch));
}

void Choices::note_call(const ir::Stmt& call, Path& path, ir::Block& out) {
  path.last_calls = {groups_.note_call(whole_call(call)->function, call.span, out)};
}

void Choices::note_obstacle(Obstacle obstacle, Span selector) {
  if (key_.obstacle.kind != Obstacle::Kind::NoChoice) return;
  key_.obstacle = obstacle;
  key_.selector = selector;
}

Key Choices::finish(const Path& last) {
  if (key_.choices.empty() && uniform_calls_.empty()) return std::move(key_);
  groups_.finish(last.last_calls);
  key_.groups = groups_.count();
  if (uniform_calls_.empty() && key_.groups > 1) {
    key_.function = std::make_unique<ir::Function>(std::move(function_));
  } else {
    note_obstacle({has_uniform_selector_ || key_.groups > 1 ? Obstacle::Kind::Uniform : Obstacle::Kind::OneGroup}, {});
  }
  if (!uniform_calls_.empty()) key_.choices = std::move(uniform_calls_);
  return std::move(key_);
}

}  // namespace polyc::middle::plan
