// Questions about concrete expressions and machine types that need no analysis.
#pragma once

#include <cstddef>
#include <optional>

#include "base/ir/ir.h"

namespace polyc::ir {

/// The `Local`, `Global` or `Deref` that `place` is a part of.
const Expr& root_of(const Expr& place);
/// What is left after taking the first operand for as long as there is one.
inline const Expr& first_leaf(const Expr& expr) { return expr.operands.empty() ? expr : first_leaf(expr.operands[0]); }
/// The local whose own storage `place` is a part of.
std::optional<LocalId> owner_of(const Expr& place);

inline bool is_local(const Expr& expr, LocalId id) { return expr.op == Op::Local && expr.local_id() == id; }
inline bool is_jump(const Stmt& stmt) { return info_of(stmt.kind).flow == Flow::Jumps; }
inline bool is_loop(const Stmt& stmt) { return info_of(stmt.kind).is_loop; }
/// Whether the first operand of `expr` is a place that it doesn't copy.
inline bool takes_place(const Expr& expr) { return info_of(expr.op).takes_place; }
/// Whether the first operand of `stmt` is a place that it writes.
inline bool stores(const Stmt& stmt) { return info_of(stmt.kind).stores; }
inline bool is_write(const Stmt& stmt) { return stmt.kind == StmtKind::Write || stmt.kind == StmtKind::Style; }
/// Whether `expr` itself is an intrinsic whose effects no pass can see into.
inline bool has_hidden_effects(const Expr& expr) {
  return expr.op == Op::Intrinsic && has_hidden_effects(expr.intrinsic());
}
/// Whether `expr` picks from a list of variants, or of `u32`s below 256, which fit in a few registers.
bool is_lookup(const Expr& expr);

/// Whether `expr` holds a call or has hidden effects, and so may do more than give a value.
bool has_call(const Expr& expr);
/// Whether the two are written alike, but for the names of constants.
bool are_alike(const Expr& left, const Expr& right);
std::size_t node_count(const Expr& expr);

/// Whether all values of `type` are as good as one: it has no size, or it is a reference to such a type.
bool is_unit_like(Type type);
bool holds_reference(Type type);
/// Whether a value of `type` leads to a place that a reference can be written to.
bool can_store_reference(Type type);
/// Whether a shared reference to `type` can change it.
bool holds_atomic(Type type);

}  // namespace polyc::ir
