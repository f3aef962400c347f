// Small rewrites that several steps of `simplify` share.
#pragma once

#include <compare>
#include <iterator>
#include <utility>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::middle {

/// Puts one node, whose operands have had the same treatment, in its plainest form: `*&x` is `x`, and an array's
/// length is a constant. Says whether it changed.
bool reduce(ir::Expr& expr);

/// The order of two integer constants of one type.
std::strong_ordering compare_constants(const ir::Expr& left, const ir::Expr& right);

/// Replaces `whole` by `part`, which may be inside it.
inline void replace(ir::Expr& whole, ir::Expr part) { whole = std::move(part); }

/// A vector of its arguments. A braced list would copy them.
template <typename Node, typename... Rest>
std::vector<Node> list_of(Node first, Rest... rest) {
  std::vector<Node> list;
  list.reserve(1 + sizeof...(rest));
  list.push_back(std::move(first));
  (list.push_back(std::move(rest)), ...);
  return list;
}

inline ir::Stmt stmt_like(const ir::Stmt& model, ir::StmtKind kind, std::vector<ir::Expr> operands = {}) {
  return {.kind = kind, .origin = model.origin, .span = model.span, .operands = std::move(operands)};
}

inline void append(ir::Block& block, ir::Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// Rebuilds `block` and all inside it, inner blocks first. `expand(stmt, out)` adds to `out` what stands for `stmt`.
template <typename Expand>
void rewrite_stmts(ir::Block& block, const Expand& expand) {
  ir::Block out;
  out.reserve(block.size());
  for (ir::Stmt& stmt : block) {
    for (ir::Arm& arm : stmt.arms) rewrite_stmts(arm.body, expand);
    expand(stmt, out);
  }
  block = std::move(out);
}

}  // namespace polyc::middle
