// Only the statements that hold a site are taken apart. The others are copied whole, with their jumps redirected.
#include <algorithm>
#include <deque>
#include <span>
#include <unordered_set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/loops.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/analysis/costs.h"
#include "middle/cut/phase_graph.h"
#include "middle/cut/stretches.h"

namespace polyc::middle::cut {
namespace {

/// A way out of a loop that costs this much waits for the other lanes that leave.
constexpr double kLeastExitCost = 8;

class Splitter {
 public:
  Splitter(const ir::Function& flat, const Sites& sites, Types& types)
      : flat_(flat), sites_(sites), types_(types), function_(flat) {
    function_.body.clear();
    done_ = ir::add_label(function_, {});
    find_holders(flat.body);
  }

  PhaseGraph run() && {
    Phase& start = add_phase(Phase::Kind::Start, "start", flat_.span);
    finish(lower(flat_.body, start.body), done_, flat_.span);
    return {std::move(function_), {std::move_iterator(phases_.begin()), std::move_iterator(phases_.end())}, done_};
  }

 private:
  bool find_holders(const ir::Block& block) {
    bool any = false;
    for (const ir::Stmt& stmt : block) {
      bool holds = sites_.loops.contains(&stmt);
      for (const ir::Arm& arm : stmt.arms) holds |= find_holders(arm.body) || sites_.arms.contains(&arm);
      if (holds) holders_.insert(&stmt);
      any |= holds;
    }
    return any;
  }

  Phase& add_phase(Phase::Kind kind, std::string name, Span span) {
    return phases_.emplace_back(Phase{kind, std::move(name), span, ir::add_label(function_, {}), depth_});
  }

  Phase& add_join(const ir::Stmt& stmt) {
    Phase& join = add_phase(Phase::Kind::Join, ir::is_loop(stmt) ? "after_loop" : "after_branch", stmt.span);
    join.follows_loop = ir::is_loop(stmt);
    return join;
  }

  static void finish(ir::Block& open, ir::LabelId next, Span span) {
    if (falls_through(open)) open.push_back(jump_to(next, span));
  }

  static bool falls_through(const ir::Block& block) {
    return block.empty() || ir::info_of(block.back().kind).flow == ir::Flow::MayGoOn;
  }

  /// Adds `stmts` to `out`, and returns the block in which the code after them goes.
  ir::Block& lower(std::span<const ir::Stmt> stmts, ir::Block& out) {
    ir::Block* open = &out;
    for (const ir::Stmt& stmt : stmts) {
      if (!falls_through(*open)) break;
      if (!holders_.contains(&stmt)) {
        append(*open, redirected({stmt}));
        continue;
      }
      Phase& after = add_join(stmt);
      if (ir::has_label(stmt)) breaks_[stmt.label] = after.label;
      if (stmt.kind == ir::StmtKind::Block) {
        finish(lower(stmt.body(), *open), after.label, stmt.span);
      } else if (ir::is_loop(stmt)) {
        lower_loop(stmt, *open, after.label);
      } else {
        lower_branch(stmt, *open, after.label);
      }
      open = &after.body;
    }
    return *open;
  }

  ir::Block redirected(ir::Block block) const {
    ir::for_each_stmt(block, [&](ir::Stmt& stmt) {
      const auto& targets = stmt.kind == ir::StmtKind::Break ? breaks_ : continues_;
      if (stmt.kind == ir::StmtKind::Return) {
        stmt = jump_to(done_, stmt.span);
      } else if (ir::is_jump(stmt) && targets.contains(stmt.label)) {
        stmt = jump_to(targets.at(stmt.label), stmt.span);
      }
    });
    return block;
  }

  void lower_branch(const ir::Stmt& branch, ir::Block& out, ir::LabelId after) {
    ir::Expr operand = branch.operands[0];
    if (ir::has_call(operand)) {
      // Then what the call changes can be stored before the branch.
      const ir::Expr choice = ir::local(operand.type, ir::add_local(function_, {"choice", operand.type}));
      out.push_back(assign(choice, std::exchange(operand, choice), branch));
    }
    ir::Stmt& head = out.emplace_back(ir::head_of(branch, {std::move(operand)}));
    head.arms.resize(branch.arms.size() + (ir::is_exhaustive(branch) ? 0 : 1));
    for (std::size_t i = 0; i < branch.arms.size(); ++i) {
      const ir::Arm& arm = branch.arms[i];
      head.arms[i].values = arm.values;
      ir::Block* body = &head.arms[i].body;
      if (sites_.arms.contains(&arm)) {
        const bool is_variant = arm.values.size() == 1 && arm.values[0].type->is(TypeKind::Variant);
        Phase& phase = add_phase(Phase::Kind::Arm, is_variant ? arm.values[0].text : "arm", arm.body[0].span);
        finish(*body, phase.label, branch.span);
        body = &phase.body;
      }
      finish(lower(arm.body, *body), after, branch.span);
    }
    if (!ir::is_exhaustive(branch)) finish(head.arms.back().body, after, branch.span);
  }

  void lower_loop(const ir::Stmt& loop, ir::Block& out, ir::LabelId after) {
    const bool is_whole = sites_.loops.contains(&loop);
    const std::uint32_t stretch = is_whole && !loop.is_inclusive ? rounds_in_stretch(loop.body(), depth_ != 0) : 1;
    Counting counting;
    if (loop.kind == ir::StmtKind::For) counting = count(loop, stretch > 1, out, after);
    ++depth_;
    Phase& head =
        add_phase(is_whole ? Phase::Kind::Rounds : Phase::Kind::Join, is_whole ? "rounds" : "round", loop.span);
    finish(out, head.label, loop.span);
    is_whole ? lower_rounds(loop, stretch, std::move(counting), head.body)
             : lower_cycle(loop, std::move(counting.latch), head);
    --depth_;
  }

  void lower_cycle(const ir::Stmt& loop, ir::Block latch, Phase& first) {
    Phase& last = add_phase(Phase::Kind::Join, "next_round", loop.span);
    continues_[loop.label] = last.label;
    last.body = std::move(latch);
    finish(last.body, first.label, loop.span);

    std::span<const ir::Stmt> body = loop.body();
    Phase* head = &first;
    if (loop.kind == ir::StmtKind::Loop && ir::exit_condition(loop) != nullptr) {
      // The test alone is small enough to be copied.
      head = &add_phase(Phase::Kind::Join, "round", loop.span);
      finish(lower(body.first(1), first.body), head->label, loop.span);
      body = body.subspan(1);
    }
    head->is_head = true;
    finish(lower(body, head->body), last.label, loop.span);
  }

  /// What takes the place of the head of a `For`.
  struct Counting {
    ir::Expr next;  ///< The counter's value when the loop is entered again.
    ir::Expr end;
    ir::Block latch;  ///< Goes on to the next round, or jumps out.
  };

  Counting count(const ir::Stmt& loop, bool is_in_stretches, ir::Block& out, ir::LabelId after) {
    const Type type = loop.counter().type;
    Counting counting = {is_in_stretches ? add_local("next", loop) : loop.counter(), loop.end()};
    out.push_back(assign(counting.next, loop.start(), loop));
    if (counting.end.op != ir::Op::Constant) {
      counting.end = add_local("end", loop);
      out.push_back(assign(counting.end, loop.end(), loop));
    }
    const auto leave_if = [&](ir::Op op) {
      return when(ir::make(op, types_.boolean(), {counting.next, counting.end}), jump_to(after, loop.span));
    };
    out.push_back(leave_if(loop.is_inclusive ? ir::Op::Gt : ir::Op::Ge));
    counting.latch.push_back(leave_if(ir::Op::Eq));
    if (is_in_stretches) return counting;
    const ir::Stmt step =
        assign(counting.next, ir::make(ir::Op::Add, type, {counting.next, ir::constant(type, 1)}), loop);
    counting.latch.insert(loop.is_inclusive ? counting.latch.end() : counting.latch.begin(), step);
    return counting;
  }

  /// Makes `loop { stretch; latch }`. The count of the lanes is added at its end later.
  void lower_rounds(const ir::Stmt& loop, std::uint32_t rounds, Counting counting, ir::Block& out) {
    ir::Block body = redirected(loop.body());
    move_exits_out(body);
    ir::Stmt stretch = make_stretch(function_, std::move(body), loop.label, rounds, loop.span, types_);

    ir::Stmt& whole = out.emplace_back(ir::stmt_like(loop, ir::StmtKind::Loop));
    whole.label = loop.label;
    ir::Block& cycle = whole.arms.emplace_back().body;
    if (rounds > 1 && loop.kind == ir::StmtKind::For) {
      // It stays a counted loop, which the C++ compiler can unroll so that its loads overlap.
      const Type type = counting.next.type;
      const ir::Expr most = ir::constant(type, rounds);
      const ir::Expr left = ir::make(ir::Op::Sub, type, {counting.end, counting.next});
      const ir::Expr stop = add_local("stop", loop);
      const ir::Expr is_long = ir::make(ir::Op::Gt, types_.boolean(), {left, most});
      const ir::Expr later = ir::make(ir::Op::Add, type, {counting.next, most});
      cycle.push_back(assign(stop, ir::make(ir::Op::Select, type, {is_long, later, counting.end}), loop));
      stretch.is_unrolled = false;
      stretch.operands = {loop.counter(), counting.next, stop};
      counting.latch.insert(counting.latch.begin(), assign(counting.next, stop, loop));
    }
    cycle.push_back(std::move(stretch));
    append(cycle, std::move(counting.latch));
  }

  void move_exits_out(ir::Block& block) {
    for (ir::Stmt& stmt : block) {
      if (ir::info_of(stmt.kind).reports) continue;
      for (ir::Arm& arm : stmt.arms) {
        const bool is_branch = stmt.kind == ir::StmtKind::If || stmt.kind == ir::StmtKind::Switch;
        if (is_branch && only_leaves(arm.body) && costs_.of(arm.body).alike >= kLeastExitCost) {
          Phase& exit = add_phase(Phase::Kind::Join, "last_round", arm.body[0].span);
          --exit.depth;
          exit.body = std::exchange(arm.body, {jump_to(exit.label, stmt.span)});
        } else {
          move_exits_out(arm.body);
        }
      }
    }
  }

  /// Whether all ways out of `block` lead to a phase.
  bool only_leaves(const ir::Block& block) const {
    if (block.empty() || block.back().kind != ir::StmtKind::Break) return false;
    std::unordered_set<ir::LabelId> allowed = {done_};
    for (const Phase& phase : phases_) allowed.insert(phase.label);
    return std::ranges::all_of(jumps_out_of(block),
                               [&](const ir::Stmt* jump) { return allowed.contains(jump->label); });
  }

  ir::Expr add_local(const char* name, const ir::Stmt& loop) {
    const Type type = loop.counter().type;
    return ir::local(type, ir::add_local(function_, {.name = name, .type = type, .span = loop.span}));
  }

  static ir::Stmt assign(ir::Expr place, ir::Expr value, const ir::Stmt& like) {
    return ir::assignment(like.origin, like.span, std::move(place), std::move(value));
  }

  const ir::Function& flat_;
  const Sites& sites_;
  Types& types_;
  ir::Function function_;
  ir::LabelId done_ = 0;
  std::deque<Phase> phases_;
  std::unordered_set<const ir::Stmt*> holders_;
  std::map<ir::LabelId, ir::LabelId> breaks_;  ///< From the label of a holder to that of a phase, as is the next.
  std::map<ir::LabelId, ir::LabelId> continues_;
  int depth_ = 0;  ///< Of loops.
  Costs costs_;
};

}  // namespace

PhaseGraph split(const ir::Function& flat, const Sites& sites, Types& types) {
  PhaseGraph graph = Splitter(flat, sites, types).run();
  close_cycles(graph, types);
  prune(graph);
  return graph;
}

}  // namespace polyc::middle::cut
