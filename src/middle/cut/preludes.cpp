#include "middle/cut/preludes.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/effects.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/cut/pieces.h"

namespace polyc::middle::cut {
namespace {

/// Of a frame, in bytes.
constexpr std::uint64_t kLeastSaving = 8;

/// Some statements of a block that ends in a choice among arms, which are better run after the wait.
struct Deferral {
  ir::Block* block = nullptr;
  std::vector<std::size_t> stmts;  ///< Their positions, from the last to the first.
  std::vector<std::size_t> arms;   ///< The positions of their phases.
};

/// What some statements do, with all inside them.
struct Deeds {
  std::set<PieceId> reads;
  std::set<PieceId> writes;
  ir::Effects effects;

  void add(const Deeds& more) {
    reads.insert(more.reads.begin(), more.reads.end());
    writes.insert(more.writes.begin(), more.writes.end());
    effects |= more.effects;
  }

  bool may_follow(const Deeds& later) const {
    const auto overlap = [](const std::set<PieceId>& a, const std::set<PieceId>& b) {
      return std::ranges::any_of(a, [&](PieceId piece) { return b.contains(piece); });
    };
    return effects.is_removable() && effects.may_follow(later.effects) && !overlap(writes, later.reads) &&
           !overlap(writes, later.writes) && !overlap(reads, later.writes);
  }
};

class DeferralFinder {
 public:
  DeferralFinder(PhaseGraph& graph, const std::set<ir::LocalId>& fleeting)
      : graph_(graph),
        whole_(graph.as_one_function()),
        effects_(whole_, calls_),
        pieces_(graph, fleeting),
        exits_(live_at_phases(graph, pieces_)) {
    ir::for_each_stmt(whole_.body, [&](const ir::Stmt& stmt) {
      if (stmt.kind == ir::StmtKind::Break) ++jumps_[stmt.label];
    });
  }

  std::optional<Deferral> find() {
    for (Phase& phase : graph_.phases) {
      if (std::optional<Deferral> found = find_in(phase.body, pieces_.liveness_in(phase, exits_))) return found;
    }
    return std::nullopt;
  }

 private:
  std::optional<Deferral> find_in(ir::Block& block, const Liveness& liveness) {
    Deferral deferral = {&block};
    if (block.size() > 1 && find_arms(block.back(), deferral.arms) && deferral.arms.size() > 1) {
      choose_stmts(deferral, liveness);
      if (!deferral.stmts.empty()) return deferral;
    }
    for (ir::Stmt& stmt : block) {
      for (ir::Arm& arm : stmt.arms) {
        if (std::optional<Deferral> found = find_in(arm.body, liveness)) return found;
      }
    }
    return std::nullopt;
  }

  /// False unless all that `stmt` does is to choose among arms to which nothing else leads.
  bool find_arms(const ir::Stmt& stmt, std::vector<std::size_t>& arms) const {
    if (stmt.kind == ir::StmtKind::Break) {
      const auto next = std::ranges::find(graph_.phases, stmt.label, &Phase::label);
      arms.push_back(static_cast<std::size_t>(next - graph_.phases.begin()));
      return next != graph_.phases.end() && next->kind == Phase::Kind::Arm && !next->is_door &&
             jumps_.at(stmt.label) == 1;
    }
    if (stmt.kind != ir::StmtKind::If && stmt.kind != ir::StmtKind::Switch) {
      return stmt.kind == ir::StmtKind::Unreachable;
    }
    return ir::is_exhaustive(stmt) && std::ranges::all_of(stmt.arms, [&](const ir::Arm& arm) {
             return arm.body.size() == 1 && find_arms(arm.body[0], arms);
           });
  }

  /// Goes back from the choice, over all that could be put off, and stops where the least would have to be kept.
  void choose_stmts(Deferral& deferral, const Liveness& liveness) const {
    std::set<PieceId> kept;
    std::uint64_t least = 0;
    for (const std::size_t arm : deferral.arms) {
      const std::vector<PieceId>& live = exits_.breaks.at(graph_.phases[arm].label);
      kept.insert(live.begin(), live.end());
      least = std::max(least, bytes_kept({live.begin(), live.end()}));
    }
    const std::uint64_t as_it_is = least;

    const ir::Block& block = *deferral.block;
    Deeds staying = deeds_of(block.back());
    std::vector<std::size_t> movable;
    for (std::size_t position = block.size() - 1; position-- > 0;) {
      // It may leave for a phase that needs what comes before it.
      if (!jumps_out_of(std::span(block).subspan(position, 1)).empty()) break;
      const Deeds deeds = deeds_of(block[position]);
      if (!deeds.may_follow(staying)) {
        staying.add(deeds);
        continue;
      }
      movable.push_back(position);
      kept.insert(deeds.reads.begin(), deeds.reads.end());
      for (const PieceId piece : deeds.writes) {
        if (!liveness.is_live(piece, Point::Before, block[position])) kept.erase(piece);
      }
      if (bytes_kept(kept) >= least) continue;
      least = bytes_kept(kept);
      if (least + kLeastSaving <= as_it_is) deferral.stmts = movable;
    }
  }

  Deeds deeds_of(const ir::Stmt& outer) const {
    Deeds deeds;
    const std::span whole(&outer, 1);
    ir::for_each_stmt(whole, [&](const ir::Stmt& stmt) {
      const Touches& touches = pieces_.touches_of(stmt);
      deeds.reads.insert(touches.accesses.reads.begin(), touches.accesses.reads.end());
      deeds.reads.insert(touches.accesses.reads_each_round.begin(), touches.accesses.reads_each_round.end());
      deeds.writes.insert(touches.writes.begin(), touches.writes.end());
      deeds.effects |= effects_.of_stmt(stmt);
    });
    deeds.effects.remove(ir::Effect::Jumps);
    return deeds;
  }

  std::uint64_t bytes_kept(const std::set<PieceId>& live) const {
    std::uint64_t bytes = 0;
    for (const PieceId piece : live) {
      const bool is_free = ir::is_parameter(whole_, pieces_.owner_of(piece)) || pieces_.formula_for(piece);
      bytes += is_free ? 0 : size_of(pieces_.place_of(piece).type);
    }
    return bytes;
  }

  PhaseGraph& graph_;
  ir::Function whole_;
  ir::CallEffects calls_;
  ir::EffectAnalysis effects_;
  Pieces pieces_;
  LiveAtExits exits_;
  std::map<ir::LabelId, std::size_t> jumps_;
};

void add_prelude(PhaseGraph& graph, const Deferral& deferral, const ir::Expr& first) {
  ir::Block& block = *deferral.block;
  const Span span = block.back().span;
  Phase prelude = {Phase::Kind::Prelude, "arms", span, ir::add_label(graph.function, {})};
  for (const std::size_t position : deferral.stmts) {
    prelude.body.insert(prelude.body.begin(), std::move(block[position]));
    block.erase(block.begin() + static_cast<std::ptrdiff_t>(position));
  }

  ir::Stmt choice = {.kind = ir::StmtKind::Switch, .span = span, .operands = {first}};
  for (const std::size_t position : deferral.arms) {
    Phase& arm = graph.phases[position];
    // `make_functions` fills in the door's number.
    choice.arms.push_back({{ir::constant(first.type, 0)}, std::exchange(arm.body, {jump_to(prelude.label, arm.span)})});
    arm.is_door = true;
    prelude.doors.push_back(arm.label);
  }
  choice.arms.back().values.clear();
  prelude.body.push_back(std::move(choice));
  graph.phases.push_back(std::move(prelude));
}

}  // namespace

void add_preludes(PhaseGraph& graph, const std::set<ir::LocalId>& fleeting, const ir::Expr& first) {
  while (const std::optional<Deferral> deferral = DeferralFinder(graph, fleeting).find()) {
    add_prelude(graph, *deferral, first);
  }
}

}  // namespace polyc::middle::cut
