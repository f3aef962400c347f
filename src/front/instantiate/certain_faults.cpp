#include "front/instantiate/certain_faults.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/value_text.h"
#include "front/declare/definitions.h"
#include "front/instantiate/codes.h"
#include "front/instantiate/context.h"
#include "front/instantiate/known_values.h"
#include "front/syntax/items.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;
using ir::StmtKind;

struct Finding {
  Code code;
  Span span;
  std::string message;
  std::string_view help;
  bool is_conditional = false;  ///< Whether a run of the function may pass it by.
};

/// Visits the statements that known values don't rule out. Each `walk` gives whether control can get past them.
class FaultFinder {
 public:
  FaultFinder(Context& context, const Lowered& owner, const ir::Function& function, std::vector<Finding>& findings)
      : context_(context),
        owner_(owner),
        findings_(findings),
        known_(context, function),
        first_breaks_(function.labels.size()) {}

  bool walk(const ir::Block& block) {
    return std::ranges::all_of(block, [this](const ir::Stmt& stmt) { return walk(stmt); });
  }

 private:
  bool walk(const ir::Stmt& stmt) {
    for (const Expr& operand : stmt.operands)
      ir::for_each_expr(operand, [this](const Expr& part) { visit_item(part); });
    switch (stmt.kind) {
      case StmtKind::Assign: assign(stmt.target(), stmt.value()); return true;
      case StmtKind::Check: check(stmt); return true;
      case StmtKind::Live:
      case StmtKind::Dead: known_.forget(stmt.subject()); return true;
      case StmtKind::Break:
        if (!first_breaks_[stmt.label]) first_breaks_[stmt.label] = known_.horizon();
        [[fallthrough]];
      case StmtKind::Continue:
      case StmtKind::Return: ++jumps_; return false;
      case StmtKind::Unreachable: return false;
      case StmtKind::For: return walk_in_order(stmt.arms[0], {});
      case StmtKind::If:
      case StmtKind::Switch:
      case StmtKind::Dispatch: return walk_branch(stmt);
      case StmtKind::Block:
      case StmtKind::Loop: return walk_labelled(stmt);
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

  bool walk_if_taken(const ir::Arm& arm) {
    ++open_branches_;
    const bool ends = walk_arm(arm);
    --open_branches_;
    return ends;
  }

  /// Rust has a profile that runs it and one that doesn't, so it rules code out, but has no faults of its own.
  bool walk_debug_assertion(const ir::Arm& arm) {
    const std::size_t count = findings_.size();
    const bool ends = walk_arm(arm);
    findings_.resize(count);
    return ends;
  }

  bool walk_labelled(const ir::Stmt& stmt) {
    const bool falls_through = walk_arm(stmt.arms[0]) && stmt.kind == StmtKind::Block;
    const std::optional<KnownValues::Horizon> at_break = first_breaks_[stmt.label];
    if (at_break) known_.restore_horizon(std::min(*at_break, known_.horizon()));
    return falls_through || at_break;
  }

  bool walk_branch(const ir::Stmt& stmt) {
    if (owner_.debug_assertions.contains(stmt.span) && stmt.operands[0].op == Op::Constant &&
        !stmt.arms[0].body.empty())
      return walk_debug_assertion(stmt.arms[0]);
    const KnownValues::Bits value = known_.of(stmt.operands[0]);
    const bool is_evident = known_.is_evident(stmt.operands[0]);
    if (stmt.kind == StmtKind::If && owner_.conditions.contains(stmt.span) && !value)
      return walk_in_order(stmt.arms[0], stmt.arms[1]);
    if (!value) return walk_in_any_order(stmt.arms);
    const auto is_taken = [&](const ir::Arm& arm) {
      return arm.values.empty() || std::ranges::count(arm.values, *value, &Expr::bits) != 0;
    };
    const ir::Arm& taken =
        stmt.kind == StmtKind::If ? stmt.arms[*value != 0 ? 0 : 1] : *std::ranges::find_if(stmt.arms, is_taken);
    return is_evident ? walk_arm(taken) : walk_in_any_order({&taken, 1});
  }

  bool walk_in_order(const ir::Arm& first, const ir::Arm& second) {
    const std::size_t jumps_before = jumps_;
    const bool first_ends = walk_if_taken(first);
    const KnownValues::Horizon after_first = known_.horizon();
    if (first_ends || jumps_ != jumps_before) known_.move_horizon_here();
    const bool second_ends = walk_if_taken(second);
    if (first_ends) known_.restore_horizon(after_first);
    return first_ends || second_ends;
  }

  bool walk_in_any_order(std::span<const ir::Arm> arms) {
    const std::size_t jumps_before = jumps_;
    const KnownValues::Horizon before = known_.horizon();
    known_.move_horizon_here();
    bool ends = false;
    for (const ir::Arm& arm : arms) ends = walk_if_taken(arm) || ends;
    if (jumps_ == jumps_before) known_.restore_horizon(before);
    return ends;
  }

  void visit_item(const Expr& expr) {
    if (expr.op != Op::Item) return;
    if (expr.function != nullptr) {
      FaultFinder promoted(context_, owner_, *expr.function, findings_);
      promoted.open_branches_ = is_conditional() ? 1 : 0;
      promoted.walk(expr.function->body);
    }
    known_.of(expr);
  }

  void assign(const Expr& place, const Expr& value) {
    if (ir::is_arithmetic(value.op) && owner_.operations.contains(value.span) &&
        surely_overflows(value, evident(value.operands[0]), evident(value.operands.back()))) {
      report_overflow(value);
    }
    // rustc tests even a divisor that can't fault.
    if ((value.op == Op::Div || value.op == Op::Rem) && value.type->is_integer()) known_.end_straight_line();
    known_.assign(place, value);
    if (value.op == Op::Call || value.op == Op::Invoke) known_.end_straight_line();
  }

  void report_overflow(const Expr& value) {
    const std::string type = to_string(value.type);
    const std::string right = show(value.operands.back());
    if (value.op == Op::Shl || value.op == Op::Shr) {
      return add(codes::kCertainOverflow, value.span,
                 fmt::format("this shift by {} overflows `{}`, which has {} bits", right, type, value.type->bits()),
                 "to mask the amount, use `wrapping_shl` or `wrapping_shr`");
    }
    const std::string operands = value.op == Op::Neg ? right : fmt::format("{} and {}", show(value.operands[0]), right);
    add(codes::kCertainOverflow, value.span, fmt::format("this arithmetic on {} overflows `{}`", operands, type),
        "to wrap on purpose, use a method such as `wrapping_add`");
  }

  bool is_conditional() const { return open_branches_ != 0 || jumps_ != 0; }

  void add(Code code, Span span, std::string message, std::string_view help = {}) {
    findings_.push_back({code, span, std::move(message), help, is_conditional()});
  }

  void check(const ir::Stmt& stmt) {
    using ir::CheckKind;
    const bool divides = stmt.check == CheckKind::Division || stmt.check == CheckKind::Remainder;
    if (!divides && stmt.check != CheckKind::Index && stmt.check != CheckKind::Range) return;
    const Expr& left = stmt.operands[0];
    const Expr& right = stmt.operands[1];
    const KnownValues::Bits first = evident(left);
    const KnownValues::Bits second = evident(right);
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
      add(codes::kCertainFault, stmt.span, "this operation will always panic: " + fault);
    }
    known_.end_straight_line();
  }

  KnownValues::Bits evident(const Expr& operand) {
    return known_.is_evident(operand) ? known_.of(operand) : std::nullopt;
  }

  std::string show(const Expr& operand) { return scalar_to_string(known_.of(operand).value_or(0), operand.type); }

  Context& context_;
  const Lowered& owner_;
  std::vector<Finding>& findings_;
  KnownValues known_;
  std::vector<std::optional<KnownValues::Horizon>> first_breaks_;  ///< By label.
  std::size_t jumps_ = 0;
  std::size_t open_branches_ = 0;
};

std::vector<Finding> find_faults(Context& context, const Def& owner, VariantIndex variant) {
  std::vector<Finding> findings;
  const Lowered* lowered = context.lowering.lower(owner, variant);
  if (lowered == nullptr) return findings;
  const Diagnostics::VariantScope scope(context.diagnostics(), context.items().variant_context(owner, variant));
  for (const auto& closure : lowered->closures) FaultFinder(context, *lowered, *closure, findings).walk(closure->body);
  for (Finding& in_closure : findings) in_closure.is_conditional = true;
  FaultFinder(context, *lowered, lowered->function, findings).walk(lowered->function.body);
  return findings;
}

// One body serves all variants, so a condition that can't be decided here may be what keeps one of them from a fault.
void report_faults(Context& context, const Def& owner, VariantIndex variant_count) {
  std::vector<std::vector<Finding>> by_variant;
  std::map<Span, VariantIndex> counts;
  for (VariantIndex variant = 0; variant < variant_count; ++variant) {
    for (const Finding& finding : by_variant.emplace_back(find_faults(context, owner, variant))) ++counts[finding.span];
  }
  for (VariantIndex variant = 0; variant < variant_count; ++variant) {
    const Diagnostics::VariantScope scope(context.diagnostics(), context.items().variant_context(owner, variant));
    for (const Finding& finding : by_variant[variant]) {
      if (finding.is_conditional && counts[finding.span] < variant_count) continue;
      Diagnostic& error = context.diagnostics().error(finding.code, finding.span, "{}", finding.message);
      if (!finding.help.empty()) error.help(std::string(finding.help));
    }
  }
}

}  // namespace

void report_certain_faults(Context& context) {
  for (const Def* def : context.items().defs()) {
    const auto* function = def->as<FnDef>();
    if (def->is_library || function == nullptr || function->syntax == nullptr || function->syntax->body == nullptr)
      continue;
    report_faults(context, *def, function->body_count());
  }
  // Last, since one whose evaluation failed has been reported. A free constant is always evaluated.
  for (const Def* def : context.items().defs()) {
    const auto* constant = def->as<ConstDef>();
    if (constant != nullptr && !def->is_library && constant->value != nullptr && declare::is_member(*def) &&
        !context.constants.has_failed(*def))
      report_faults(context, *def, 1);
  }
}

}  // namespace polyc::instantiate
