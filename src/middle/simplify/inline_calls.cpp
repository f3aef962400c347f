#include <utility>

#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/inliner.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Stmt;

constexpr std::size_t kMaxInlinedStmts = 3;
constexpr std::size_t kMaxInlinedNodes = 12;

}  // namespace

bool is_worth_inlining(const ir::Function& function) {
  std::size_t stmts = 0;
  std::size_t nodes = 0;
  for (const Stmt& stmt : function.body) {
    if (!stmt.arms.empty()) return false;
    if (!stmt.operands.empty()) ++stmts;
    for (const Expr& operand : stmt.operands) nodes += ir::node_count(operand);
  }
  return stmts <= kMaxInlinedStmts && nodes <= kMaxInlinedNodes;
}

bool inline_calls(ir::Function& function, const InlineBodies& bodies, bool (*is_wanted)(const Expr&)) {
  bool changed = false;
  rewrite_stmts(function.body, [&](Stmt& stmt, ir::Block& out) {
    const Expr* call = whole_call(stmt);
    const auto body = call != nullptr ? bodies.find(call->function) : bodies.end();
    if (body == bodies.end() || (is_wanted != nullptr && !is_wanted(*call))) {
      out.push_back(std::move(stmt));
      return;
    }
    append(out, inline_call(function, std::move(stmt), body->second));
    changed = true;
  });
  return changed;
}

}  // namespace polyc::middle
