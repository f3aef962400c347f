#include "front/instantiate/known_values.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/ir/arithmetic.h"
#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "front/instantiate/context.h"

namespace polyc::instantiate {

using ir::Expr;
using ir::Op;
using ir::StmtKind;

namespace {

/// The statements that run only if a pattern with no test fails. rustc drops them before it counts assignments.
std::unordered_set<const ir::Stmt*> find_unmatched(const ir::Function& function) {
  std::unordered_set<const ir::Stmt*> found;
  const ir::Stmt* previous = nullptr;
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    const ir::Stmt* before = std::exchange(previous, &stmt);
    if (stmt.kind != StmtKind::If || before == nullptr || before->kind != StmtKind::Assign) return;
    const Expr& result = before->target();
    const Expr& value = before->value();
    if (result.op != Op::Local || stmt.condition().op != Op::Local || result.local_id() != stmt.condition().local_id())
      return;
    // A `true` that the program wrote has a node of its own.
    const bool is_implied = function.locals[result.local_id()].origin.node == before->origin.node;
    if (is_implied && value.op == Op::Constant && value.bits() != 0) {
      ir::for_each_stmt(stmt.else_body(), [&](const ir::Stmt& dead) { found.insert(&dead); });
    }
  });
  return found;
}

}  // namespace

KnownValues::KnownValues(Context& context, const ir::Function& function)
    : context_(context), locals_(function.locals.size()) {
  scan(function);
}

void KnownValues::scan(const ir::Function& function) {
  std::vector<bool> is_assigned(locals_.size());
  std::fill_n(is_assigned.begin(), function.param_count + 1, true);
  const auto distrust = [&](const Expr& place) {
    if (Local* local = holder_of(place)) local->trust = Trust::Never;
  };
  const std::unordered_set<const ir::Stmt*> unmatched = find_unmatched(function);
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    if (unmatched.contains(&stmt)) return;
    // Rust borrows what it prints, and what a guard's variable stands for.
    if (stmt.kind == StmtKind::Write || stmt.kind == StmtKind::Inspect) distrust(stmt.operands[0]);
    if (stmt.kind != StmtKind::Assign) return;
    if (stmt.value().op == Op::Ref) distrust(stmt.value().operand());
    Local* local = holder_of(stmt.target());
    if (local == nullptr || local->trust == Trust::Never) return;
    const auto id = static_cast<std::size_t>(local - locals_.data());
    const bool is_condition = function.locals[id].name.empty() && function.locals[id].type->is(TypeKind::Bool);
    if (is_assigned[id]) local->trust = is_condition ? Trust::IfAgreed : Trust::StraightLine;
    is_assigned[id] = true;
  });
}

KnownValues::Local* KnownValues::holder_of(const Expr& place) {
  if (place.op == Op::Local) return &locals_[place.local_id()];
  return place.is_place() && place.op != Op::Deref ? holder_of(place.operands[0]) : nullptr;
}

void KnownValues::assign(const Expr& place, const Expr& value) {
  // rustc follows no value of 1 KiB or more.
  constexpr std::size_t kMaxParts = 127;
  Bits bits = of(value);
  std::vector<Bits> parts;
  const bool has_parts =
      value.op == Op::Aggregate && !bits && !value.type->has_param && value.operands.size() <= kMaxParts;
  for (std::size_t i = 0; has_parts && i < value.operands.size(); ++i) parts.push_back(of(value.operands[i]));

  if (place.op != Op::Local) return forget(place);
  Local& local = locals_[place.local_id()];
  if (local.trust == Trust::Never) return;
  if (local.trust == Trust::IfAgreed && std::exchange(local.is_assigned, true) && bits != local.bits) bits.reset();
  if (local.trust == Trust::StraightLine) in_straight_line_.push_back(&local);
  local.known_since = local.trust != Trust::IfAgreed && is_evident(value) ? clock_ : 0;
  local.bits = bits;
  local.parts = std::move(parts);
}

void KnownValues::forget(const Expr& place) {
  if (Local* local = holder_of(place)) *local = {local->trust};
}

void KnownValues::end_straight_line() {
  for (Local* local : std::exchange(in_straight_line_, {})) *local = {local->trust};
}

bool KnownValues::is_evident(const Expr& expr) const {
  if (expr.op == Op::Length) return true;
  if (expr.op != Op::Local)
    return std::ranges::all_of(expr.operands, [this](const Expr& part) { return is_evident(part); });
  const Local& local = locals_[expr.local_id()];
  return local.known_since >= horizon_ || (!local.bits && local.parts.empty());
}

KnownValues::Bits KnownValues::of(const Expr& expr) {
  switch (expr.op) {
    case Op::Local: return locals_[expr.local_id()].bits;
    case Op::Constant: return expr.type->is_scalar() ? Bits(expr.bits()) : std::nullopt;
    case Op::Item: return constant(expr);
    case Op::ConstArg: {
      const Type arg = expr.instance->args[0];
      return arg->is(TypeKind::Value) ? Bits(arg->number) : std::nullopt;
    }
    case Op::Move:
    case Op::Tag: return of(expr.operand());
    case Op::Field: return part_of(expr.base(), expr.field());
    case Op::Element: return part_of(expr.base(), expr.position());
    case Op::Index: return part_of(expr.base(), of(expr.index()));
    case Op::Length: {
      const Type type = expr.operand().type;
      return type->is(TypeKind::Array) && type->length()->is(TypeKind::Value) ? Bits(type->length()->number)
                                                                              : std::nullopt;
    }
    case Op::Aggregate: return tag_of(expr.type, expr.case_number());
    default: return operation(expr);
  }
}

KnownValues::Bits KnownValues::part_of(const Expr& whole, Bits index) {
  if (whole.op != Op::Local || !index || *index >= locals_[whole.local_id()].parts.size()) return std::nullopt;
  return locals_[whole.local_id()].parts[*index];
}

KnownValues::Bits KnownValues::constant(const Expr& item) {
  if (item.function != nullptr || item.instance->def->as<ConstDef>()->is_static) return std::nullopt;
  if (std::ranges::any_of(item.instance->args, &TypeNode::has_param)) return std::nullopt;
  const ir::Global* table = context_.constants.evaluate(context_.traits().resolve(*item.instance), nullptr, item.span);
  if (table == nullptr) return std::nullopt;
  return item.type->is_scalar() ? table->value.bits : tag_of(item.type, table->value.bits);
}

KnownValues::Bits KnownValues::tag_of(Type type, std::uint64_t case_number) const {
  const AdtDef* adt = type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
  if (adt == nullptr || !adt->is_enum) return std::nullopt;
  return context_.items().discriminant(*(adt->set != nullptr ? adt->set : adt)->cases[case_number]);
}

KnownValues::Bits KnownValues::operation(const Expr& expr) {
  if (expr.op != Op::Cast && !ir::is_operator(expr.op)) return std::nullopt;
  const Type type = expr.operands[0].type;
  const Bits left = of(expr.operands[0]);
  const Bits right = of(expr.operands.back());
  if (!left || !right || surely_overflows(expr, left, right)) return std::nullopt;
  if (expr.op == Op::Cast) return ir::apply_cast(type, expr.type, *left);
  if (expr.operands.size() == 1) return ir::apply_unary(expr.op, type, *left);
  if ((expr.op == Op::Div || expr.op == Op::Rem) && type->is_integer() && *right == 0) return std::nullopt;
  return ir::apply_binary(expr.op, type, *left, *right);
}

bool surely_overflows(const Expr& operation, KnownValues::Bits left, KnownValues::Bits right) {
  const Type type = operation.type;
  if (!type->is_integer() || !right) return false;
  switch (operation.op) {
    case Op::Shl:
    case Op::Shr: return *right >= type->bits();
    case Op::Neg: return overflows(Op::Sub, type, 0, *right);
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return left && overflows(operation.op, type, *left, *right);
    default: return false;
  }
}

}  // namespace polyc::instantiate
