// Copies into a key those statements of a kernel that the key can run.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "base/ir/ir.h"
#include "middle/analysis/points_to.h"
#include "middle/plan/call_site.h"
#include "middle/plan/key.h"
#include "middle/plan/known_values.h"
#include "middle/plan/paths.h"

namespace polyc::middle::plan {

/// `ValueTracker` says which statements can be run, and `Paths` what holds where branches meet. A subclass says what
/// the key looks for, and gives cells their groups.
class Tracer {
 public:
  explicit Tracer(const TraceInputs& inputs);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  virtual ~Tracer() = default;

 protected:
  /// Sees each statement first, and may change how it is reached. True if that leaves nothing to trace.
  virtual bool take(const ir::Stmt& stmt, CallContext& at, ir::Block& out) = 0;
  /// Whether the key must look inside a call.
  virtual bool leads_to_group(const ir::Stmt& stmt, const CallContext& at) = 0;
  /// The arm of `stmt` that the key follows since it can't tell which a cell takes, or null.
  virtual const ir::Arm* arm_to_guess(const ir::Stmt& stmt, Obstacle why, const CallContext& at, ir::Block& out) = 0;
  virtual void trace_loop(const ir::Stmt& loop, const CallContext& at, ir::Block& out) = 0;
  /// Sees each `Assign` and `Evaluate` that isn't inlined, just before it is added to `out` if it `is_kept`.
  virtual void note_value(const ir::Stmt& /*stmt*/, bool /*is_kept*/, const CallContext& /*at*/, ir::Block& /*out*/) {}
  /// Sees each branch that the key makes too, after its arms and just before it is added to `out`.
  virtual void note_branch(const ir::Stmt& /*stmt*/, const CallContext& /*at*/, ir::Block& /*out*/) {}
  virtual void note_too_long(Obstacle why, ir::Block& out) = 0;

  void trace_kernel();
  void trace_block(std::span<const ir::Stmt> block, const CallContext& at, ir::Block& out);
  void trace_labelled(const ir::Stmt& stmt, ir::Block& out, const std::function<void(ir::Block&)>& trace_body);
  void guess(const ir::Stmt& stmt, Obstacle why, const CallContext& at, ir::Block& out);
  /// Side roads may use up half of the budget, so that the way to the choice is still traced after them.
  bool has_spare_budget() const;

  const TraceInputs& inputs_;
  PointsTo points_to_;
  Paths paths_;
  ValueTracker values_;
  ir::Function function_;

 private:
  void trace_inlined(const ir::Stmt& call, const Uniformity& uniformity, CallContext inside, ir::Block& out);
  void trace_stmt(const ir::Stmt& stmt, CallContext at, ir::Block& out);
  void trace_value(const ir::Stmt& stmt, const CallContext& at, ir::Block& out);
  void trace_branch(const ir::Stmt& stmt, const CallContext& at, ir::Block& out);
  void jump(ir::LabelId label, const ir::Stmt& stmt, ir::Block& out);
  void give_up(const ir::Stmt& stmt, ir::Block& out);

  std::size_t traced_ = 0;
};

}  // namespace polyc::middle::plan
