// Questions about places in generic IR, and about how statements use them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::lower {

using ir::Expr;
using ir::Op;
using ir::StmtKind;

inline Expr at(Span span, Expr expr) {
  expr.span = span;
  return expr;
}

inline bool is_shared_ref(Type type) { return type->is(TypeKind::Ref) && !type->is_mutable; }

/// Stands, while a closure is being lowered, for a variable of the code around it.
Expr outer_variable(NodeId binding, Type type);
bool is_outer_variable(const Expr& expr);
NodeId binding_of(const Expr& outer);

/// The local or item that `place` starts from.
const Expr& root_of(const Expr& place);
/// The root, and then each longer place up to `place` itself.
std::vector<const Expr*> path_of(const Expr& place);
/// Whether `place` may be `prefix` or lie inside it. Indices are taken to be equal.
bool starts_with(const Expr& place, const Expr& prefix);
/// The same, where elements that are counted from different ends may be one.
bool may_start_with(const Expr& place, const Expr& prefix);
inline bool same_place(const Expr& left, const Expr& right) {
  return starts_with(left, right) && starts_with(right, left);
}
/// `place` with the part that is `depth` steps from its root, and all before that, replaced by `base`.
Expr rebased(const Expr& place, std::size_t depth, Expr base);
/// Follows every reference that `place` holds.
Expr through_references(Expr place);

struct Use {
  enum class Kind : std::uint8_t { Inspect, Read, Assign, BorrowMutably, Move };
  Kind kind = Kind::Read;
  Span span;

  bool mutates() const { return kind == Kind::Assign || kind == Kind::BorrowMutably; }
};

/// Visits each whole place in `stmts`, at any depth and in order.
void for_each_use(std::span<ir::Stmt> stmts, const std::function<void(Expr& place, Use use)>& visit);

}  // namespace polyc::lower
