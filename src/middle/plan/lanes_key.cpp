#include "middle/plan/lanes_key.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/inliner.h"
#include "middle/plan/callees.h"
#include "middle/plan/mark_tracer.h"
#include "middle/spread/loops.h"

namespace polyc::middle::plan {
namespace {

bool calls_parallel_loop(const ir::Stmt& stmt) {
  const ir::Expr* call = whole_call(stmt);
  return call != nullptr && spread::is_parallel_loop(*call->function);
}

class CountTracer final : public MarkTracer {
 public:
  CountTracer(const TraceInputs& inputs, std::span<const ir::ParallelLoop> loops)
      : MarkTracer(inputs, calls_parallel_loop), loops_(loops) {}

  std::unique_ptr<ir::Function> trace() {
    function_.doc = "The lanes that the cell's parallel loops would like. It only picks a team, so it may be a guess.";
    const Type result = function_.result_type();
    longest_ = add_temporary(function_, ir::constant(result, 0), function_.span, function_.body);
    function_.locals[longest_.local_id()].name = "most";
    trace_kernel();
    if (!has_count_) function_.body.front().value() = ir::constant(result, Plan::kWarp);
    drop_after_last_count(function_.body);
    return_group(function_, 0, function_.span, function_.body);
    // One that gives up still knows of the loops before.
    ir::for_each_stmt(function_.body, [&](ir::Stmt& stmt) {
      if (stmt.kind == ir::StmtKind::Assign && ir::is_local(stmt.target(), 0)) stmt.value() = longest_;
    });
    prune_path(function_, points_to_);
    make_harmless(function_, inputs_.types);
    return std::make_unique<ir::Function>(std::move(function_));
  }

 private:
  void take_mark(const ir::Stmt& loop, ir::Block& out) override {
    const ir::Expr& count = loop.value().operands[1];
    const auto shared = std::ranges::find(loops_, loop.value().function, &ir::ParallelLoop::alone);
    if (shared != loops_.end() && !values_.obstacle_to(count)) {
      const auto named = [&](ir::Expr value) { return add_temporary(function_, std::move(value), loop.span, out); };
      const ir::Expr most = ir::constant(count.type, std::numeric_limits<std::int32_t>::max());
      const ir::Expr limited = named(ir::intrinsic(ir::Intrinsic::min, count.type, {named(count), most}));
      const ir::Expr narrow = named(ir::make(ir::Op::Cast, longest_.type, {limited}));
      const auto apply = [&](ir::Op op, const ir::Expr& left, std::uint32_t right) {
        return named(ir::make(op, left.type, {left, ir::constant(left.type, right)}));
      };
      const ir::Expr lanes = apply(ir::Op::Div, apply(ir::Op::Add, narrow, shared->items - 1), shared->items);
      out.push_back(stmt_like(loop, ir::StmtKind::Assign,
                              {longest_, ir::intrinsic(ir::Intrinsic::max, longest_.type, {longest_, lanes})}));
      has_count_ = true;
    }
    values_.skip(loop, {Obstacle::Kind::Loop, loop.span});
  }

  bool holds_count(const ir::Stmt& stmt) const {
    const auto in_arm = [&](const ir::Arm& arm) {
      return std::ranges::any_of(arm.body, [&](const ir::Stmt& inner) { return holds_count(inner); });
    };
    return (stmt.kind == ir::StmtKind::Assign && ir::is_local(stmt.target(), longest_.local_id())) ||
           std::ranges::any_of(stmt.arms, in_arm);
  }

  void drop_after_last_count(ir::Block& block) const {
    while (!block.empty() && !holds_count(block.back())) block.pop_back();
    if (block.empty()) return;
    for (ir::Arm& arm : block.back().arms) drop_after_last_count(arm.body);
  }

  std::span<const ir::ParallelLoop> loops_;
  ir::Expr longest_;
  bool has_count_ = false;
};

}  // namespace

std::unique_ptr<ir::Function> build_lanes_key(const ir::Kernel& kernel, std::span<const ir::ParallelLoop> loops,
                                              Costs& costs, Types& types) {
  Callees callees(*kernel.function, costs);
  const Uniformity all_varies;
  const ir::CallEffects effects;
  return CountTracer({kernel, &all_varies, effects, callees, costs, types}, loops).trace();
}

}  // namespace polyc::middle::plan
