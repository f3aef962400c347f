#include "middle/plan/tracer.h"

#include <utility>

#include "base/ir/build.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/analysis/inliner.h"
#include "middle/merge/structure.h"
#include "middle/plan/callees.h"
#include "middle/plan/inlined_call.h"

namespace polyc::middle::plan {
namespace {

using ir::Expr;
using ir::Stmt;
using ir::StmtKind;

/// In statements: all that is traced, and one helper that isn't itself on the way to a choice.
constexpr std::size_t kMaxTraced = 6000;
constexpr std::size_t kMaxHelperSize = 400;

bool is_assertion(const Stmt& stmt) {
  const auto faults = [](const ir::Arm& arm) { return !arm.body.empty() && arm.body.back().kind == StmtKind::Fault; };
  return stmt.kind == StmtKind::If &&
         ((stmt.then_body().empty() && faults(stmt.arms[1])) || (stmt.else_body().empty() && faults(stmt.arms[0])));
}

ir::Function empty_key(const ir::Function& kernel, Types& types) {
  ir::Function key = {.source = kernel.source,
                      .name = kernel.name + "_key",
                      .doc = "The cell's group. It only orders the cells, so it may be a guess.",
                      .span = kernel.span,
                      .locals = {kernel.locals.begin(), kernel.locals.begin() + kernel.param_count + 1},
                      .param_count = kernel.param_count};
  key.locals[0].type = types.simple(TypeKind::U32);
  return key;
}

}  // namespace

Tracer::Tracer(const TraceInputs& inputs)
    : inputs_(inputs),
      points_to_(inputs.effects),
      values_(points_to_, paths_.now.known),
      function_(empty_key(*inputs.kernel.function, inputs.types)) {}

void Tracer::trace_kernel() {
  const ir::Function& kernel = *inputs_.kernel.function;
  paths_.now.is_reached = true;
  Expr call = {.op = ir::Op::Call, .function = &kernel};
  for (ir::LocalId id = 1; id <= kernel.param_count; ++id) {
    points_to_.add_parameter(id, kernel.locals[id].type);
    values_.know(id);
    call.operands.push_back(ir::local(function_, id));
  }
  const Stmt launch = {.kind = StmtKind::Evaluate, .span = kernel.span, .operands = {std::move(call)}};
  trace_inlined(launch, *inputs_.uniformity, inputs_.callees.in_kernel(), function_.body);
}

bool Tracer::has_spare_budget() const { return traced_ <= kMaxTraced / 2; }

void Tracer::trace_inlined(const Stmt& call, const Uniformity& uniformity, CallContext inside, ir::Block& out) {
  const InlinedCall inlined(function_, call, uniformity);
  inside.inlined = &inlined;
  trace_block(inlined.stmts(), inside, out);
}

void Tracer::trace_block(std::span<const Stmt> block, const CallContext& at, ir::Block& out) {
  for (const Stmt& stmt : block) {
    if (!paths_.now.is_reached) return;
    if (++traced_ <= kMaxTraced) {
      trace_stmt(stmt, at, out);
    } else {
      note_too_long({Obstacle::Kind::Size, stmt.span}, out);
      give_up(stmt, out);
    }
  }
}

void Tracer::trace_stmt(const Stmt& stmt, CallContext at, ir::Block& out) {
  if (take(stmt, at, out)) return;
  switch (stmt.kind) {
    case StmtKind::Assign:
    case StmtKind::Evaluate: return trace_value(stmt, at, out);
    case StmtKind::If:
    case StmtKind::Switch:
    case StmtKind::Dispatch: return trace_branch(stmt, at, out);
    case StmtKind::Block:
      return trace_labelled(stmt, out, [&](ir::Block& body) { trace_block(stmt.body(), at, body); });
    case StmtKind::Loop:
    case StmtKind::For: return trace_loop(stmt, at, out);
    case StmtKind::Break:
    case StmtKind::Continue: return jump(stmt.label, stmt, out);
    case StmtKind::Fault:
    case StmtKind::Unreachable: return give_up(stmt, out);
    case StmtKind::Check: return keep_tag_check(function_, stmt, out);
    default: return;  // A message.
  }
}

void Tracer::trace_value(const Stmt& stmt, const CallContext& at, ir::Block& out) {
  bool can_run = true;
  if (const Expr* call = whole_call(stmt)) {
    const Callees::Summary& callee = inputs_.callees.of(*call->function);
    const bool is_small = callee.size <= kMaxHelperSize;
    if (leads_to_group(stmt, at) || (is_small && !callee.is_plain && has_spare_budget())) {
      return trace_inlined(stmt, at.inlined->in_callee_of(stmt), at.in_callee_of(stmt), out);
    }
    can_run = is_small && callee.is_plain;
  }
  if (!can_run) values_.skip(stmt, {Obstacle::Kind::Size, stmt.span});
  const bool is_kept = can_run && values_.follow(stmt);
  note_value(stmt, is_kept, at, out);
  if (is_kept) out.push_back(stmt);
}

void Tracer::trace_branch(const Stmt& stmt, const CallContext& at, ir::Block& out) {
  if (is_assertion(stmt) && !inputs_.callees.leads_to_choice(stmt, at) && !paths_.has_jump_out(stmt)) return;
  if (const auto obstacle = values_.obstacle_to(stmt.operands[0])) return guess(stmt, *obstacle, at, out);

  const bool is_switch = stmt.kind == StmtKind::Switch;
  const bool is_total = !is_switch || ir::is_exhaustive(stmt);
  // An invalid tag may as well take the arm before.
  const bool drops_last = is_switch && is_total && stmt.arms.size() > 1 && merge::is_unreachable(stmt.arms.back().body);
  Stmt branch = stmt_like(stmt, stmt.kind == StmtKind::If ? StmtKind::If : StmtKind::Switch, stmt.operands);
  paths_.fork(stmt, at.inlined->condition_varies(stmt), is_total, stmt.arms.size() - (drops_last ? 1 : 0),
              [&](std::size_t i) {
                trace_block(stmt.arms[i].body, at, branch.arms.emplace_back(ir::Arm{stmt.arms[i].values}).body);
              });
  if (is_total) branch.arms.back().values.clear();
  note_branch(stmt, at, out);
  out.push_back(std::move(branch));
}

void Tracer::guess(const Stmt& stmt, Obstacle why, const CallContext& at, ir::Block& out) {
  paths_.doubt_jumps(stmt, why);
  if (const ir::Arm* arm = arm_to_guess(stmt, why, at, out)) trace_block(arm->body, at, out);
  if (paths_.now.is_reached) values_.skip(stmt, why);
}

void Tracer::trace_labelled(const Stmt& stmt, ir::Block& out, const std::function<void(ir::Block&)>& trace_body) {
  Stmt block = stmt_like(stmt, StmtKind::Block);
  block.label = stmt.label;
  const auto doubt = paths_.enclose(stmt.label, [&] { trace_body(block.arms.emplace_back().body); });
  if (doubt && paths_.now.is_reached) values_.skip(stmt, *doubt);
  out.push_back(std::move(block));
}

void Tracer::jump(ir::LabelId label, const Stmt& stmt, ir::Block& out) {
  out.emplace_back(stmt_like(stmt, StmtKind::Break)).label = label;
  paths_.jump(label);
}

/// A cell that faults may be in any group. But if the trace came here past a jump, it rather takes that.
void Tracer::give_up(const Stmt& stmt, ir::Block& out) {
  if (const auto label = paths_.doubted_block()) return jump(*label, stmt, out);
  return_group(function_, 0, stmt.span, out);
  paths_.now = {};
}

}  // namespace polyc::middle::plan
