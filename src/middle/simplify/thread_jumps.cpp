#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

using ir::Op;
using ir::Stmt;
using ir::StmtKind;

bool is_cheap_jump(const Stmt& stmt) {
  return ir::is_jump(stmt) && (stmt.operands.empty() || stmt.operands[0].operands.empty());
}

class Threader {
 public:
  explicit Threader(const ir::Function& function)
      : function_(function), usage_(ir::count_usage(function)), exits_(function.labels.size()) {}

  /// `next` is the jump that runs right after `block`, if one does.
  void thread(ir::Block& block, const Stmt* next) {
    for (std::size_t i = block.size(); i-- > 0;) {
      Stmt& stmt = block[i];
      if (stmt.kind == StmtKind::Break) {
        redirect(stmt, i == 0 ? nullptr : &block[i - 1]);
      } else if (computes_result(stmt, next)) {
        become(stmt, stmt_like(stmt, StmtKind::Return, list_of(std::move(stmt.value()))));
      } else if (returns_nothing_assigned(stmt)) {
        become(stmt, stmt_like(stmt, StmtKind::Unreachable));
      }
      if (stmt.kind == StmtKind::Block || ir::is_loop(stmt)) exits_[stmt.label] = {next, ir::is_loop(stmt)};
      const bool leads_on = stmt.kind == StmtKind::If || stmt.kind == StmtKind::Switch || stmt.kind == StmtKind::Block;
      for (ir::Arm& arm : stmt.arms) thread(arm.body, leads_on ? next : nullptr);
      next = is_cheap_jump(stmt) ? &stmt : nullptr;
    }
  }

  bool changed() const { return changed_; }

 private:
  struct Exit {
    const Stmt* next = nullptr;
    bool is_loop = false;
  };

  void become(Stmt& stmt, Stmt replacement) {
    stmt = std::move(replacement);
    changed_ = true;
  }

  /// A loop's `break` stays as the user wrote it, unless it carries the function's result.
  void redirect(Stmt& jump, const Stmt* previous) {
    const Exit& exit = exits_[jump.label];
    if (exit.next == nullptr) return;
    if (!exit.is_loop || (previous != nullptr && computes_result(*previous, exit.next))) become(jump, *exit.next);
  }

  static const ir::Expr* returned_local(const Stmt* stmt) {
    const bool has_value = stmt != nullptr && stmt->kind == StmtKind::Return && !stmt->operands.empty();
    return has_value && stmt->value().op == Op::Local ? stmt->operands.data() : nullptr;
  }

  bool computes_result(const Stmt& stmt, const Stmt* next) const {
    const ir::Expr* result = returned_local(next);
    return result != nullptr && function_.locals[result->local_id()].name.empty() && stmt.kind == StmtKind::Assign &&
           ir::are_alike(stmt.target(), *result);
  }

  /// What is left after a `Switch` whose arms cover every case, and have all come to return.
  bool returns_nothing_assigned(const Stmt& stmt) const {
    const ir::Expr* result = returned_local(&stmt);
    return result != nullptr && result->local_id() == 0 && usage_[0].writes == 0 && !usage_[0].is_aliased;
  }

  const ir::Function& function_;
  std::vector<ir::LocalUsage> usage_;
  std::vector<Exit> exits_;  ///< By label.
  bool changed_ = false;
};

}  // namespace

void make_returns_explicit(ir::Function& function) {
  function.body.push_back({.kind = StmtKind::Return, .span = function.span});
  if (ir::is_unit_like(function.result_type())) return;
  function.locals[0].name.clear();
  ir::for_each_stmt(function.body, [&](Stmt& stmt) {
    if (stmt.kind == StmtKind::Return) stmt.operands = list_of(ir::local(function, 0));
  });
}

bool thread_jumps(ir::Function& function) {
  Threader threader(function);
  threader.thread(function.body, nullptr);
  return threader.changed();
}

}  // namespace polyc::middle
