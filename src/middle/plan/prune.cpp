#include <algorithm>
#include <cstddef>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/plan/key.h"

namespace polyc::middle::plan {
namespace {

/// Walks backwards, which meets each use before what it needs, except in the next round of a loop.
class Pruner {
 public:
  Pruner(const ir::Function& key, const PointsTo& points_to) : points_to_(points_to), kept_after_(key.labels.size()) {}

  void prune(ir::Block& block) {
    ir::Block kept;
    for (ir::Stmt& stmt : std::views::reverse(block)) {
      if (!is_needed(stmt)) continue;
      ++kept_;
      for (const ir::Expr& operand : stmt.operands) need_all_in(operand);
      kept.push_back(std::move(stmt));
    }
    std::ranges::reverse(kept);
    block = std::move(kept);
  }

 private:
  bool is_needed(ir::Stmt& stmt) {
    if (stmt.kind == ir::StmtKind::Return || stmt.kind == ir::StmtKind::Continue) return true;
    if (ir::is_loop(stmt)) return is_loop_needed(stmt);
    if (stmt.kind == ir::StmtKind::Break) return kept_ != kept_after_[stmt.label];
    if (stmt.kind == ir::StmtKind::Assign) {
      return std::ranges::any_of(points_to_.parts_of(stmt.target()),
                                 [&](const Part& part) { return needed_.contains(part.storage); });
    }
    const std::size_t kept_before = kept_;
    if (stmt.kind == ir::StmtKind::Block) kept_after_[stmt.label] = kept_;
    for (ir::Arm& arm : stmt.arms) prune(arm.body);
    return kept_ != kept_before;
  }

  bool is_loop_needed(ir::Stmt& loop) {
    // To give up inside it is no reason to run it.
    std::set<ir::LabelId> own_labels = {loop.label};
    bool has_use = false;
    ir::for_each_stmt(loop.body(), [&](ir::Stmt& stmt) {
      if (ir::info_of(stmt.kind).label == ir::LabelUse::Defines) own_labels.insert(stmt.label);
      const bool leaves = stmt.kind == ir::StmtKind::Break && !own_labels.contains(stmt.label);
      const bool computes = stmt.kind == ir::StmtKind::Assign && !ir::is_local(stmt.target(), 0);
      has_use = has_use || ((leaves || computes) && is_needed(stmt));
    });
    if (!has_use) return false;
    kept_after_[loop.label] = kept_++;
    const ir::Block whole = loop.body();
    for (std::size_t known = 0; known != needed_.size();) {
      known = needed_.size();
      prune(loop.body() = whole);
    }
    return true;
  }

  void need_all_in(const ir::Expr& operand) {
    ir::for_each_expr(operand, [&](const ir::Expr& expr) {
      if (!expr.is_place()) return;
      for (const Part& part : points_to_.parts_of(expr)) needed_.insert(part.storage);
    });
  }

  const PointsTo& points_to_;
  std::set<Storage> needed_ = {Storage{0}};
  std::size_t kept_ = 0;
  std::vector<std::size_t> kept_after_;  ///< By label: how many statements were kept after its block.
};

}  // namespace

void prune_path(ir::Function& key, const PointsTo& points_to) { Pruner(key, points_to).prune(key.body); }

}  // namespace polyc::middle::plan
