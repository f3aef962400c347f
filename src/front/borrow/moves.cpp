// Walks forwards from each event that leaves a place empty, until something fills it again.
#include "front/borrow/moves.h"

#include <algorithm>
#include <optional>
#include <string>

#include "front/borrow/codes.h"
#include "front/borrow/walker.h"

namespace polyc::borrow {
namespace {

class MoveChecker {
 public:
  MoveChecker(const Subject& subject, const FlowGraph& graph, Reported& reported)
      : subject_(subject), graph_(graph), reported_(reported), walker_(graph) {}

  void run() {
    for (AccessId id = 0; id < graph_.accesses.size(); ++id) {
      if (at(id).kind == AccessKind::Move) reported_[id] = report_if_immovable(at(id));
    }
    for (ir::LocalId local = 1; local < graph_.by_local.size(); ++local) {
      std::vector<AccessId> uses;
      for (const AccessId id : graph_.by_local[local]) {
        if (!at(id).is_definition()) uses.push_back(id);
      }
      // Lowering fills a temporary before each use, so it takes two uses to go wrong.
      if (uses.size() > (subject_.is_temporary(local) ? 1 : 0)) {
        if (!subject_.is_temporary(local)) check_initialization(local, uses.back());
        check_uses_after_moves(uses);
      }
      if (!subject_.local(local).is_mutable) check_single_assignment(local);
    }
  }

 private:
  const Access& at(AccessId id) const { return graph_.accesses[id]; }

  bool report_if_immovable(const Access& move) const {
    const Place& place = move.place;
    const auto is_in_sequence = [](const ir::Expr* step) {
      return is_dynamic(*step) || (step->op != ir::Op::Deref && step->base().type->is(TypeKind::Slice));
    };
    const auto element = std::ranges::find_if(place.steps, is_in_sequence);
    const auto deref = std::ranges::find(place.steps, ir::Op::Deref, &ir::Expr::op);
    if (element != place.steps.end()) {
      const Type sequence = (*element)->base().type;
      report_immovable(codes::kMoveOutOfIndex, move,
                       fmt::format("type `{}`, a non-copy {}", to_string(sequence),
                                   sequence->is(TypeKind::Array) ? "array" : "slice"));
    } else if (deref != place.steps.end()) {
      const std::string moved = describe(subject_, place, "");
      report_immovable(codes::kMoveOutOfBorrow, move,
                       fmt::format("{}{}a {} reference", moved, moved.empty() ? "" : ", which is behind ",
                                   place.is_behind_shared_reference() ? "shared" : "mutable"));
    } else if (place.is_static()) {
      report_immovable(codes::kMoveOutOfBorrow, move, "static item " + name(place));
    } else {
      return false;
    }
    return true;
  }

  /// All that the patterns of one `match` or `let` move is one mistake, in the matched expression.
  void report_immovable(Code code, const Access& move, const std::string& source) const {
    const ir::Expr& target = move.stmt->operands[0];
    const bool is_binding = target.op == ir::Op::Local && !subject_.function.locals[target.local_id()].name.empty() &&
                            subject_.function.locals[target.local_id()].span == move.stmt->span;
    const Span span = is_binding ? move.place.written_span() : move.span;
    Diagnostic& diagnostic = subject_.diagnostics().error(code, span, "cannot move out of {}", source);
    if (is_binding) {
      diagnostic.label(move.stmt->span, why_it_moves(move)).help("match a reference to it, or bind with `ref`");
    } else {
      diagnostic.caret(why_it_moves(move)).help("borrow it with `&`, or clone it");
    }
  }

  void check_initialization(ir::LocalId local, AccessId last_use) {
    walker_.reset();
    std::optional<AccessId> first;
    for (const AccessId id : graph_.by_local[local]) {
      if (at(id).kind != AccessKind::Live) continue;
      const std::vector<AccessId> uses = uses_of_hole(id, last_use);
      if (!uses.empty() && (!first || uses.front() < *first)) first = uses.front();
    }
    if (first) report_uninitialized(at(*first));
  }

  void check_uses_after_moves(const std::vector<AccessId>& uses) {
    // Moves of one place share their walk: a block that one of them reached has nothing new to say.
    const Place* walked = nullptr;
    for (const AccessId id : uses) {
      if (at(id).kind != AccessKind::Move || at(id).place.derefs() != 0 || at(id).place.is_indexed()) continue;
      const Place& moved = at(id).place;
      if (walked == nullptr || !covers(*walked, moved) || !covers(moved, *walked)) walker_.reset();
      walked = &moved;
      const std::vector<AccessId> wrong = uses_of_hole(id, uses.back());
      if (!wrong.empty()) report_use_after_move(blamed_use(wrong), at(id));
    }
  }

  /// Marks every use that may find the place of `emptying` still empty, and gives those that had no error yet, in
  /// order.
  std::vector<AccessId> uses_of_hole(AccessId emptying, AccessId last_use) {
    const Place& hole = at(emptying).place;
    std::vector<AccessId> uses;
    walker_.walk_until(emptying, last_use, [&](AccessId id) {
      const Access& access = at(id);
      if (access.is_storage() || (access.kind == AccessKind::Write && covers(access.place, hole))) return false;
      if (!overlap(hole, access.place)) return true;

      if (!reported_[id]) uses.push_back(id);
      reported_[id] = true;
      // Another move of all of it answers for what follows.
      return access.kind != AccessKind::Move || !covers(access.place, hole);
    });
    std::ranges::sort(uses);
    return uses;
  }

  /// The one that rustc blames for a move: a later use takes the place of an earlier, unless it is of the same or more.
  const Access& blamed_use(const std::vector<AccessId>& uses) const {
    const Access* blamed = &at(uses.front());
    for (const AccessId id : uses) {
      if (at(id).stmt->span != blamed->stmt->span && !covers(at(id).place, blamed->place)) blamed = &at(id);
    }
    return *blamed;
  }

  void check_single_assignment(ir::LocalId local) {
    std::vector<AccessId> writes;
    for (const AccessId id : graph_.by_local[local]) {
      if (at(id).kind == AccessKind::Write && at(id).is_definition()) writes.push_back(id);
    }
    const auto start =
        std::ranges::find_if(graph_.by_local[local], [&](AccessId id) { return at(id).kind != AccessKind::Dead; });
    if (writes.size() == 1 && at(*start).block == at(writes[0]).block) return;
    walker_.reset();
    for (const AccessId first : writes) {
      walker_.walk_until(first, writes.back(), [&](AccessId id) {
        if (!at(id).is_definition()) return true;
        if (!at(id).is_storage() && !reported_[id]) {
          reported_[id] = true;
          report_second_assignment(at(id), at(first));
        }
        return false;
      });
    }
  }

  void report_uninitialized(const Access& use) const {
    const ir::LocalId local = use.place.local();
    const std::string variable = name(use.place.prefix(0));
    const bool is_ever_assigned = std::ranges::any_of(graph_.by_local[local], [&](AccessId id) {
      return at(id).kind == AccessKind::Write && at(id).is_definition() &&
             (at(id).point < use.point || id >= graph_.blocks[use.block].earliest_reachable);
    });
    const char* state = is_ever_assigned ? "is possibly uninitialized" : "isn't initialized";
    const std::string message = use.kind == AccessKind::Write && use.place.derefs() == 0
                                    ? fmt::format("partially assigned binding {} isn't fully initialized", variable)
                                    : fmt::format("used binding {} {}", variable, state);
    error(codes::kUninitialized, use, message)
        .caret(fmt::format("{} is used here, but it {}", variable, state))
        .label(subject_.local(local).span, "binding declared here but left uninitialized");
  }

  void report_use_after_move(const Access& use, const Access& move) const {
    const bool is_partial = move.place.steps.size() > use.place.steps.size();
    const char* action = use.is_borrow() ? "borrow of" : "use of";
    if (use.kind == AccessKind::Write && use.place.derefs() == 0) action = "assign to part of";
    const std::string moved = describe(subject_, is_partial ? use.place : move.place, "");
    const std::string message =
        fmt::format("{} {}moved value{}{}", action, is_partial ? "partially " : "", moved.empty() ? "" : ": ", moved);
    const std::string where = fmt::format("value {}moved {}here{}", is_partial ? "partially " : "",
                                          move.capture.closure != nullptr ? "into a closure " : "",
                                          &use <= &move ? ", in a previous iteration of the loop" : "");
    Diagnostic& diagnostic = error(codes::kUseAfterMove, use, message).note(why_it_moves(move));
    if (use.span == move.span) {
      diagnostic.caret(where);
    } else {
      diagnostic.caret(fmt::format("value {} here after the move", use.is_borrow() ? "borrowed" : "used"));
      diagnostic.label(move.span, where);
    }
  }

  void report_second_assignment(const Access& second, const Access& first) const {
    const ir::LocalId id = second.place.local();
    const ir::Local& local = subject_.local(id);
    const char* what = subject_.is_param(id) ? "to immutable argument" : "twice to immutable variable";
    Diagnostic& diagnostic =
        error(codes::kAssignedTwice, second, fmt::format("cannot assign {} `{}`", what, local.name));
    if (!subject_.is_param(id) && first.span != second.span) {
      diagnostic.label(first.span, fmt::format("first assignment to `{}`", local.name));
    }
    diagnostic.fix("make this binding mutable", {local.span.file, local.span.begin, local.span.begin}, "mut ");
  }

  std::string why_it_moves(const Access& move) const {
    return fmt::format("the move occurs because {} has type `{}`, which does not implement `Copy`",
                       describe(subject_, move.place, "the value"), to_string(move.place.type()));
  }

  std::string name(const Place& place) const { return describe(subject_, place); }

  Diagnostic& error(Code code, const Access& access, const std::string& message) const {
    return subject_.diagnostics().error(code, access.span, "{}", message);
  }

  const Subject& subject_;
  const FlowGraph& graph_;
  Reported& reported_;
  Walker walker_;
};

}  // namespace

void check_moves(const Subject& subject, const FlowGraph& graph, Reported& reported) {
  MoveChecker(subject, graph, reported).run();
}

}  // namespace polyc::borrow
