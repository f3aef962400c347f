// Traces the way to a kernel's hints. A cell's key is that of the first that it meets.
#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/inliner.h"
#include "middle/plan/callees.h"
#include "middle/plan/hint_key.h"
#include "middle/plan/tracer.h"

namespace polyc::middle::plan {
namespace {

/// In statements. The user asked for this key, so it is worth more than one that the compiler thought of.
constexpr std::uint64_t kLongestHintHelper = 2000;
/// In bytes.
constexpr std::uint64_t kLargestCopy = 256;

bool holds_words(const ir::Stmt& stmt) {
  return gives_words(stmt) ||
         std::ranges::any_of(stmt.arms, [](const ir::Arm& arm) { return std::ranges::any_of(arm.body, holds_words); });
}

/// Ends the key wherever no hint can follow.
void end_after_last_hint(const ir::Function& key, ir::Block& block) {
  while (!block.empty() && !holds_words(block.back())) block.pop_back();
  if (!block.empty() && gives_words(block.back()))
    return block.push_back(stmt_like(block.back(), ir::StmtKind::Return));
  if (!block.empty()) {
    for (ir::Arm& arm : block.back().arms) end_after_last_hint(key, arm.body);
  }
  return_group(key, 0, key.span, block);
}

class HintTracer final : public Tracer {
 public:
  using Tracer::Tracer;

  HintKey trace() {
    function_.doc = "The key of the cell's hint. It only orders the cells, so it may be a guess.";
    trace_kernel();
    if (std::ranges::none_of(function_.body, holds_words))
      return {.obstacle = obstacle_.value_or(Obstacle::Kind::Size)};
    end_after_last_hint(function_, function_.body);
    prune_path(function_, points_to_);
    return {.function = std::make_unique<ir::Function>(std::move(function_)), .is_in_loop = is_in_loop_};
  }

 private:
  bool take(const ir::Stmt& stmt, CallContext& at, ir::Block& out) override {
    if (is_hint(stmt)) {
      end_at(stmt, out);
    } else if (stmt.kind == ir::StmtKind::Continue && heads_.contains(stmt.label)) {
      heads_[stmt.label].meet(std::exchange(paths_.now, {}));
      out.push_back(stmt);
    } else if (passes_own_element(stmt)) {
      pass_copy(stmt, at, out);
    } else {
      return false;
    }
    return true;
  }

  /// One whose argument can't be known is passed over, since a later one may serve.
  void end_at(const ir::Stmt& hint, ir::Block& out) {
    if (const auto obstacle = values_.obstacle_to(hint.value().operands[0])) return note_obstacle(*obstacle);
    return_words(function_, hint, inputs_.types, out);
    is_in_loop_ |= loops_entered_ != 0;
    paths_.now = {};
  }

  /// Whether `stmt` gives the kernel a small element of the cell's own, to write.
  bool passes_own_element(const ir::Stmt& stmt) const {
    if (stmt.kind != ir::StmtKind::Assign || stmt.value().op != ir::Op::Local) return false;
    const ir::LocalId id = stmt.value().local_id();
    if (id == 0 || id > function_.param_count) return false;
    const ir::KernelParam& param = inputs_.kernel.params[id - 1];
    const poly::ParamProperties& kind = properties_of(param.kind);
    return kind.is_per_cell() && kind.is_written() && size_of(param.element) <= kLargestCopy;
  }

  /// With a copy, the key can follow what the kernel writes there.
  void pass_copy(const ir::Stmt& stmt, const CallContext& at, ir::Block& out) {
    ir::Block copying;
    const ir::Expr copy = add_temporary(function_, ir::deref(stmt.value()), stmt.span, copying);
    copying.push_back(stmt_like(stmt, stmt.kind, {stmt.target(), ir::make(ir::Op::Ref, stmt.value().type, {copy})}));
    trace_block(copying, at, out);
  }

  bool leads_to_group(const ir::Stmt& stmt, const CallContext& /*at*/) override {
    const Callees::Summary& callee = inputs_.callees.of(*stmt.value().function);
    return hints_.leads_to_hint(stmt) || (callee.size <= kLongestHintHelper && !callee.is_plain && has_spare_budget());
  }

  const ir::Arm* arm_to_guess(const ir::Stmt& stmt, Obstacle /*why*/, const CallContext& /*at*/,
                              ir::Block& /*out*/) override {
    const auto arm = std::ranges::find_if(stmt.arms, [&](const auto& each) { return hints_.leads_to_hint(each.body); });
    return arm != stmt.arms.end() ? &*arm : nullptr;
  }

  void note_too_long(Obstacle why, ir::Block& /*out*/) override { note_obstacle(why); }
  void note_obstacle(Obstacle why) { obstacle_ = obstacle_.value_or(why.kind); }

  void trace_loop(const ir::Stmt& loop, const CallContext& at, ir::Block& out) override {
    if (hints_.leads_to_hint(loop)) return trace_first_round(loop, at, out);
    const Path before = paths_.now;
    if (const std::optional<Obstacle> obstacle = trace_all_rounds(loop, at, out)) {
      paths_.now = before;
      guess(loop, *obstacle, at, out);
    }
  }

  /// A counted loop is taken to have one.
  void trace_first_round(const ir::Stmt& loop, const CallContext& at, ir::Block& out) {
    ++loops_entered_;
    trace_labelled(loop, out, [&](ir::Block& body) {
      if (loop.kind == ir::StmtKind::For) {
        trace_block(list_of(stmt_like(loop, ir::StmtKind::Assign, {loop.counter(), loop.start()})), at, body);
      }
      trace_block(loop.body(), at, body);
    });
    --loops_entered_;
    if (paths_.now.is_reached) values_.skip(loop, {Obstacle::Kind::Loop, loop.span});
  }

  /// Goes through the loop until what is known at its head stays the same. Fails if the key can't tell when it ends.
  std::optional<Obstacle> trace_all_rounds(const ir::Stmt& loop, const CallContext& at, ir::Block& out) {
    const bool is_counted = loop.kind == ir::StmtKind::For;
    if (is_counted) {
      for (const ir::Expr* bound : {&loop.start(), &loop.end()}) {
        if (auto obstacle = values_.obstacle_to(*bound)) return obstacle;
      }
      values_.know(loop.counter().local_id());
    }
    points_to_.learn_all({&loop, 1});
    while (has_spare_budget()) {
      const Path head = heads_[loop.label] = paths_.now;
      ir::Stmt kept = stmt_like(loop, loop.kind, loop.operands);
      const std::optional<Obstacle> doubt = paths_.enclose(loop.label, [&] {
        trace_block(loop.body(), at, kept.arms.emplace_back().body);
        heads_[loop.label].meet(std::exchange(paths_.now, is_counted ? head : Path()));
      });
      if (doubt) return doubt;
      const KnownValues& known = heads_[loop.label].known;
      if (known.is_assigned != head.known.is_assigned || known.spoiled != head.known.spoiled) {
        paths_.now = heads_[loop.label];
        continue;
      }
      kept.label = loop.label;
      kept.is_inclusive = loop.is_inclusive;
      kept.is_unrolled = loop.is_unrolled;
      out.push_back(std::move(kept));
      // Pruning may drop the loop.
      if (!paths_.now.is_reached) return_group(function_, 0, loop.span, out);
      return std::nullopt;
    }
    return Obstacle{Obstacle::Kind::Size, loop.span};
  }

  HintFinder hints_;
  std::map<ir::LabelId, Path> heads_;  ///< Of the loops that the key runs: what holds there, by all the ways.
  std::optional<Obstacle::Kind> obstacle_;
  std::size_t loops_entered_ = 0;  ///< For their first rounds, around this point.
  bool is_in_loop_ = false;
};

}  // namespace

HintKey trace_hints(const TraceInputs& inputs) { return HintTracer(inputs).trace(); }

}  // namespace polyc::middle::plan
