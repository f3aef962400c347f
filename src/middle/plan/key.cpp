#include "middle/plan/key.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "base/support/internal_error.h"
#include "middle/plan/callees.h"

namespace polyc::middle::plan {
namespace {

/// Replaces each last assignment in `block` of a variant to the selector of `choice` by what `choice` then does.
void shorten_ends(ir::Block& block, const ir::Stmt& choice) {
  if (block.empty()) return;
  ir::Stmt& last = block.back();
  for (ir::Arm& arm : last.arms) shorten_ends(arm.body, choice);
  if (last.kind != ir::StmtKind::Assign || last.value().op != ir::Op::Constant ||
      !ir::are_alike(last.target(), choice.selector())) {
    return;
  }
  const auto taken = std::ranges::find_if(choice.arms, [&](const ir::Arm& arm) {
    return arm.values.empty() || std::ranges::count(arm.values, last.value().text, &ir::Expr::text) != 0;
  });
  block.pop_back();
  block.insert(block.end(), taken->body.begin(), taken->body.end());
}

bool is_choice_of_group(const ir::Stmt& stmt) {
  const auto returns = [](const ir::Arm& arm) {
    return arm.body.size() == 2 && arm.body[1].kind == ir::StmtKind::Return;
  };
  return stmt.kind == ir::StmtKind::Switch && stmt.selector().op == ir::Op::Local &&
         stmt.selector().type->is(TypeKind::Variant) && ir::is_exhaustive(stmt) &&
         std::ranges::all_of(stmt.arms, returns);
}

/// Returns a group where its variant is picked, so that the key branches once and not twice.
void shorten_choices(ir::Block& body) {
  rewrite_stmts(body, [](ir::Stmt& stmt, ir::Block& out) {
    if (is_choice_of_group(stmt)) shorten_ends(out, stmt);
    out.push_back(std::move(stmt));
  });
}

bool reads_own_cell(const ir::Function& key, const ir::Kernel& kernel) {
  const std::vector<ir::LocalUsage> usage = ir::count_usage(key);
  for (std::size_t i = 0; i < kernel.params.size(); ++i) {
    if (properties_of(kernel.params[i].kind).differs_by_cell() && usage[i + 1].reads != 0) return true;
  }
  return false;
}

Key complete(Key key, const TraceInputs& inputs) {
  if (key.function == nullptr) return key;
  if (!reads_own_cell(*key.function, inputs.kernel)) {
    if (key.obstacle.kind == Obstacle::Kind::NoChoice && !key.estimate) key.obstacle.kind = Obstacle::Kind::Uniform;
    key.function = nullptr;
    return key;
  }
  shorten_choices(key.function->body);
  guard_accesses(*key.function, inputs.types);
  return key;
}

/// If the trace met calls that all cells make alike, or its key can't tell cells apart, those calls are passed over,
/// and another is traced.
Key key_by_variant(TraceInputs inputs) {
  constexpr int kMaxAttempts = 8;
  Key refusal;
  if (inputs.callees.costliest_variant() == 0) return refusal;
  // This key runs only the first round of a loop.
  const Uniformity in_first_round = find_uniformity(inputs.kernel, 1);
  inputs.uniformity = &in_first_round;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    Key key = complete(trace_variants(inputs), inputs);
    if (key.function != nullptr) return key;
    // The first reason that points at a call is the one that a user can act on.
    if (attempt == 0 || (refusal.selector.end == 0 && key.selector.end != 0)) {
      refusal = {.obstacle = key.obstacle, .selector = key.selector};
    }
    if (key.choices.empty()) break;
    inputs.callees.pass_over(key.choices);
  }
  return refusal;
}

Key key_by_work(const TraceInputs& inputs, Caution caution) {
  // A slight choice at the start must not hide that the real one is out of reach.
  constexpr double kMostShareLeft = 0.9;
  Key key = trace_work(inputs, caution);
  const Estimate& estimate = key.estimate.value();
  if (estimate.sorted > kMostShareLeft * estimate.in_order) key.function = nullptr;
  return complete(std::move(key), inputs);
}

}  // namespace

const Key& Keys::refusal() const {
  const bool is_of_work = by_variant.obstacle.kind == Obstacle::Kind::NoChoice ||
                          (by_variant.selector.end == 0 && by_work.selector.end != 0);
  return is_of_work ? by_work : by_variant;
}

std::string Keys::describe_refusal() const {
  const std::string its = &refusal() == &by_variant ? "its variant " : "its costliest choice ";
  switch (refusal().obstacle.kind) {
    case Obstacle::Kind::NoChoice: return "no costly branch or trip count tells its cells apart";
    case Obstacle::Kind::OneGroup: return "all its cells run one variant";
    case Obstacle::Kind::Uniform: return its + "is the same in every cell of a launch";
    case Obstacle::Kind::Loop: return its + "is known only after a loop";
    case Obstacle::Kind::Atomic: return its + "depends on an atomic operation";
    case Obstacle::Kind::Written: return its + "depends on what the cell itself writes";
    case Obstacle::Kind::Size: return its + "is known only after much work";
    case Obstacle::Kind::Foreign: return its + "depends on a function in another language";
  }
  internal_error("unknown obstacle");
}

Keys build_keys(const ir::Kernel& kernel, bool is_asked, Costs& costs, Types& types) {
  Callees callees(*kernel.function, costs);
  const Uniformity uniformity = find_uniformity(kernel);
  const ir::CallEffects effects;
  const TraceInputs inputs = {kernel, &uniformity, effects, callees, costs, types};
  Keys keys = {key_by_variant(inputs), key_by_work(inputs, Caution::Full)};
  const auto needs_key = [&] {
    return is_asked && keys.by_variant.function == nullptr && keys.by_work.function == nullptr;
  };
  if (needs_key()) keys.by_work = key_by_work(inputs, Caution::None);
  if (needs_key()) {
    const Uniformity if_ragged = find_uniformity(kernel, kAllRounds, RowLengths::Ragged);
    keys.by_work = key_by_work({kernel, &if_ragged, effects, callees, costs, types}, Caution::None);
  }
  return keys;
}

ir::Expr add_temporary(ir::Function& key, ir::Expr value, Span span, ir::Block& out) {
  ir::Expr temporary = ir::local(key, ir::add_local(key, {.type = value.type, .span = span}));
  out.push_back({.kind = ir::StmtKind::Assign, .span = span, .operands = list_of(temporary, std::move(value))});
  return temporary;
}

void return_group(const ir::Function& key, std::uint32_t group, Span span, ir::Block& out) {
  out.push_back({.kind = ir::StmtKind::Assign,
                 .span = span,
                 .operands = {ir::local(key, 0), ir::constant(key.result_type(), group)}});
  out.push_back({.kind = ir::StmtKind::Return, .span = span});
}

}  // namespace polyc::middle::plan
