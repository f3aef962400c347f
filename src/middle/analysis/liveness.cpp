#include "middle/analysis/liveness.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "middle/analysis/points_to.h"

namespace polyc::middle {

/// Walks backwards. Each step takes what is live after some code, and gives what is live before it.
class Liveness::Solver {
 public:
  using Set = SharedSets::Set;

  Solver(Liveness& result, const std::function<Accesses(const ir::Stmt&)>& accesses_of)
      : result_(result), sets_(result.sets_), accesses_of_(accesses_of) {}

  void solve(std::span<const ir::Stmt> block, const LiveAtExits& exits) {
    for (const auto& [label, live] : exits.breaks) at_breaks_[label] = with(SharedSets::kEmpty, live);
    for (const auto& [label, live] : exits.continues) at_continues_[label] = with(SharedSets::kEmpty, live);
    before(block, with(SharedSets::kEmpty, exits.end));
  }

 private:
  Set before(std::span<const ir::Stmt> block, Set live) {
    for (const ir::Stmt& stmt : std::views::reverse(block)) live = before(stmt, live);
    return live;
  }

  Set before(const ir::Stmt& stmt, Set after) {
    const Accesses own = accesses_of_(stmt);
    const Set head = ir::is_loop(stmt) ? at_head(stmt, own, after) : past_operands(stmt, after);
    Set live = head;
    for (const Variable variable : own.overwrites) live = sets_.without(live, variable);
    live = with(live, own.reads);
    if (unsettled_loops_ == 0) result_.live_[&stmt] = {live, after, head};
    return live;
  }

  Set past_operands(const ir::Stmt& stmt, Set after) {
    switch (stmt.kind) {
      case ir::StmtKind::Break: return at_breaks_[stmt.label];
      case ir::StmtKind::Continue: return at_continues_[stmt.label];
      case ir::StmtKind::Return:
      case ir::StmtKind::Unreachable: return SharedSets::kEmpty;
      case ir::StmtKind::Fault: return before(stmt.body(), SharedSets::kEmpty);
      case ir::StmtKind::Block: at_breaks_[stmt.label] = after; break;
      default: break;
    }
    const bool may_run_no_arm = stmt.arms.empty() || (stmt.kind == ir::StmtKind::Switch && !ir::is_exhaustive(stmt));
    Set live = may_run_no_arm ? after : SharedSets::kEmpty;
    for (const ir::Arm& arm : stmt.arms) live = sets_.either(live, before(arm.body, after));
    return live;
  }

  /// Going round again makes nothing live at the head that one round doesn't. So a first visit finds the head, and a
  /// second what holds inside, once the heads of all the loops around are known too.
  Set at_head(const ir::Stmt& loop, const Accesses& own, Set after) {
    const ir::Block& body = loop.body();
    at_breaks_[loop.label] = after;
    at_continues_[loop.label] = SharedSets::kEmpty;
    ++unsettled_loops_;
    Set head = with(before(body, SharedSets::kEmpty), own.reads_each_round);
    --unsettled_loops_;
    if (loop.kind == ir::StmtKind::For) head = sets_.either(head, after);
    at_continues_[loop.label] = head;
    if (unsettled_loops_ == 0) before(body, head);
    return head;
  }

  Set with(Set set, const std::vector<Variable>& variables) {
    for (const Variable variable : variables) set = sets_.with(set, variable);
    return set;
  }

  Liveness& result_;
  SharedSets& sets_;
  const std::function<Accesses(const ir::Stmt&)>& accesses_of_;
  std::unordered_map<ir::LabelId, Set> at_breaks_;
  std::unordered_map<ir::LabelId, Set> at_continues_;
  int unsettled_loops_ = 0;
};

Liveness::Liveness(std::span<const ir::Stmt> block, std::size_t variable_count,
                   const std::function<Accesses(const ir::Stmt&)>& accesses_of, const LiveAtExits& exits)
    : sets_(variable_count) {
  Solver(*this, accesses_of).solve(block, exits);
}

bool Liveness::is_live(Variable variable, Point point, const ir::Stmt& stmt) const {
  return sets_.contains(live_.at(&stmt).at(static_cast<std::size_t>(point)), variable);
}

std::vector<Variable> Liveness::live(Point point, const ir::Stmt& stmt) const {
  return sets_.members(live_.at(&stmt).at(static_cast<std::size_t>(point)));
}

namespace {

void add_locals_in(const ir::Expr& operand, const ir::Expr* left_out, std::vector<Variable>& locals) {
  ir::for_each_expr(operand, [&](const ir::Expr& expr) {
    if (expr.op == ir::Op::Local && &expr != left_out) locals.push_back(expr.local_id());
  });
}

Accesses accesses_by_name(const ir::Stmt& stmt) {
  Accesses accesses;
  const ir::Expr* written = ir::stores(stmt) ? &ir::root_of(stmt.target()) : nullptr;
  for (const ir::Expr& operand : stmt.operands) add_locals_in(operand, written, accesses.reads);
  if (written != nullptr && stmt.target().op == ir::Op::Local) add_locals_in(*written, nullptr, accesses.overwrites);
  if (stmt.kind == ir::StmtKind::Return && stmt.operands.empty()) accesses.reads.push_back(0);
  if (stmt.kind == ir::StmtKind::For) {
    for (const ir::Expr* bound : {&stmt.counter(), &stmt.end()})
      add_locals_in(*bound, nullptr, accesses.reads_each_round);
  }
  return accesses;
}

}  // namespace

LocalLiveness::LocalLiveness(const ir::Function& function, const ir::CallEffects& calls)
    : by_name_(function.body, function.locals.size(), accesses_by_name, {.end = {0}}) {
  PointsTo points_to(calls);
  points_to.learn_all(function.body);
  for (ir::LocalId id = 0; id < function.locals.size(); ++id) {
    const ir::Expr holder = ir::local(function, id);
    for (const Part& part : points_to.reach_of({&holder, 1})) borrowers_[part.storage.local].push_back(id);
  }
}

bool LocalLiveness::is_live(ir::LocalId id, Point point, const ir::Stmt& stmt) const {
  const auto is_named = [&](ir::LocalId each) { return by_name_.is_live(each, point, stmt); };
  const auto borrowers = borrowers_.find(id);
  return is_named(id) || (borrowers != borrowers_.end() && std::ranges::any_of(borrowers->second, is_named));
}

std::vector<ir::LocalId> LocalLiveness::live(Point point, const ir::Stmt& stmt) const {
  const std::vector<Variable> named = by_name_.live(point, stmt);
  std::set<ir::LocalId> all(named.begin(), named.end());
  for (const ir::LocalId id : std::views::keys(borrowers_)) {
    if (is_live(id, point, stmt)) all.insert(id);
  }
  return {all.begin(), all.end()};
}

}  // namespace polyc::middle
