// Makes IR nodes, and walks over them.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::ir {

inline Expr make(Op op, Type type, std::vector<Expr> operands = {}) {
  return {.op = op, .type = type, .operands = std::move(operands)};
}

inline Expr constant(Type type, std::uint64_t bits) {
  Expr made = make(Op::Constant, type);
  made.set_bits(bits);
  return made;
}

/// A `Text`, or a `Variant` by name.
inline Expr text_constant(Type type, std::string text) {
  return {.op = Op::Constant, .type = type, .text = std::move(text)};
}

inline Expr local(Type type, LocalId id) {
  Expr made = make(Op::Local, type);
  made.set_local_id(id);
  return made;
}

inline Expr local(const Function& function, LocalId id) { return local(function.locals[id].type, id); }

inline Expr field(Type type, Expr base, std::size_t index, std::uint32_t case_number = 0) {
  Expr made = make(Op::Field, type);
  made.operands.push_back(std::move(base));
  made.set_field(index, case_number);
  return made;
}

inline Expr aggregate(Type type, std::vector<Expr> parts, std::uint32_t case_number = 0) {
  Expr made = make(Op::Aggregate, type, std::move(parts));
  made.set_case_number(case_number);
  return made;
}

inline Expr intrinsic(Intrinsic which, Type type, std::vector<Expr> arguments = {}) {
  Expr made = make(Op::Intrinsic, type, std::move(arguments));
  made.set_intrinsic(which);
  return made;
}

inline Expr deref(Expr reference) {
  const Type pointee = reference.type->pointee();
  const Span span = reference.span;
  Expr place = {.op = Op::Deref, .type = pointee, .span = span};
  place.operands.push_back(std::move(reference));
  return place;
}

inline LocalId add_local(Function& function, Local added) {
  function.locals.push_back(std::move(added));
  return static_cast<LocalId>(function.locals.size() - 1);
}

inline LabelId add_label(Function& function, Label added) {
  function.labels.push_back(std::move(added));
  return static_cast<LabelId>(function.labels.size() - 1);
}

inline bool has_label(const Stmt& stmt) { return info_of(stmt.kind).label != LabelUse::None; }

/// Visits `expr` and all below it, operands first. `Node` is `Expr` or `const Expr`.
template <typename Node, typename Visit>
void for_each_expr(Node& expr, const Visit& visit) {
  for (auto& operand : expr.operands) for_each_expr(operand, visit);
  visit(expr);
}

/// Visits every statement at any depth, each before those inside it. `Stmts` is `Block` or `const Block`.
template <typename Stmts, typename Visit>
void for_each_stmt(Stmts& block, const Visit& visit) {
  for (auto& stmt : block) {
    visit(stmt);
    for (auto& arm : stmt.arms) for_each_stmt(arm.body, visit);
  }
}

/// Visits every expression of every statement.
template <typename Stmts, typename Visit>
void for_each_expr_in(Stmts& block, const Visit& visit) {
  for_each_stmt(block, [&](auto& stmt) {
    for (auto& operand : stmt.operands) for_each_expr(operand, visit);
  });
}

}  // namespace polyc::ir
