#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "middle/merge/structure.h"
#include "middle/plan/callees.h"
#include "middle/plan/divergence.h"
#include "middle/plan/expand_call.h"
#include "middle/plan/groups.h"
#include "middle/plan/key.h"
#include "middle/plan/knowledge.h"
#include "middle/simplify/rewrite.h"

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
         ((stmt.arms[0].body.empty() && faults(stmt.arms[1])) || (stmt.arms[1].body.empty() && faults(stmt.arms[0])));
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

/// What to do at a selector that is the same in every cell, but that only some cells reach.
enum class AtUniform : std::uint8_t { GoOn, Choose };

class Tracer {
 public:
  Tracer(const ir::Kernel& kernel, AtUniform at_uniform, Callees& callees, Costs& costs, Types& types, Memory& memory)
      : kernel_(*kernel.function),
        at_uniform_(at_uniform),
        types_(types),
        costs_(costs),
        callees_(callees),
        tracker_(memory),
        divergence_(memory, tracker_.now),
        function_(empty_key(kernel_, types)),
        groups_(function_),
        at_(callees.in_kernel()) {
    tracker_.now = {.is_reached = true, .last_calls = {Groups::kNoCall}, .may_lack_work = true};
    for (ir::LocalId id = 1; id <= kernel_.param_count; ++id) {
      memory.add_parameter(id, kernel_.locals[id].type);
      tracker_.know(id);
      divergence_.set_varying(id, properties_of(kernel.params[id - 1].kind).differs_by_cell());
    }
  }

  Key trace() {
    Expr call = {.op = ir::Op::Call, .function = &kernel_};
    for (ir::LocalId id = 1; id <= kernel_.param_count; ++id) call.operands.push_back(ir::local(function_, id));
    trace_block(
        expand_call(function_, {.kind = StmtKind::Evaluate, .span = kernel_.span, .operands = {std::move(call)}}),
        function_.body);

    if (key_.choices.empty() && alike_calls_.empty()) return std::move(key_);
    groups_.finish(tracker_.now.last_calls);
    key_.groups = groups_.count();
    key_.has_idle_cells = tracker_.now.may_be_idle;
    if (alike_calls_.empty() && key_.groups > 1) {
      key_.function = std::make_unique<ir::Function>(std::move(function_));
    } else {
      note_obstacle({has_uniform_selector_ || key_.groups > 1 ? Obstacle::Kind::Uniform : Obstacle::Kind::OneGroup},
                    {});
    }
    if (!alike_calls_.empty()) key_.choices = std::move(alike_calls_);
    return std::move(key_);
  }

  /// Whether it went on past a selector by `AtUniform::GoOn`, and found none that differs between cells.
  bool went_on_in_vain() const { return went_on_ && !has_own_selector_; }

 private:
  /// A `Block`, or a loop's first round, that is being traced.
  struct Open {
    ir::LabelId label = 0;
    Knowledge at_breaks;
    std::optional<Obstacle> doubt;            ///< Why a jump out of it had to be guessed.
    std::optional<Divergence::Mark> parting;  ///< The first branch at which only some cells may jump out of it.
  };

  /// Side roads may use up half of the budget, so that the way to the selector is still traced after them.
  bool has_spare_budget() const { return traced_ <= kMaxTraced / 2; }

  bool are_cells_together() const {
    return open_partings_ == 0 &&
           std::ranges::none_of(open_, [](const Open* open) { return open->parting.has_value(); });
  }

  bool leads_to_group(const Stmt& stmt) {
    return callees_.leads_to_choice(stmt, at_) ||
           (!is_in_noted_call_ && has_spare_budget() && callees_.leads_to_costly_variant(stmt, at_));
  }

  void trace_block(const ir::Block& block, ir::Block& out) {
    for (const Stmt& stmt : block) {
      if (!tracker_.now.is_reached) return;
      if (++traced_ <= kMaxTraced) {
        trace_stmt(stmt, out);
      } else {
        note_obstacle({Obstacle::Kind::Size, stmt.span}, {});
        give_up(stmt, out);
      }
    }
  }

  void trace_stmt(const Stmt& stmt, ir::Block& out) {
    if (callees_.is_choice(stmt, at_) && !passes_by(stmt)) return trace_choice(stmt, out);
    switch (stmt.kind) {
      case StmtKind::Assign:
      case StmtKind::Evaluate: return trace_value(stmt, out);
      case StmtKind::If:
      case StmtKind::Switch:
      case StmtKind::Dispatch: return trace_branch(stmt, out);
      case StmtKind::Block: return trace_labelled(stmt, stmt.arms[0].body, out);
      case StmtKind::Loop:
      case StmtKind::For: return trace_loop(stmt, out);
      case StmtKind::Break:
      case StmtKind::Continue: return jump(*find_open(stmt.label), stmt, out);
      case StmtKind::Fault:
      case StmtKind::Unreachable: return give_up(stmt, out);
      case StmtKind::Check: return trace_check(stmt, out);
      default: return;  // A message.
    }
  }

  /// The key can't test a reference, so it keeps the checks that stop the host's bytes from passing for one.
  void trace_check(const Stmt& check, ir::Block& out) {
    if (check.check != ir::CheckKind::Tag || out.empty() || out.back().kind != StmtKind::Assign) return;
    const std::vector<Expr>& read = out.back().operands;
    if (!ir::are_alike(read[0], check.operands[0]) || read[1].op != ir::Op::Tag) return;
    if (!ir::holds_reference(read[1].operands[0].type)) return;
    Stmt test = stmt_like(check, StmtKind::Switch, check.operands);
    test.arms = {{check.arms[0].values}, {}};
    return_group(function_, 0, check.span, test.arms[1].body);
    out.push_back(std::move(test));
  }

  /// Whether the trace goes on past a choice, because it can't tell apart the cells that reach it.
  bool passes_by(const Stmt& choice) {
    const bool is_selector = choice.kind == StmtKind::Dispatch;
    if (is_selector && tracker_.obstacle_to(choice.operands[0])) return false;
    if (is_selector && divergence_.varies(choice.operands[0])) {
      has_own_selector_ = true;
      return false;
    }
    if (are_cells_together()) {
      has_uniform_selector_ |= is_selector;
      alike_calls_.push_back(at_.site_of(choice));
      return true;
    }
    if (!is_selector || at_uniform_ == AtUniform::Choose) return false;
    went_on_ = true;
    key_.choices.push_back(at_.site_of(choice));
    return true;
  }

  void trace_choice(const Stmt& stmt, ir::Block& out) {
    if (stmt.kind != StmtKind::Dispatch) {
      const ir::Function& variant = *whole_call(stmt)->function;
      const double cost = costs_.of(variant).alike * at_.times;
      if (!groups_.has(variant)) key_.cost_of_parting += std::min(cost, costliest_fixed_);
      costliest_fixed_ = std::max(cost, costliest_fixed_);
      groups_.choose(&variant, stmt.span, out);
    } else if (const auto obstacle = tracker_.obstacle_to(stmt.operands[0])) {
      note_obstacle(*obstacle, stmt.span);
      return tracker_.skip(stmt, *obstacle);
    } else {
      Stmt choice = stmt_like(stmt, StmtKind::Switch, stmt.operands);
      for (const ir::Arm& arm : stmt.arms) {
        ir::Block& body = choice.arms.emplace_back(ir::Arm{arm.values}).body;
        groups_.choose(whole_call(arm.body[0])->function, stmt.span, body);
      }
      choice.arms.back().values.clear();
      out.push_back(std::move(choice));
    }
    key_.choices.push_back(at_.site_of(stmt));
    divergence_.count_call();
    tracker_.now = {};
  }

  void trace_value(const Stmt& stmt, ir::Block& out) {
    if (!is_in_noted_call_ && callees_.is_costly_variant(stmt, at_)) {
      tracker_.now.last_calls = {groups_.note_call(whole_call(stmt)->function, stmt.span, out)};
      divergence_.count_call();
      is_in_noted_call_ = true;
      trace_value(stmt, out);
      is_in_noted_call_ = false;
      return;
    }
    if (const Expr* call = whole_call(stmt)) {
      const Callees::Summary& callee = callees_.of(*call->function);
      const bool is_small = callee.size <= kMaxHelperSize;
      if (leads_to_group(stmt)) return trace_call(stmt, out);
      if (!is_small || (!callee.is_plain && !has_spare_budget())) {
        return tracker_.skip(stmt, {Obstacle::Kind::Size, stmt.span});
      }
      if (!callee.is_plain) return trace_call(stmt, out);
    }
    if (!tracker_.follow(stmt)) return;
    divergence_.follow(stmt);
    out.push_back(stmt);
  }

  void trace_call(const Stmt& stmt, ir::Block& out) {
    const Context caller = std::exchange(at_, at_.in_callee_of(stmt));
    trace_block(expand_call(function_, stmt), out);
    at_ = caller;
  }

  void trace_branch(const Stmt& stmt, ir::Block& out) {
    if (is_assertion(stmt) && !callees_.leads_to_choice(stmt, at_) && jumps_out_of(stmt).empty()) return;
    if (const auto obstacle = tracker_.obstacle_to(stmt.operands[0])) return guess(stmt, *obstacle, out);

    const Divergence::Mark start = divergence_.mark();
    if (!divergence_.varies(stmt.operands[0])) {
      trace_arms(stmt, out);
      return divergence_.leave(start);
    }
    for (Open* target : jumps_out_of(stmt)) target->parting = target->parting.value_or(start);
    ++open_partings_;
    trace_arms(stmt, out);
    --open_partings_;
    divergence_.rejoin(start);
  }

  void trace_arms(const Stmt& stmt, ir::Block& out) {
    const Knowledge before = tracker_.now;
    const bool is_total = stmt.kind != StmtKind::Switch || ir::is_exhaustive(stmt);
    Knowledge after = is_total ? Knowledge() : before;
    Stmt branch = stmt_like(stmt, stmt.kind == StmtKind::If ? StmtKind::If : StmtKind::Switch, stmt.operands);
    for (const ir::Arm& arm : stmt.arms) {
      // An invalid tag may as well take the arm before.
      if (stmt.kind == StmtKind::Switch && arm.values.empty() && stmt.arms.size() > 1 &&
          merge::is_unreachable(arm.body))
        break;
      tracker_.now = before;
      trace_block(arm.body, branch.arms.emplace_back(ir::Arm{arm.values}).body);
      after.meet(tracker_.now);
    }
    if (is_total) branch.arms.back().values.clear();
    tracker_.now = std::move(after);
    out.push_back(std::move(branch));
  }

  /// Takes the first arm that leads to a `poly fn`, or else passes over `stmt`.
  void guess(const Stmt& stmt, Obstacle why, ir::Block& out) {
    for (Open* target : jumps_out_of(stmt)) target->doubt = why;
    const auto arm =
        std::ranges::find_if(stmt.arms, [&](const ir::Arm& each) { return callees_.leads_to_choice(each.body, at_); });
    if (arm != stmt.arms.end()) {
      note_obstacle(why, stmt.span);
      trace_block(arm->body, out);
    }
    if (tracker_.now.is_reached) tracker_.skip(stmt, why);
  }

  /// The first round may show the variant. The others are never run.
  void trace_loop(const Stmt& stmt, ir::Block& out) {
    const Obstacle why = {Obstacle::Kind::Loop, stmt.span};
    if (!leads_to_group(stmt)) return guess(stmt, why, out);
    for (Open* target : jumps_out_of(stmt)) target->doubt = why;
    ir::Block round = stmt.arms[0].body;
    if (stmt.kind == StmtKind::For) {
      const Expr enters = ir::local(function_, ir::add_local(function_, {.type = types_.boolean(), .span = stmt.span}));
      const Expr test =
          ir::make(stmt.is_inclusive ? ir::Op::Le : ir::Op::Lt, enters.type, {stmt.operands[1], stmt.operands[2]});
      Stmt first = stmt_like(stmt, StmtKind::If, {enters});
      first.arms = {{.body = std::move(round)}, {}};
      round = list_of(stmt_like(stmt, StmtKind::Assign, {stmt.operands[0], stmt.operands[1]}),
                      stmt_like(stmt, StmtKind::Assign, {enters, test}), std::move(first));
    }
    const double outer_times = std::exchange(at_.times, in_all_rounds(at_.times, stmt));
    trace_labelled(stmt, round, out);
    at_.times = outer_times;
    if (tracker_.now.is_reached) tracker_.skip(stmt, why);
  }

  void trace_labelled(const Stmt& stmt, const ir::Block& body, ir::Block& out) {
    Stmt block = stmt_like(stmt, StmtKind::Block);
    block.label = stmt.label;
    Open open{stmt.label};
    const Divergence::Mark start = divergence_.mark();
    open_.push_back(&open);
    trace_block(body, block.arms.emplace_back().body);
    open_.pop_back();
    tracker_.now.meet(open.at_breaks);
    if (open.parting) divergence_.rejoin(*open.parting);
    divergence_.leave(start);
    if (open.doubt && tracker_.now.is_reached) tracker_.skip(stmt, *open.doubt);
    out.push_back(std::move(block));
  }

  void jump(Open& target, const Stmt& stmt, ir::Block& out) {
    out.emplace_back(stmt_like(stmt, StmtKind::Break)).label = target.label;
    // The cells that have left a block on the way don't make this jump.
    for (const Open* open : std::ranges::subrange(std::ranges::find(open_, &target), open_.end())) {
      if (!target.parting) target.parting = open->parting;
    }
    target.at_breaks.meet(std::exchange(tracker_.now, {}));
  }

  /// A cell that faults may be in any group. But if the trace came here past a jump, it rather takes that.
  void give_up(const Stmt& stmt, ir::Block& out) {
    for (Open* open : std::views::reverse(open_)) {
      if (open->doubt) return jump(*open, stmt, out);
    }
    return_group(function_, 0, stmt.span, out);
    tracker_.now = {};
  }

  Open* find_open(ir::LabelId label) const {
    const auto found = std::ranges::find(open_, label, &Open::label);
    return found == open_.end() ? nullptr : *found;
  }

  std::vector<Open*> jumps_out_of(const Stmt& stmt) const {
    std::vector<Open*> targets;
    const std::span<const Stmt> region(&stmt, 1);
    ir::for_each_stmt(region, [&](const Stmt& inner) {
      if (Open* target = ir::has_label(inner) ? find_open(inner.label) : nullptr) targets.push_back(target);
    });
    return targets;
  }

  void note_obstacle(Obstacle obstacle, Span selector) {
    if (key_.obstacle.kind != Obstacle::Kind::NoSelector) return;
    key_.obstacle = obstacle;
    key_.selector = selector;
  }

  const ir::Function& kernel_;
  AtUniform at_uniform_;
  Types& types_;
  Costs& costs_;
  Callees& callees_;
  Tracker tracker_;
  Divergence divergence_;
  ir::Function function_;
  Groups groups_;
  Context at_;
  Key key_;
  std::vector<Open*> open_;
  std::vector<CallSite*> alike_calls_;  ///< Choices that all cells make, and with one variant.
  std::size_t open_partings_ = 0;       ///< The branches around this point at which cells may go different ways.
  std::size_t traced_ = 0;
  double costliest_fixed_ = 0;
  bool has_uniform_selector_ = false;  ///< Among `alike_calls_`.
  bool has_own_selector_ = false;      ///< The key ends at one that differs between cells.
  bool went_on_ = false;
  bool is_in_noted_call_ = false;
};

}  // namespace

Key trace_path(const ir::Kernel& kernel, Callees& callees, Costs& costs, Types& types, Memory& memory) {
  Tracer tracer(kernel, AtUniform::GoOn, callees, costs, types, memory);
  Key key = tracer.trace();
  if (!tracer.went_on_in_vain()) return key;
  memory = {};
  return Tracer(kernel, AtUniform::Choose, callees, costs, types, memory).trace();
}

}  // namespace polyc::middle::plan
