#include "instantiate/certain_faults.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "declare/definitions.h"
#include "instantiate/codes.h"
#include "instantiate/context.h"
#include "instantiate/known_values.h"
#include "ir/queries.h"
#include "model/value_text.h"
#include "syntax/items.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;
using ir::StmtKind;

/// Visits the statements that known values don't rule out. Each `walk` gives whether control can get past them.
class FaultFinder {
 public:
  FaultFinder(Context& context, const Lowered& owner, const ir::Function& function)
      : context_(context), owner_(owner), known_(context, function), is_left_(function.labels.size()) {}

  bool walk(const ir::Block& block) {
    return std::ranges::all_of(block, [this](const ir::Stmt& stmt) { return walk(stmt); });
  }

 private:
  bool walk(const ir::Stmt& stmt) {
    for (const Expr& operand : stmt.operands)
      ir::for_each_expr(operand, [this](const Expr& part) { visit_item(part); });
    switch (stmt.kind) {
      case StmtKind::Assign: assign(stmt.operands[0], stmt.operands[1]); return true;
      case StmtKind::Check: check(stmt); return true;
      case StmtKind::Live:
      case StmtKind::Dead: known_.forget(stmt.operands[0]); return true;
      case StmtKind::Break: is_left_[stmt.label] = true; return false;
      case StmtKind::Continue:
      case StmtKind::Return:
      case StmtKind::Unreachable: return false;
      case StmtKind::If:
      case StmtKind::Switch:
      case StmtKind::Dispatch: return walk_branch(stmt);
      case StmtKind::Block:
      case StmtKind::Loop: return (walk_arm(stmt.arms[0]) && stmt.kind == StmtKind::Block) || is_left_[stmt.label];
      default:
        for (const ir::Arm& arm : stmt.arms) walk_arm(arm);
        return stmt.kind != StmtKind::Fault;
    }
  }

  bool walk_arm(const ir::Arm& arm) {
    known_.end_straight_line();
    const bool ends = walk(arm.body);
    known_.end_straight_line();
    return ends;
  }

  bool walk_branch(const ir::Stmt& stmt) {
    const KnownValues::Bits value = known_.of(stmt.operands[0]);
    if (value && stmt.kind == StmtKind::If) return walk_arm(stmt.arms[*value != 0 ? 0 : 1]);
    bool ends = false;
    for (const ir::Arm& arm : stmt.arms) {
      if (!value) {
        ends = walk_arm(arm) || ends;
      } else if (arm.values.empty() || std::ranges::count(arm.values, *value, &Expr::number) != 0) {
        return walk_arm(arm);
      }
    }
    return ends;
  }

  void visit_item(const Expr& expr) {
    if (expr.op != Op::Item) return;
    if (expr.function != nullptr) FaultFinder(context_, owner_, *expr.function).walk(expr.function->body);
    known_.of(expr);
  }

  void assign(const Expr& place, const Expr& value) {
    if (value.op >= Op::Neg && value.op <= Op::Shr && owner_.operations.contains(value.span) &&
        surely_overflows(value, known_.of(value.operands[0]), known_.of(value.operands.back()))) {
      report_overflow(value);
    }
    known_.assign(place, value);
    if (value.op == Op::Call || value.op == Op::Invoke) known_.end_straight_line();
  }

  void report_overflow(const Expr& value) {
    const std::string type = to_string(value.type);
    const std::string right = show(value.operands.back());
    Diagnostics& diagnostics = context_.diagnostics();
    if (value.op == Op::Shl || value.op == Op::Shr) {
      diagnostics
          .error(codes::kCertainOverflow, value.span, "this shift by {} overflows `{}`, which has {} bits", right, type,
                 value.type->bits())
          .help("to mask the amount, use `wrapping_shl` or `wrapping_shr`");
      return;
    }
    const std::string operands = value.op == Op::Neg ? right : fmt::format("{} and {}", show(value.operands[0]), right);
    diagnostics.error(codes::kCertainOverflow, value.span, "this arithmetic on {} overflows `{}`", operands, type)
        .help("to wrap on purpose, use a method such as `wrapping_add`");
  }

  void check(const ir::Stmt& stmt) {
    using ir::CheckKind;
    const bool divides = stmt.check == CheckKind::Division || stmt.check == CheckKind::Remainder;
    if (!divides && stmt.check != CheckKind::Index && stmt.check != CheckKind::Range) return;
    const Expr& left = stmt.operands[0];
    const Expr& right = stmt.operands[1];
    const KnownValues::Bits first = known_.of(left);
    const KnownValues::Bits second = known_.of(right);
    std::string fault;
    if (divides && second == 0) {
      fault = "it divides by zero";
    } else if (divides && left.type->is_signed() && first == min_bits(left.type) && second &&
               extend(*second, left.type) == -1) {
      fault = fmt::format("it divides {} by -1, which overflows", show(left));
    } else if (stmt.check == CheckKind::Index && first && second && *first >= *second) {
      fault = fmt::format("the index {} is out of bounds for the length {}", *first, *second);
    }
    if (!fault.empty() && owner_.operations.contains(stmt.span)) {
      context_.diagnostics().error(codes::kCertainFault, stmt.span, "this operation will always panic: {}", fault);
    }
    known_.end_straight_line();
  }

  std::string show(const Expr& operand) { return scalar_to_string(known_.of(operand).value_or(0), operand.type); }

  Context& context_;
  const Lowered& owner_;
  KnownValues known_;
  std::vector<bool> is_left_;
};

void find_faults(Context& context, const Def& owner, VariantIndex variant) {
  const Lowered* lowered = context.lowering.lower(owner, variant);
  if (lowered == nullptr) return;
  const Diagnostics::VariantScope scope(context.diagnostics(), context.items().variant_context(owner, variant));
  FaultFinder(context, *lowered, lowered->function).walk(lowered->function.body);
  for (const auto& closure : lowered->closures) FaultFinder(context, *lowered, *closure).walk(closure->body);
}

}  // namespace

void report_certain_faults(Context& context) {
  for (const Def* def : context.items().defs()) {
    const auto* function = def->as<FnDef>();
    if (def->is_library || function == nullptr || function->syntax == nullptr || function->syntax->body == nullptr)
      continue;
    for (VariantIndex variant = 0; variant < function->body_count(); ++variant) find_faults(context, *def, variant);
  }
  // Last, since one whose evaluation failed has been reported. A free constant is always evaluated.
  for (const Def* def : context.items().defs()) {
    const auto* constant = def->as<ConstDef>();
    if (constant != nullptr && !def->is_library && constant->value != nullptr && declare::is_member(*def) &&
        !context.constants.has_failed(*def))
      find_faults(context, *def, 0);
  }
}

}  // namespace polyc::instantiate
