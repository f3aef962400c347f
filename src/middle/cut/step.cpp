#include "middle/cut/step.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/rewrite.h"
#include "middle/simplify/passes.h"

namespace polyc::middle::cut {
namespace {

/// Fewer lanes than this leave a costly phase to its queue.
constexpr std::uint64_t kLeastCrowd = 12;

class StepBuilder {
 public:
  StepBuilder(PhaseGraph graph, const Sweep& sweep, const Frames& frames, const Crowd& crowd, Types& types)
      : graph_(std::move(graph)),
        sweep_(sweep),
        frames_(frames),
        crowd_(crowd),
        types_(types),
        unit_(graph_.function.result_type()),
        u32_(types.simple(TypeKind::U32)),
        phase_(add_local("phase", u32_)) {
    graph_.function.locals[0].type = u32_;
    kernel_params_.resize(graph_.function.param_count);
    std::iota(kernel_params_.begin(), kernel_params_.end(), 1);
  }

  std::vector<std::unique_ptr<ir::Function>> run() && {
    const Span span = graph_.function.span;
    const ir::Expr& relay = frames_.reference_to(Home::Relay);
    ir::Block body;
    if (size_of(relay.type->pointee()) != 0) {
      const ir::Expr storage = add_local("relayed", relay.type->pointee());
      body.push_back(ir::assignment({}, span, storage, ir::make(ir::Op::Zeroed, storage.type)));
      body.push_back(ir::assignment({}, span, relay, ir::make(ir::Op::Ref, relay.type, {storage})));
    }
    body.push_back(ir::assignment({}, span, phase_, crowd_.first));

    ir::Stmt beginning = {.kind = ir::StmtKind::Switch, .span = span, .operands = {crowd_.first}};
    ir::Block rest;
    for (std::size_t position = 0; position < graph_.phases.size(); ++position) {
      const Turn& turn = sweep_.turns[position];
      Phase& phase = graph_.phases[position];
      if (phase.is_door) continue;
      std::vector<ir::Expr> firsts = number_doors(phase);
      if (begins_step(phase)) firsts.push_back(number(turn.number));
      ir::Stmt run = ir::assignment({}, span, phase_, call_of(phase));
      if (!firsts.empty()) {
        beginning.arms.push_back({std::move(firsts), ir::list_of(std::move(run))});
        continue;
      }
      const ir::Expr meet = ir::intrinsic(ir::Intrinsic::meet_lanes, unit_);
      rest.push_back({.kind = ir::StmtKind::Evaluate, .span = span, .operands = {meet}});
      rest.push_back(when(is_due(turn), std::move(run)));
    }
    body.push_back(std::move(beginning));
    append(body, std::move(rest));
    body.push_back({.kind = ir::StmtKind::Return, .span = span, .operands = {phase_}});

    std::vector<ir::LocalId> params = kernel_params_;
    for (const ir::Expr& param : {frames_.reference_to(Home::Frame), frames_.reference_to(Home::Resident), crowd_.first,
                                  crowd_.lanes, crowd_.has_more}) {
      params.push_back(param.local_id());
    }
    add_function("step", span, std::move(body), params).doc =
        "Takes a warp's cells from their phases to the next ones that they must wait for, or to 0 if they are done.";
    return std::move(functions_);
  }

 private:
  ir::Expr add_local(const char* name, Type type) {
    return ir::local(type, ir::add_local(graph_.function, {name, type}));
  }
  ir::Expr number(std::uint64_t value) const { return ir::constant(u32_, value); }

  ir::Expr number_of(ir::LabelId label) const {
    if (label == graph_.done) return number(0);
    const auto position = std::ranges::find(graph_.phases, label, &Phase::label) - graph_.phases.begin();
    return number(sweep_.turns[static_cast<std::size_t>(position)].number);
  }

  /// Gives a prelude's arms the numbers of their doors, and returns those.
  std::vector<ir::Expr> number_doors(Phase& phase) const {
    std::vector<ir::Expr> numbers;
    for (const ir::LabelId door : phase.doors) {
      std::vector<ir::Expr>& values = phase.body.back().arms[numbers.size()].values;
      numbers.push_back(number_of(door));
      if (!values.empty()) values = {numbers.back()};
    }
    return numbers;
  }

  ir::Expr is_due(const Turn& turn) const {
    const auto test = [&](ir::Op op, ir::Expr left, ir::Expr right) {
      return ir::make(op, types_.boolean(), ir::list_of(std::move(left), std::move(right)));
    };
    ir::Expr has_come = test(ir::Op::Eq, phase_, number(turn.number));
    if (!turn.waits_for_lanes) return has_come;
    const ir::Expr is_crowded =
        test(ir::Op::Ge, ir::intrinsic(ir::Intrinsic::lanes_in_step, u32_), number(kLeastCrowd));
    return test(ir::Op::And, has_come,
                test(ir::Op::Or, test(ir::Op::Eq, crowd_.first, number(turn.number)), is_crowded));
  }

  /// Makes its function.
  ir::Expr call_of(Phase& phase) {
    ir::for_each_stmt(phase.body, [&](ir::Stmt& stmt) {
      const auto next = std::ranges::find(graph_.phases, stmt.label, &Phase::label);
      if (stmt.kind != ir::StmtKind::Break || (next == graph_.phases.end() && stmt.label != graph_.done)) return;
      stmt = {.kind = ir::StmtKind::Return, .span = stmt.span, .operands = {number_of(stmt.label)}};
    });

    std::vector<ir::LocalId> params = kernel_params_;
    for (const ir::Expr& reference : frames_.references) params.push_back(reference.local_id());
    params.insert(params.end(), {crowd_.first.local_id(), crowd_.lanes.local_id(), crowd_.has_more.local_id()});
    std::set<ir::LocalId> mentioned;
    ir::for_each_expr_in(phase.body, [&](const ir::Expr& expr) {
      if (expr.op == ir::Op::Local) mentioned.insert(expr.local_id());
    });
    std::erase_if(params, [&](ir::LocalId id) { return !mentioned.contains(id); });

    ir::Function& function = add_function(phase.name, phase.span, std::move(phase.body), params);
    tidy_up(function, calls_, types_);
    ir::Expr call = {.op = ir::Op::Call, .type = u32_, .function = &function};
    for (const ir::LocalId id : params) call.operands.push_back(ir::local(graph_.function, id));
    return call;
  }

  /// `body` and `params` have the locals of the graph.
  ir::Function& add_function(const std::string& name, Span span, ir::Block body,
                             const std::vector<ir::LocalId>& params) {
    const ir::Function& whole = graph_.function;
    ir::Function& function = *functions_.emplace_back(
        std::make_unique<ir::Function>(ir::Function{.source = whole.source,
                                                    .name = whole.name + ' ' + name,
                                                    .span = span,
                                                    .locals = {whole.locals[0]},
                                                    .param_count = static_cast<std::uint32_t>(params.size()),
                                                    .labels = whole.labels,
                                                    .body = std::move(body)}));
    std::map<ir::LocalId, ir::LocalId> renamed;
    const auto rename = [&](ir::LocalId id) {
      if (!renamed.contains(id)) renamed[id] = ir::add_local(function, whole.locals[id]);
      return renamed.at(id);
    };
    for (const ir::LocalId id : params) rename(id);
    ir::for_each_expr_in(function.body, [&](ir::Expr& expr) {
      if (expr.op == ir::Op::Local) expr.set_local_id(rename(expr.local_id()));
    });
    return function;
  }

  PhaseGraph graph_;
  const Sweep& sweep_;
  const Frames& frames_;
  const Crowd& crowd_;
  Types& types_;
  Type unit_;
  Type u32_;
  ir::Expr phase_;
  std::vector<ir::LocalId> kernel_params_;
  ir::CallEffects calls_;
  std::vector<std::unique_ptr<ir::Function>> functions_;
};

}  // namespace

std::vector<std::unique_ptr<ir::Function>> make_functions(PhaseGraph graph, const Sweep& sweep, const Frames& frames,
                                                          const Crowd& crowd, Types& types) {
  return StepBuilder(std::move(graph), sweep, frames, crowd, types).run();
}

}  // namespace polyc::middle::cut
