#include "back/emit/device/declarations.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"

namespace polyc::emit {
namespace {

using ir::Expr;
using ir::LocalId;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// Numbers statements in the order of the text.
using Position = std::uint32_t;

struct Range {
  Position first = std::numeric_limits<Position>::max();
  Position last = 0;

  bool is_empty() const { return first > last; }
  bool holds(Range other) const { return first <= other.first && other.last <= last; }
};

struct StmtExtent {
  const Stmt* stmt = nullptr;
  Position parent = 0;
  Position end = 0;  ///< The last statement inside it.
  Range block;
};

/// How references may pass between locals, in any order. A node is a local, or a statement that mixes several.
class Flows {
 public:
  explicit Flows(std::size_t locals) : sources_(locals) {}

  void add(const Stmt& stmt) {
    const std::size_t mix = sources_.size();
    sources_.emplace_back();
    const auto take = [&](std::size_t local, bool may_be_filled) {
      sources_[mix].push_back(local);
      if (may_be_filled) sources_[local].push_back(mix);
    };
    for (const Expr& operand : stmt.operands) {
      ir::for_each_expr(operand, [&](const Expr& expr) {
        if (expr.op == Op::Local && ir::holds_reference(expr.type))
          take(expr.local_id(), ir::can_store_reference(expr.type));
        const auto borrowed = expr.op == Op::Ref ? ir::owner_of(expr.operand()) : std::nullopt;
        if (borrowed) take(*borrowed, ir::can_store_reference(expr.type));
      });
    }
    if (stmt.kind != StmtKind::Assign || !ir::holds_reference(stmt.target().type)) return;
    if (const auto owner = ir::owner_of(stmt.target())) sources_[*owner].push_back(mix);
  }

  /// For each local, the first in `holders` that it flows to, or is.
  std::vector<LocalId> first_holders(const std::vector<LocalId>& holders) const {
    constexpr LocalId kNone = std::numeric_limits<LocalId>::max();
    std::vector<LocalId> found(sources_.size(), kNone);
    std::vector<std::size_t> stack;
    for (const LocalId holder : holders) {
      stack.push_back(holder);
      while (!stack.empty()) {
        const std::size_t node = stack.back();
        stack.pop_back();
        if (found[node] != kNone) continue;
        found[node] = holder;
        stack.insert(stack.end(), sources_[node].begin(), sources_[node].end());
      }
    }
    return found;
  }

 private:
  std::vector<std::vector<std::size_t>> sources_;
};

bool mentions(const Expr& expr, LocalId id) {
  return ir::is_local(expr, id) ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions(operand, id); });
}

class DeclarationPlacer {
 public:
  explicit DeclarationPlacer(const ir::Function& function)
      : function_(function), uses_(function.locals.size()), flows_(function.locals.size()) {
    number(function.body, 0);
  }

  Declarations place() const {
    std::vector<LocalId> ids(uses_.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::ranges::sort(ids, std::less(), [&](LocalId id) { return uses_[id].first; });
    const std::vector<LocalId> earliest = flows_.first_holders(ids);
    std::ranges::sort(ids, std::greater(), [&](LocalId id) { return uses_[id].last; });
    const std::vector<LocalId> latest = flows_.first_holders(ids);

    const std::vector<ir::LocalUsage> usage = ir::count_usage(function_);
    Declarations declarations;
    for (LocalId id = 0; id < uses_.size(); ++id) {
      if (ir::is_parameter(function_, id) || uses_[id].is_empty()) continue;
      const Range needed = usage[id].is_borrowed ? Range{uses_[earliest[id]].first, uses_[latest[id]].last} : uses_[id];
      Position at = uses_[id].first;
      while (!extents_[at].block.holds(needed)) at = extents_[at].parent;
      if (can_declare(extents_[at], id, needed)) {
        declarations.declaring.insert(extents_[at].stmt);
      } else {
        declarations.before[extents_[at].stmt].push_back(id);
      }
    }
    return declarations;
  }

 private:
  void number(const ir::Block& block, Position parent) {
    const auto first = static_cast<Position>(extents_.size());
    for (const Stmt& stmt : block) {
      const auto position = static_cast<Position>(extents_.size());
      extents_.push_back({&stmt, parent});
      flows_.add(stmt);
      for (const Expr& operand : stmt.operands) {
        ir::for_each_expr(operand, [&](const Expr& expr) {
          if (expr.op == Op::Local)
            uses_[expr.local_id()] = {std::min(uses_[expr.local_id()].first, position), position};
        });
      }
      for (const ir::Arm& arm : stmt.arms) number(arm.body, position);
      extents_[position].end = static_cast<Position>(extents_.size() - 1);
    }
    for (Position at = first; at < extents_.size(); at = extents_[at].end + 1) {
      extents_[at].block = {first, static_cast<Position>(extents_.size() - 1)};
    }
  }

  static bool can_declare(const StmtExtent& extent, LocalId id, Range needed) {
    const Stmt& stmt = *extent.stmt;
    if (!ir::stores(stmt) || !ir::is_local(stmt.target(), id)) return false;
    if (stmt.kind == StmtKind::For && needed.last > extent.end) return false;
    return std::none_of(stmt.operands.begin() + 1, stmt.operands.end(),
                        [&](const Expr& operand) { return mentions(operand, id); });
  }

  const ir::Function& function_;
  std::vector<StmtExtent> extents_;
  std::vector<Range> uses_;
  Flows flows_;
};

}  // namespace

Declarations place_declarations(const ir::Function& function) { return DeclarationPlacer(function).place(); }

}  // namespace polyc::emit
