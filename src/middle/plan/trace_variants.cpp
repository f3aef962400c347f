// Traces a key that ends at the kernel's costliest call of a `poly fn`.
#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/rewrite.h"
#include "middle/plan/callees.h"
#include "middle/plan/choices.h"
#include "middle/plan/inlined_call.h"
#include "middle/plan/key.h"
#include "middle/plan/tracer.h"

namespace polyc::middle::plan {
namespace {

using ir::Expr;
using ir::Stmt;
using ir::StmtKind;

/// `Choices` says where the key ends.
class VariantTracer final : Tracer {
 public:
  VariantTracer(const TraceInputs& inputs, OptionalCalls wanted)
      : Tracer(inputs), callees_(inputs.callees), choices_(function_, inputs.costs, std::move(wanted)) {}

  Key trace() {
    paths_.now.last_calls = {Groups::kNoCall};
    paths_.now.may_lack_work = true;
    trace_kernel();
    Key key = choices_.finish(paths_.now);
    if (paths_.now.may_be_idle) key.work_of_some = callees_.costliest_variant();
    if (key.function != nullptr) prune_path(*key.function, points_to_);
    return key;
  }

  const Choices& choices() const { return choices_; }

 private:
  bool take(const Stmt& stmt, CallContext& at, ir::Block& out) override {
    if (callees_.is_choice(stmt, at) && trace_choice(stmt, at, out)) return true;
    if (callees_.is_costly_variant(stmt, at)) {
      choices_.note_call(stmt, paths_.now, out);
      paths_.count_call();
      at.is_in_costly_variant = true;
    }
    return false;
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

  bool leads_to_group(const Stmt& stmt, const CallContext& at) override {
    return callees_.leads_to_choice(stmt, at) || (has_spare_budget() && callees_.leads_to_costly_variant(stmt, at));
  }

  /// The first that leads to a `poly fn`.
  const ir::Arm* arm_to_guess(const Stmt& stmt, Obstacle why, const CallContext& at, ir::Block& /*out*/) override {
    const auto arm =
        std::ranges::find_if(stmt.arms, [&](const ir::Arm& each) { return callees_.leads_to_choice(each.body, at); });
    if (arm == stmt.arms.end()) return nullptr;
    choices_.note_obstacle(why, stmt.span);
    return &*arm;
  }

  void note_too_long(Obstacle why, ir::Block& /*out*/) override { choices_.note_obstacle(why, {}); }

  /// The first round may show the variant. The others are never run.
  void trace_loop(const Stmt& loop, const CallContext& at, ir::Block& out) override {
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
    const Type boolean = inputs_.types.boolean();
    const Expr enters = ir::local(function_, ir::add_local(function_, {.type = boolean, .span = loop.span}));
    const Expr test = ir::make(loop.is_inclusive ? ir::Op::Le : ir::Op::Lt, boolean, {loop.start(), loop.end()});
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

  Callees& callees_;
  Choices choices_;
};

}  // namespace

Key trace_variants(const TraceInputs& inputs) {
  VariantTracer tracer(inputs, {});
  Key key = tracer.trace();
  // Where nothing better follows, what is left to sort by is whether a cell makes such a call.
  OptionalCalls optional = tracer.choices().passed_in_vain();
  return optional.empty() ? std::move(key) : VariantTracer(inputs, std::move(optional)).trace();
}

}  // namespace polyc::middle::plan
