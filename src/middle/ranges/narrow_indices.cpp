// The low 32 bits of a sum or product depend only on those of its operands. So only a whole value has to be small, and
// all inside it may wrap. Every cast that is added does nothing where `Index` is `usize`.
#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/index_type.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/passes.h"
#include "middle/ranges/analysis.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

constexpr unsigned kNarrowBits = 32;

bool is_size(Type type) { return type->is(TypeKind::Usize); }

bool was_found_small(const ranges::Findings& findings, const Expr& expr) {
  const auto found = findings.is_small.find(&expr);
  return found != findings.is_small.end() && found->second;
}

/// A slice of it would break the bound that a launch has checked for its own slices.
bool has_huge_array(const ir::Module& module) {
  bool has = false;
  for (const auto& function : module.functions) {
    ir::for_each_expr_in(function->body, [&](const Expr& expr) {
      const Type type = expr.type->is(TypeKind::Ref) ? expr.type->pointee() : expr.type;
      has |= type->is(TypeKind::Array) && type->length()->number > ranges::kMaxCompactLength && size_of(type) != 0;
    });
  }
  return has;
}

/// A function that uses `Index` is a template, and GCC instantiates templates only 900 deep.
bool has_deep_calls(const ir::Module& module) {
  constexpr std::size_t kMaxTemplateDepth = 512;
  std::unordered_map<const ir::Function*, std::size_t> depths;
  for (const auto& function : module.functions) {
    std::size_t& depth = depths[function.get()];
    ir::for_each_expr_in(function->body, [&](const Expr& expr) {
      if (expr.op == Op::Call) depth = std::max(depth, depths.at(expr.function) + 1);
    });
    if (depth > kMaxTemplateDepth) return true;
  }
  return false;
}

/// Gives the type `Index` to each local, parameter and result that is only ever given small values.
void retype_locals(ir::Module& module, const ranges::Findings& findings, Type index) {
  std::unordered_map<const ir::Function*, std::vector<bool>> fits;
  for (const auto& function : module.functions) {
    std::vector<bool>& own = fits[function.get()];
    for (const ir::LocalUsage& usage : ir::count_usage(*function)) own.push_back(!usage.is_borrowed);
    const auto give = [&](const ir::Function& owner, std::uint64_t id, const Expr& value) {
      if (!was_found_small(findings, value)) fits.at(&owner)[id] = false;
    };
    ir::for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (stmt.kind == StmtKind::Return && !stmt.operands.empty()) give(*function, 0, stmt.value());
      if (!ir::stores(stmt) || stmt.target().op != Op::Local) return;
      for (std::size_t i = 1; i < stmt.operands.size(); ++i)
        give(*function, stmt.target().local_id(), stmt.operands[i]);
    });
    ir::for_each_expr_in(function->body, [&](const Expr& expr) {
      for (std::size_t i = 0; expr.op == Op::Call && i < expr.operands.size(); ++i)
        give(*expr.function, i + 1, expr.operands[i]);
    });
  }
  for (const ir::Function* root : module.roots()) std::fill_n(fits.at(root).begin(), root->param_count + 1, false);
  for (const auto& function : module.functions) {
    for (std::size_t id = 0; id < function->locals.size(); ++id) {
      if (is_size(function->locals[id].type) && fits.at(function.get())[id]) function->locals[id].type = index;
    }
  }
}

/// The findings go by address, so each node is looked up before it moves.
class Narrower {
 public:
  Narrower(const ir::Function& function, const ranges::Findings& findings, Types& types)
      : function_(function), findings_(findings), index_(ir::index_type(types)), usize_(types.usize()) {}

  void rewrite(Stmt& stmt) const {
    std::vector<Expr>& operands = stmt.operands;
    if (ir::stores(stmt) && is_declared_narrow(operands[0])) {
      for (Expr& operand : operands) narrow(operand);
    } else if (stmt.kind == StmtKind::Return && !operands.empty()) {
      give(function_.result_type(), operands[0]);
    } else if (stmt.kind == StmtKind::Evaluate && is_declared_narrow(operands[0])) {
      narrow(operands[0]);
    } else if (stmt.kind == StmtKind::Check && ir::info_of(stmt.check).guards_operation && are_small(operands)) {
      for (Expr& operand : operands) narrow(operand);
    } else if (stmt.kind == StmtKind::Evaluate) {
      rewrite_operands(operands[0]);
    } else {
      for (Expr& operand : operands) keep_type(operand);
    }
  }

 private:
  bool is_declared_narrow(const Expr& expr) const {
    if (expr.op == Op::Call) return ir::is_index(expr.function->result_type());
    return expr.op == Op::Local && ir::is_index(function_.locals[expr.local_id()].type);
  }

  bool is_small(const Expr& expr) const {
    return is_size(expr.type) && (is_declared_narrow(expr) || was_found_small(findings_, expr));
  }

  bool are_small(const std::vector<Expr>& operands) const {
    return std::ranges::all_of(operands, [&](const Expr& operand) { return is_small(operand); });
  }

  /// Whether the operation gives the same low bits from the low bits of its operands.
  bool has_narrow_form(const Expr& expr) const {
    const auto is_short_shift = [&] {
      return expr.operands[1].op == Op::Constant && expr.operands[1].bits() < kNarrowBits;
    };
    switch (expr.op) {
      case Op::Not:
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::BitAnd:
      case Op::BitOr:
      case Op::BitXor:
      case Op::Select: return true;
      case Op::Shl: return is_short_shift();
      case Op::Shr: return is_short_shift() && is_small(expr.left());
      case Op::Div:
      case Op::Rem: return are_small(expr.operands);
      case Op::Intrinsic: {
        const ir::Intrinsic which = expr.intrinsic();
        if (which == ir::Intrinsic::in_slice) return true;
        return (which == ir::Intrinsic::min || which == ir::Intrinsic::max) && are_small(expr.operands);
      }
      default: return false;
    }
  }

  /// A value that is only loaded gains nothing from being cut.
  bool is_best_narrow(const Expr& expr) const {
    return is_small(expr) && (is_declared_narrow(expr) || has_narrow_form(expr));
  }

  /// With a wide `i`, the address of `xs[i + 1]` is that of `xs[i]` plus a constant, which costs nothing.
  bool is_beside_wide_local(const Expr& index) const {
    return index.op == Op::Add && index.right().op == Op::Constant && index.left().op == Op::Local &&
           !is_declared_narrow(index.left());
  }

  static void cast(Expr& expr, Type type) {
    const Span span = expr.span;
    expr = ir::make(Op::Cast, type, list_of(std::move(expr)));
    expr.span = span;
  }

  void give(Type declared, Expr& value) const { ir::is_index(declared) ? narrow(value) : keep_type(value); }

  /// Makes a `usize` an `Index` with the same low bits.
  void narrow(Expr& expr) const {
    if (!is_size(expr.type)) return keep_type(expr);
    if (has_narrow_form(expr)) {
      const bool is_shift = expr.op == Op::Shl || expr.op == Op::Shr;
      for (Expr& operand : expr.operands)
        is_shift && &operand != expr.operands.data() ? keep_type(operand) : narrow(operand);
      expr.type = index_;
      return;
    }
    rewrite_operands(expr);
    const bool is_literal = expr.op == Op::Constant && expr.text.empty() && expr.bits() <= ranges::kMaxIndex;
    if (is_literal || is_declared_narrow(expr) || (expr.op == Op::Cast && !expr.operand().type->is_float())) {
      expr.type = index_;
    } else {
      cast(expr, index_);
    }
  }

  void keep_type(Expr& expr) const {
    if (!is_best_narrow(expr)) return rewrite_operands(expr);
    narrow(expr);
    cast(expr, usize_);
  }

  void rewrite_operands(Expr& expr) const {
    const bool compares_small = ir::is_comparison(expr.op) && are_small(expr.operands);
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      Expr& operand = expr.operands[i];
      // These take an integer of any width.
      const bool is_free =
          expr.op == Op::Cast || (i != 0 && (expr.is_place() || expr.op == Op::Shl || expr.op == Op::Shr));
      const bool is_to_float = expr.op == Op::Cast && expr.type->is_float() && is_small(operand);
      if (expr.op == Op::Call) {
        give(expr.function->locals[i + 1].type, operand);
      } else if (expr.op == Op::Index && i != 0 && is_beside_wide_local(operand)) {
        rewrite_operands(operand);
      } else if (compares_small || is_to_float || (is_free && is_best_narrow(operand))) {
        narrow(operand);
      } else {
        keep_type(operand);
      }
    }
  }

  const ir::Function& function_;
  const ranges::Findings& findings_;
  Type index_;
  Type usize_;
};

}  // namespace

void narrow_indices(ir::Module& module, Types& types) {
  if (has_huge_array(module) || has_deep_calls(module)) return;
  const ranges::Findings findings = ranges::analyse(module, types, ranges::Lengths::Compact);
  retype_locals(module, findings, ir::index_type(types));
  for (const auto& function : module.functions) {
    const Narrower narrower(*function, findings, types);
    ir::for_each_stmt(function->body, [&](Stmt& stmt) { narrower.rewrite(stmt); });
  }
}

}  // namespace polyc::middle
