#include "middle/spread/quiet_item.h"

#include <utility>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/effects.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/flatten.h"
#include "middle/simplify/passes.h"
#include "middle/spread/loops.h"

namespace polyc::middle::spread {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// In expressions, with every call written out.
constexpr std::size_t kLongestQuiet = 4000;

Expr failure_of(const Stmt& check, Types& types) {
  const auto compare = [&](Op op, std::size_t left, std::size_t right) {
    const auto wide = [&](std::size_t at) { return ir::make(Op::Cast, types.usize(), {check.operands[at]}); };
    return ir::make(op, types.boolean(), {wide(left), wide(right)});
  };
  if (check.check == ir::CheckKind::Index) return compare(Op::Ge, 0, 1);
  return ir::make(Op::Or, types.boolean(), {compare(Op::Gt, 0, 1), compare(Op::Gt, 1, 2)});
}

}  // namespace

std::unique_ptr<ir::Function> make_quiet(const ir::Function& item, Types& types) {
  const ir::CallEffects effects;
  if (!effects.of(item).has(ir::Effect::Faults) || !ir::fits_inlined(item, kLongestQuiet)) return nullptr;
  Functions faulting;
  ir::callees_first(item, faulting);
  std::erase_if(faulting, [&](const ir::Function* callee) { return !effects.of(*callee).has(ir::Effect::Faults); });
  auto quiet = std::make_unique<ir::Function>(flatten(item, faulting, types));
  quiet->name = "quiet " + quiet->name;

  const Expr failed = ir::local(*quiet, ir::add_local(*quiet, {"failed", types.ref(types.usize(), true)}));
  const Expr index = ir::local(*quiet, 2);
  bool has_other_checks = false;
  ir::rewrite_stmts(quiet->body, [&](Stmt& stmt, ir::Block& out) {
    ir::Block giving_up = {ir::stmt_like(stmt, StmtKind::Assign, {ir::deref(failed), index}),
                           ir::stmt_like(stmt, StmtKind::Return, {ir::make(Op::Zeroed, item.result_type())})};
    const bool is_check = stmt.kind == StmtKind::Check;
    if (is_check && (stmt.check == ir::CheckKind::Index || stmt.check == ir::CheckKind::Range)) {
      out.emplace_back(ir::stmt_like(stmt, StmtKind::If, {failure_of(stmt, types)})).arms = {{.body = giving_up}, {}};
    } else if (stmt.kind == StmtKind::Fault || stmt.kind == StmtKind::InVariant) {
      ir::append(out, std::move(stmt.kind == StmtKind::Fault ? giving_up : stmt.body()));
    } else {
      has_other_checks |= is_check;
      out.push_back(std::move(stmt));
    }
  });
  if (has_other_checks) return nullptr;
  make_parameters(*quiet, failed.local_id(), 1, 1);
  tidy_up(*quiet, effects, types);
  return quiet;
}

}  // namespace polyc::middle::spread
