#include "middle/cut/frames.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/index_type.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/support/rounding.h"
#include "middle/analysis/liveness.h"
#include "middle/cut/pieces.h"

namespace polyc::middle::cut {
namespace {

/// A larger piece would cost too much to copy in each phase.
constexpr std::uint64_t kMostCopiedSize = 64;
constexpr std::uint64_t kMostRecomputedSize = 16;

using PieceSet = std::set<PieceId>;

struct PhaseFacts {
  std::vector<PieceId> live;  ///< At its start, in rising order.
  PieceSet read;
  PieceSet touched;
  PieceSet written;
};

/// One field of a home. Pieces of one type share it if no phase starts with two of them live.
struct Berth {
  Home home = Home::Frame;
  std::string name;
  Type type = nullptr;
  std::set<std::size_t> phases = {};  ///< At whose start it is in use. It is never shared if there are none.
  ir::Expr place = {};
};

/// From the widest to the narrowest, so that there is no padding whichever size an `Index` has.
bool stands_before(const Berth* a, const Berth* b) {
  const auto rank = [](Type type) {
    return type->is(TypeKind::Variant) ? 7 : 2 * align_of(type) - (ir::is_index(type) ? 1 : 0);
  };
  return std::pair(rank(b->type), a) < std::pair(rank(a->type), b);
}

class FrameBuilder {
 public:
  FrameBuilder(PhaseGraph& graph, const Sweep& sweep, const FrameContext& context)
      : graph_(graph),
        sweep_(sweep),
        context_(context),
        pieces_(graph, context.fleeting),
        facts_(graph.phases.size()) {}

  Frames run() && {
    find_facts();
    pin_what_must_stay();
    for (const PieceId piece : crossing_) place(piece);
    Frames frames = {.kept = std::move(kept_)};
    for (const Home home : kHomes) frames.references.at(static_cast<std::size_t>(home)) = lay_out(home);
    for (std::size_t position = 0; position < graph_.phases.size(); ++position) {
      add_loads_and_stores(position);
      if (graph_.phases[position].kind == Phase::Kind::Rounds) hold_elements(position);
      use_pinned_places(graph_.phases[position].body);
    }
    copy_pinned_arguments();
    return frames;
  }

 private:
  void find_facts() {
    for (std::size_t position = 0; position < facts_.size(); ++position) {
      PhaseFacts& facts = facts_[position];
      ir::for_each_stmt(graph_.phases[position].body, [&](const ir::Stmt& stmt) {
        const Touches& touches = pieces_.touches_of(stmt);
        facts.written.insert(touches.writes.begin(), touches.writes.end());
        facts.read.insert(touches.accesses.reads.begin(), touches.accesses.reads.end());
        facts.read.insert(touches.accesses.reads_each_round.begin(), touches.accesses.reads_each_round.end());
      });
      facts.touched = facts.read;
      facts.touched.insert(facts.written.begin(), facts.written.end());
    }

    const LiveAtExits exits = live_at_phases(graph_, pieces_);
    for (std::size_t position = 1; position < facts_.size(); ++position) {
      facts_[position].live = exits.breaks.at(graph_.phases[position].label);
    }
    for (const PhaseFacts& facts : facts_) {
      for (const PieceId piece : facts.live) {
        if (!context_.given.contains(pieces_.owner_of(piece))) crossing_.insert(piece);
      }
    }
  }

  bool is_pinned(PieceId piece) const { return pinned_.contains({pieces_.owner_of(piece)}); }

  std::optional<ir::Expr> formula_for(PieceId piece) const {
    const bool is_small = size_of(pieces_.place_of(piece).type) <= kMostRecomputedSize;
    return is_small && !is_pinned(piece) ? pieces_.formula_for(piece) : std::nullopt;
  }

  /// A reference that is stored, and not made anew in each phase, needs its target to stay where it is.
  void pin_what_must_stay() {
    for (bool is_new = true; std::exchange(is_new, false);) {
      for (const PieceId piece : crossing_) {
        if (size_of(pieces_.place_of(piece).type) > kMostCopiedSize)
          is_new |= pin({pieces_.owner_of(piece)}, Kept::Way::Large);
        if (formula_for(piece)) continue;
        for (const Holding& holding : pieces_.holdings_of(piece)) is_new |= pin(holding, Kept::Way::ReferredTo);
      }
    }
  }

  bool pin(const Holding& holding, Kept::Way why) {
    if (!pinned_.try_emplace(holding, berths_.size()).second) return false;
    const ir::Local& local = graph_.function.locals[holding.local];
    berths_.push_back({Home::Resident, local.name, holding.is_pointee ? local.type->pointee() : local.type});
    kept_.push_back({why, local.name});
    return true;
  }

  void place(PieceId piece) {
    if (is_pinned(piece)) return;
    if (std::optional<ir::Expr> formula = formula_for(piece)) {
      formulas_.emplace(piece, std::move(*formula));
      kept_.push_back({Kept::Way::Recomputed, pieces_.name_of(piece)});
      return;
    }
    Berth own = {Home::Relay, pieces_.name_of(piece), pieces_.place_of(piece).type};
    for (std::size_t position = 0; position < facts_.size(); ++position) {
      if (std::ranges::binary_search(facts_[position].live, piece)) own.phases.insert(position);
    }
    own.home = home_for(piece, own.phases);
    if (own.home != Home::Relay) {
      kept_.push_back({own.home == Home::Frame ? Kept::Way::InFrame : Kept::Way::SeldomUsed, own.name});
    }
    const auto is_free = [&](const Berth& berth) {
      return berth.home == own.home && berth.type == own.type && !berth.phases.empty() &&
             std::ranges::none_of(own.phases, [&](std::size_t position) { return berth.phases.contains(position); });
    };
    const auto shared = std::ranges::find_if(berths_, is_free);
    berth_of_[piece] = static_cast<std::size_t>(shared - berths_.begin());
    shared == berths_.end() ? berths_.push_back(std::move(own)) : shared->phases.merge(own.phases);
  }

  Home home_for(PieceId piece, const std::set<std::size_t>& live_phases) const {
    const auto uses = [&](std::size_t position) { return facts_[position].touched.contains(piece); };
    const auto uses_often = [&](std::size_t position) { return sweep_.turns[position].is_repeated && uses(position); };
    std::size_t waits = 0;
    std::size_t waits_for_use = 0;
    for (const std::size_t position : live_phases) {
      const Turn& turn = sweep_.turns[position];
      if (!turn.is_queued) continue;
      ++waits;
      waits_for_use += !turn.is_repeated || uses(position) || std::ranges::any_of(turn.may_follow, uses_often) ? 1 : 0;
    }
    if (waits == 0) return Home::Relay;
    return context_.scheduler == Phases::Pool && 2 * waits_for_use < waits ? Home::Resident : Home::Frame;
  }

  /// Returns a reference to the record.
  ir::Expr lay_out(Home home) {
    constexpr std::array kNames = {"frame", "resident", "relay"};
    constexpr std::array kTypeNames = {"Frame", "Resident", "Relay"};
    std::vector<Berth*> own;
    for (Berth& berth : berths_) {
      if (berth.home == home) own.push_back(&berth);
    }
    std::ranges::sort(own, stands_before);

    Record& record = *context_.module.records.emplace_back(std::make_unique<Record>());
    record.name = graph_.function.name + ' ' + kTypeNames.at(static_cast<std::size_t>(home));
    record.cases.emplace_back();
    for (const Berth* berth : own) {
      record.add_field(berth->name.empty() ? "value" : berth->name, berth->type);
      record.has_index |= ir::is_index(berth->type);
    }

    const Type type = context_.types.ref(context_.types.record(record), true);
    const ir::LocalId id = ir::add_local(graph_.function, {kNames.at(static_cast<std::size_t>(home)), type});
    for (std::size_t i = 0; i < own.size(); ++i)
      own[i]->place = ir::field(own[i]->type, ir::deref(ir::local(type, id)), i);
    return ir::local(type, id);
  }

  void add_loads_and_stores(std::size_t position) {
    Phase& phase = graph_.phases[position];
    const PhaseFacts& facts = facts_[position];
    PieceSet changed;
    std::ranges::copy_if(facts.written, std::inserter(changed, changed.end()),
                         [&](PieceId piece) { return berth_of_.contains(piece); });
    add_stores(phase.body, changed);

    ir::Block loads;
    for (const PieceId piece : facts.live) {
      if (!facts.touched.contains(piece) || !crossing_.contains(piece) || is_pinned(piece)) continue;
      const ir::Expr& value = formulas_.contains(piece) ? formulas_.at(piece) : berths_[berth_of_.at(piece)].place;
      loads.push_back(ir::assignment({}, phase.span, pieces_.place_of(piece), value));
    }
    append(loads, std::move(phase.body));
    phase.body = std::move(loads);
  }

  /// Those of `changed` that are live wherever `stmt` leads. Nothing unless all that it does is to leave its phase.
  std::optional<PieceSet> needed_after(const ir::Stmt& stmt, PieceSet changed) const {
    if (stmt.kind == ir::StmtKind::Break) {
      const auto next = std::ranges::find(graph_.phases, stmt.label, &Phase::label);
      if (next == graph_.phases.end()) return std::nullopt;
      const std::vector<PieceId>& live = facts_[static_cast<std::size_t>(next - graph_.phases.begin())].live;
      std::erase_if(changed, [&](PieceId piece) { return !std::ranges::binary_search(live, piece); });
      return changed;
    }
    const bool is_branch = stmt.kind == ir::StmtKind::If || stmt.kind == ir::StmtKind::Switch;
    if (!is_branch || !ir::is_exhaustive(stmt) || ir::has_call(stmt.operands[0])) return std::nullopt;
    std::optional<PieceSet> needed;
    for (const ir::Arm& arm : stmt.arms) {
      if (arm.body.size() == 1 && arm.body[0].kind == ir::StmtKind::Unreachable) continue;
      needed = arm.body.size() == 1 ? needed_after(arm.body[0], needed.value_or(changed)) : std::nullopt;
      if (!needed) break;
    }
    return needed;
  }

  /// Stores stand before a choice among phases, and not in its arms, so that it needs no branch.
  void add_stores(ir::Block& block, const PieceSet& changed) {
    ir::Block out;
    for (ir::Stmt& stmt : block) {
      PieceSet left = changed;
      for (const PieceId piece : needed_after(stmt, changed).value_or(PieceSet())) {
        out.push_back(ir::assignment({}, stmt.span, berths_[berth_of_.at(piece)].place, pieces_.place_of(piece)));
        left.erase(piece);
      }
      for (ir::Arm& arm : stmt.arms) add_stores(arm.body, left);
      out.push_back(std::move(stmt));
    }
    block = std::move(out);
  }

  /// A C++ compiler keeps `*total += x` in a register throughout a plain loop, but not in one that can pause. So the
  /// phase works on a copy of such an element, unless a reference to the element itself may come or go.
  void hold_elements(std::size_t position) {
    const PhaseFacts& facts = facts_[position];
    std::set<ir::LocalId> params;
    for (const PieceId piece : facts.written) {
      const ir::LocalId param = pieces_.owner_of(piece);
      const auto is_stored_reference = [&](PieceId other) {
        return !formulas_.contains(other) && pieces_.may_refer_to_element(other, param);
      };
      // An array may not fit registers, and a `bool` would lose the byte that the host gave it.
      const Type type = pieces_.place_of(piece).type;
      const bool is_updated = pieces_.is_in_element(piece) && facts.read.contains(piece) && type->is_number();
      if (is_updated && std::ranges::none_of(crossing_, is_stored_reference)) params.insert(param);
    }
    for (const ir::LocalId param : params) hold_element(graph_.phases[position], facts, param);
  }

  void hold_element(Phase& phase, const PhaseFacts& facts, ir::LocalId param) {
    const ir::Local given = graph_.function.locals[param];
    const ir::Expr copy =
        ir::local(given.type->pointee(), ir::add_local(graph_.function, {"own " + given.name, given.type->pointee()}));
    const auto use_copy = [&](ir::Expr& expr) {
      if (ir::is_local(expr, param)) expr = ir::make(ir::Op::Ref, given.type, {copy});
      if (expr.op == ir::Op::Deref && expr.operand().op == ir::Op::Ref) ir::replace(expr, expr.operand().operand());
    };
    ir::for_each_expr_in(phase.body, use_copy);

    ir::Block loads;
    ir::Block stores;
    for (const PieceId piece : facts.touched) {
      if (!pieces_.is_in_element(piece) || pieces_.owner_of(piece) != param) continue;
      ir::Expr in_copy = pieces_.place_of(piece);
      ir::for_each_expr(in_copy, use_copy);
      loads.push_back(ir::assignment({}, phase.span, in_copy, pieces_.place_of(piece)));
      if (facts.written.contains(piece))
        stores.push_back(ir::assignment({}, phase.span, pieces_.place_of(piece), in_copy));
    }
    rewrite_stmts(phase.body, [&](ir::Stmt& stmt, ir::Block& out) {
      const bool is_to_phase = std::ranges::find(graph_.phases, stmt.label, &Phase::label) != graph_.phases.end();
      if (stmt.kind == ir::StmtKind::Break && (is_to_phase || stmt.label == graph_.done)) append(out, stores);
      out.push_back(std::move(stmt));
    });
    phase.body.insert(phase.body.begin(), loads.begin(), loads.end());
  }

  void use_pinned_places(ir::Block& body) {
    ir::for_each_stmt(body, [&](ir::Stmt& stmt) {
      if (stmt.kind != ir::StmtKind::For || !pinned_.contains({stmt.counter().local_id()})) return;
      const ir::Local local = graph_.function.locals[stmt.counter().local_id()];
      const ir::Expr counter = ir::local(local.type, ir::add_local(graph_.function, local));
      stmt.body().insert(stmt.body().begin(), ir::assignment({}, stmt.span, stmt.counter(), counter));
      stmt.counter() = counter;
    });
    ir::for_each_expr_in(body, [&](ir::Expr& expr) {
      if (expr.op != ir::Op::Local) return;
      if (const auto whole = pinned_.find({expr.local_id()}); whole != pinned_.end()) {
        expr = berths_[whole->second].place;
      } else if (const auto pointee = pinned_.find({expr.local_id(), true}); pointee != pinned_.end()) {
        expr = ir::make(ir::Op::Ref, expr.type, {berths_[pointee->second].place});
      }
    });
  }

  void copy_pinned_arguments() {
    Phase& start = graph_.phases[0];
    for (const auto& [holding, berth] : pinned_) {
      if (!context_.given.contains(holding.local)) continue;
      const ir::Expr argument = ir::local(graph_.function, holding.local);
      start.body.insert(start.body.begin(), ir::assignment({}, start.span, berths_[berth].place,
                                                           holding.is_pointee ? ir::deref(argument) : argument));
    }
  }

  PhaseGraph& graph_;
  const Sweep& sweep_;
  const FrameContext& context_;
  Pieces pieces_;
  std::vector<PhaseFacts> facts_;
  PieceSet crossing_;  ///< Live at the start of some phase, and not given.
  std::vector<Berth> berths_;
  std::map<Holding, std::size_t> pinned_;  ///< To its berth, as is the next.
  std::map<PieceId, std::size_t> berth_of_;
  std::map<PieceId, ir::Expr> formulas_;
  std::vector<Kept> kept_;
};

}  // namespace

Frames add_frames(PhaseGraph& graph, const Sweep& sweep, const FrameContext& context) {
  return FrameBuilder(graph, sweep, context).run();
}

}  // namespace polyc::middle::cut
