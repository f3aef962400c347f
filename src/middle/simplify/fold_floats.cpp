// nvcc doesn't fold the products and quotients that strict arithmetic keeps apart, so that is done here. Integers are
// only followed: C++ folds them itself, and `N - 1` reads better than its value.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/ir/arithmetic.h"
#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "base/model/value.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;

/// These keep the time linear.
constexpr int kMaxCallDepth = 3;
constexpr std::size_t kMaxFormulaStmts = 8;

/// As much as is known of a value.
struct Known {
  std::optional<std::uint64_t> bits;
  std::vector<Known> parts;       ///< Of what an `Aggregate` made.
  std::uint32_t case_number = 0;  ///< That `parts` belong to.
  const Value* table = nullptr;   ///< If it is all or part of a global.
};

Known known_in_table(const Value& value, Type type) {
  if (type->is_scalar()) return {.bits = value.bits};
  return {.table = &value};
}

Known known_part(const Known& whole, std::uint64_t index, const Expr& part) {
  const std::uint32_t case_number = part.op == Op::Field ? part.case_number() : 0;
  if (whole.table != nullptr && whole.table->bits == case_number && index < whole.table->parts.size()) {
    return known_in_table(whole.table->parts[index], part.type);
  }
  return whole.case_number == case_number && index < whole.parts.size() ? whole.parts[index] : Known{};
}

/// The devices differ in which NaN they make of one.
bool is_nan_bits(std::uint64_t bits, Type type) { return type->is_float() && std::isnan(float_from_bits(bits, type)); }

/// What the operation `expr` gives on every device, if that is known.
std::optional<std::uint64_t> result_of(const Expr& expr, const std::vector<Known>& operands) {
  // A plan that doesn't see these constants would get the approximation.
  if (operands.empty() || expr.is_approximate() || ir::is_lazy(expr.op)) return std::nullopt;
  std::vector<std::uint64_t> args;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::optional<std::uint64_t> bits = operands[i].bits;
    if (!bits || is_nan_bits(*bits, expr.operands[i].type)) return std::nullopt;
    args.push_back(*bits);
  }
  const Type type = expr.operands[0].type;
  std::optional<std::uint64_t> result;
  if (expr.op == Op::Cast) {
    result = ir::apply_cast(type, expr.type, args[0]);
  } else if (expr.op == Op::Intrinsic) {
    result = ir::apply_intrinsic(expr.intrinsic(), type, args);
  } else if (ir::is_binary(expr.op)) {
    result = ir::apply_binary(expr.op, type, args[0], args[1]);
  } else if (ir::is_operator(expr.op)) {
    result = ir::apply_unary(expr.op, type, args[0]);
  }
  return result && !is_nan_bits(*result, expr.type) ? result : std::nullopt;
}

class FloatFolder {
 public:
  explicit FloatFolder(const ir::Function& function, int depth = 0)
      : function_(function), depth_(depth), usage_(ir::count_usage(function)), locals_(function.locals.size()) {}

  /// Gives what is known of the last operand.
  Known visit(ir::Stmt& stmt) {
    Known last;
    for (Expr& operand : stmt.operands) last = fold(operand);
    if (stmt.kind != ir::StmtKind::Assign || stmt.target().op != Op::Local) return last;
    const ir::LocalId id = stmt.target().local_id();
    if (keeps_value(id)) locals_[id] = last;
    return last;
  }

  bool changed() const { return changed_; }

 private:
  Known fold(Expr& expr) {
    std::vector<Known> operands;
    operands.reserve(expr.operands.size());
    for (Expr& operand : expr.operands) operands.push_back(fold(operand));
    switch (expr.op) {
      case Op::Constant: return expr.type->is_scalar() ? Known{.bits = expr.bits()} : Known{};
      case Op::Local: return locals_[expr.local_id()];
      case Op::Global: return known_in_table(expr.global->value, expr.type);
      case Op::Field: return known_part(operands[0], expr.field(), expr);
      case Op::Index: return operands[1].bits ? known_part(operands[0], *operands[1].bits, expr) : Known{};
      case Op::Aggregate: return {.parts = std::move(operands), .case_number = expr.case_number()};
      default: return {.bits = fold_operation(expr, operands)};
    }
  }

  std::optional<std::uint64_t> fold_operation(Expr& expr, const std::vector<Known>& operands) {
    const auto result = expr.op == Op::Call ? result_of_call(expr, operands) : result_of(expr, operands);
    if (result && (expr.type->is_float() || expr.operands[0].type->is_float())) {
      set(expr, *result);
    } else if (expr.op == Op::Div && expr.type->is_float()) {
      // The printer has quicker forms of a quotient with a constant in it.
      for (std::size_t side = 0; side < 2; ++side) {
        if (const auto bits = operands[side].bits) set(expr.operands[side], *bits);
      }
    }
    return result;
  }

  /// Of a short formula, which does nothing but name floats and return one.
  std::optional<std::uint64_t> result_of_call(const Expr& call, const std::vector<Known>& arguments) const {
    const ir::Function& callee = *call.function;
    if (!call.type->is_float() || depth_ == kMaxCallDepth || callee.body.size() > kMaxFormulaStmts ||
        !std::ranges::all_of(arguments, [](const Known& argument) { return argument.bits.has_value(); })) {
      return std::nullopt;
    }
    FloatFolder inner(callee, depth_ + 1);
    for (ir::LocalId id = 1; id <= callee.param_count; ++id) {
      if (inner.keeps_value(id)) inner.locals_[id] = arguments[id - 1];
    }
    for (const ir::Stmt& original : callee.body) {
      const bool returns = original.kind == ir::StmtKind::Return;
      if (!returns && (original.kind != ir::StmtKind::Assign || original.target().op != Op::Local)) break;
      ir::Stmt stmt = original;
      const std::optional<std::uint64_t> bits = inner.visit(stmt).bits;
      if (returns || !bits) return bits;
    }
    return std::nullopt;
  }

  bool keeps_value(ir::LocalId id) const {
    return usage_[id].writes == (ir::is_parameter(function_, id) ? 0 : 1) && !usage_[id].is_aliased;
  }

  void set(Expr& expr, std::uint64_t bits) {
    if (expr.op == Op::Constant) return;
    expr = ir::constant(expr.type, bits);
    changed_ = true;
  }

  const ir::Function& function_;
  int depth_;  ///< Of the call that is being followed.
  std::vector<ir::LocalUsage> usage_;
  std::vector<Known> locals_;
  bool changed_ = false;
};

}  // namespace

bool fold_floats(ir::Function& function) {
  FloatFolder folder(function);
  ir::for_each_stmt(function.body, [&](ir::Stmt& stmt) { folder.visit(stmt); });
  return folder.changed();
}

}  // namespace polyc::middle
