// Small helpers for the passes that rebuild a body.
#pragma once

#include <iterator>
#include <utility>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::ir {

/// Replaces `whole` by `part`, which may be inside it.
inline void replace(Expr& whole, Expr part) { whole = std::move(part); }

/// A vector of its arguments. A braced list would copy them.
template <typename Node, typename... Rest>
std::vector<Node> list_of(Node first, Rest... rest) {
  std::vector<Node> list;
  list.reserve(1 + sizeof...(rest));
  list.push_back(std::move(first));
  (list.push_back(std::move(rest)), ...);
  return list;
}

inline Stmt stmt_like(const Stmt& model, StmtKind kind, std::vector<Expr> operands = {}) {
  return {.kind = kind, .origin = model.origin, .span = model.span, .operands = std::move(operands)};
}

inline void append(Block& block, Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// Rebuilds `block` and all inside it, inner blocks first. `expand(stmt, out)` adds to `out` what stands for `stmt`.
template <typename Expand>
void rewrite_stmts(Block& block, const Expand& expand) {
  Block out;
  out.reserve(block.size());
  for (Stmt& stmt : block) {
    for (Arm& arm : stmt.arms) rewrite_stmts(arm.body, expand);
    expand(stmt, out);
  }
  block = std::move(out);
}

}  // namespace polyc::ir
