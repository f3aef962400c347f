#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/analysis/inliner.h"
#include "middle/merge/structure.h"
#include "middle/plan/callees.h"
#include "middle/plan/choices.h"
#include "middle/plan/inlined_call.h"
#include "middle/plan/key.h"
#include "middle/plan/known_values.h"
#include "middle/plan/paths.h"

namespace polyc::middle::plan {
namespace {

using ir::Expr;
using ir::Stmt;
using ir::StmtKind;

/// In statements: all that is traced, and one helper that isn't itself on the way to a `poly fn`.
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

/// Copies into the key those statements of the kernel that it can run. `ValueTracker` says which those are, `Choices`
/// where the key ends, and `Paths` what holds where branches meet.
class Tracer {
 public:
  Tracer(const TraceInputs& inputs, OptionalCalls wanted)
      : kernel_(inputs.kernel),
        uniformity_(inputs.uniformity),
        types_(inputs.types),
        callees_(inputs.callees),
        points_to_(inputs.effects),
        values_(points_to_, paths_.now.known),
        function_(empty_key(kernel_, types_)),
        choices_(function_, inputs.costs, std::move(wanted)) {}

  Key trace() {
    paths_.now.is_reached = paths_.now.may_lack_work = true;
    paths_.now.last_calls = {Groups::kNoCall};
    Expr call = {.op = ir::Op::Call, .function = &kernel_};
    for (ir::LocalId id = 1; id <= kernel_.param_count; ++id) {
      points_to_.add_parameter(id, kernel_.locals[id].type);
      values_.know(id);
      call.operands.push_back(ir::local(function_, id));
    }
    const Stmt launch = {.kind = StmtKind::Evaluate, .span = kernel_.span, .operands = {std::move(call)}};
    trace_inlined(launch, uniformity_, callees_.in_kernel(), function_.body);
    Key key = choices_.finish(paths_.now);
    if (key.function != nullptr) prune_path(*key.function, points_to_);
    return key;
  }

  const Choices& choices() const { return choices_; }

 private:
  /// Side roads may use up half of the budget, so that the way to the selector is still traced after them.
  bool has_spare_budget() const { return traced_ <= kMaxTraced / 2; }

  bool leads_to_group(const Stmt& stmt, const CallContext& at) {
    return callees_.leads_to_choice(stmt, at) || (has_spare_budget() && callees_.leads_to_costly_variant(stmt, at));
  }

  void trace_inlined(const Stmt& call, const Uniformity& uniformity, CallContext inside, ir::Block& out) {
    const InlinedCall inlined(function_, call, uniformity);
    inside.inlined = &inlined;
    trace_block(inlined.stmts(), inside, out);
  }

  void trace_block(const ir::Block& block, const CallContext& at, ir::Block& out) {
    for (const Stmt& stmt : block) {
      if (!paths_.now.is_reached) return;
      if (++traced_ <= kMaxTraced) {
        trace_stmt(stmt, at, out);
      } else {
        choices_.note_obstacle({Obstacle::Kind::Size, stmt.span}, {});
        give_up(stmt, out);
      }
    }
  }

  void trace_stmt(const Stmt& stmt, const CallContext& at, ir::Block& out) {
    if (callees_.is_choice(stmt, at) && trace_choice(stmt, at, out)) return;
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

  /// False if `stmt` is to be traced like any other.
  bool trace_choice(const Stmt& stmt, const CallContext& at, ir::Block& out) {
    if (const auto obstacle = stmt.kind == StmtKind::Dispatch ? values_.obstacle_to(stmt.selector()) : std::nullopt) {
      choices_.note_obstacle(*obstacle, stmt.span);
      values_.skip(stmt, *obstacle);
      return true;
    }
    if (choices_.passes_by(stmt, at, paths_)) return false;
    choices_.end_at(stmt, at, out);
    paths_.count_call();
    paths_.now = {};
    return true;
  }

  void trace_value(const Stmt& stmt, CallContext at, ir::Block& out) {
    if (callees_.is_costly_variant(stmt, at)) {
      choices_.note_call(stmt, paths_.now, out);
      paths_.count_call();
      at.is_in_costly_variant = true;
    }
    if (const Expr* call = whole_call(stmt)) {
      const Callees::Summary& callee = callees_.of(*call->function);
      const bool is_small = callee.size <= kMaxHelperSize;
      if (leads_to_group(stmt, at) || (is_small && !callee.is_plain && has_spare_budget())) {
        return trace_inlined(stmt, at.inlined->in_callee_of(stmt), at.in_callee_of(stmt), out);
      }
      if (!is_small || !callee.is_plain) return values_.skip(stmt, {Obstacle::Kind::Size, stmt.span});
    }
    if (values_.follow(stmt)) out.push_back(stmt);
  }

  void trace_branch(const Stmt& stmt, const CallContext& at, ir::Block& out) {
    if (is_assertion(stmt) && !callees_.leads_to_choice(stmt, at) && !paths_.has_jump_out(stmt)) return;
    if (const auto obstacle = values_.obstacle_to(stmt.operands[0])) return guess(stmt, *obstacle, at, out);

    const bool is_switch = stmt.kind == StmtKind::Switch;
    const bool is_total = !is_switch || ir::is_exhaustive(stmt);
    // An invalid tag may as well take the arm before.
    const bool drops_last =
        is_switch && is_total && stmt.arms.size() > 1 && merge::is_unreachable(stmt.arms.back().body);
    Stmt branch = stmt_like(stmt, stmt.kind == StmtKind::If ? StmtKind::If : StmtKind::Switch, stmt.operands);
    paths_.fork(stmt, at.inlined->condition_varies(stmt), is_total, stmt.arms.size() - (drops_last ? 1 : 0),
                [&](std::size_t i) {
                  trace_block(stmt.arms[i].body, at, branch.arms.emplace_back(ir::Arm{stmt.arms[i].values}).body);
                });
    if (is_total) branch.arms.back().values.clear();
    out.push_back(std::move(branch));
  }

  /// Takes the first arm that leads to a `poly fn`, or else passes over `stmt`.
  void guess(const Stmt& stmt, Obstacle why, const CallContext& at, ir::Block& out) {
    paths_.doubt_jumps(stmt, why);
    const auto arm =
        std::ranges::find_if(stmt.arms, [&](const ir::Arm& each) { return callees_.leads_to_choice(each.body, at); });
    if (arm != stmt.arms.end()) {
      choices_.note_obstacle(why, stmt.span);
      trace_block(arm->body, at, out);
    }
    if (paths_.now.is_reached) values_.skip(stmt, why);
  }

  /// The first round may show the variant. The others are never run.
  void trace_loop(const Stmt& loop, const CallContext& at, ir::Block& out) {
    const Obstacle why = {Obstacle::Kind::Loop, loop.span};
    if (!leads_to_group(loop, at)) return guess(loop, why, at, out);
    paths_.doubt_jumps(loop, why);
    CallContext inside = at;
    inside.times = in_all_rounds(at.times, loop);
    trace_labelled(loop, out, [&](ir::Block& body) {
      if (loop.kind == StmtKind::For) return trace_counted_round(loop, inside, body);
      trace_block(loop.body(), inside, body);
    });
    if (paths_.now.is_reached) values_.skip(loop, why);
  }

  /// As `counter = start; if start < end { … }`.
  void trace_counted_round(const Stmt& loop, const CallContext& at, ir::Block& out) {
    const Expr enters = ir::local(function_, ir::add_local(function_, {.type = types_.boolean(), .span = loop.span}));
    const Expr test = ir::make(loop.is_inclusive ? ir::Op::Le : ir::Op::Lt, enters.type, {loop.start(), loop.end()});
    trace_block(list_of(stmt_like(loop, StmtKind::Assign, {loop.counter(), loop.start()}),
                        stmt_like(loop, StmtKind::Assign, {enters, test})),
                at, out);
    if (!paths_.now.is_reached) return;
    if (const auto obstacle = values_.obstacle_to(enters)) return guess(loop, *obstacle, at, out);
    Stmt first = stmt_like(loop, StmtKind::If, {enters});
    first.arms.resize(2);
    paths_.fork(loop, at.inlined->condition_varies(loop), false, 1,
                [&](std::size_t) { trace_block(loop.body(), at, first.then_body()); });
    out.push_back(std::move(first));
  }

  void trace_labelled(const Stmt& stmt, ir::Block& out, const std::function<void(ir::Block&)>& trace_body) {
    Stmt block = stmt_like(stmt, StmtKind::Block);
    block.label = stmt.label;
    const auto doubt = paths_.enclose(stmt.label, [&] { trace_body(block.arms.emplace_back().body); });
    if (doubt && paths_.now.is_reached) values_.skip(stmt, *doubt);
    out.push_back(std::move(block));
  }

  void jump(ir::LabelId label, const Stmt& stmt, ir::Block& out) {
    out.emplace_back(stmt_like(stmt, StmtKind::Break)).label = label;
    paths_.jump(label);
  }

  /// A cell that faults may be in any group. But if the trace came here past a jump, it rather takes that.
  void give_up(const Stmt& stmt, ir::Block& out) {
    if (const auto label = paths_.doubted_block()) return jump(*label, stmt, out);
    return_group(function_, 0, stmt.span, out);
    paths_.now = {};
  }

  const ir::Function& kernel_;
  const Uniformity& uniformity_;
  Types& types_;
  Callees& callees_;
  PointsTo points_to_;
  Paths paths_;
  ValueTracker values_;
  ir::Function function_;
  Choices choices_;
  std::size_t traced_ = 0;
};

}  // namespace

Key trace_path(const TraceInputs& inputs) {
  Tracer tracer(inputs, {});
  Key key = tracer.trace();
  // Where nothing better follows, what is left to sort by is whether a cell makes such a call.
  OptionalCalls optional = tracer.choices().passed_in_vain();
  return optional.empty() ? std::move(key) : Tracer(inputs, std::move(optional)).trace();
}

}  // namespace polyc::middle::plan
