#include "middle/analysis/flatten.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/effects.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/analysis/inliner.h"

namespace polyc::middle {
namespace {

class Flattener {
 public:
  Flattener(ir::Function& function, const std::unordered_set<const ir::Function*>& holders,
            const std::unordered_set<const ir::Function*>& lifted, Types& types)
      : function_(function), holders_(holders), lifted_(lifted), types_(types) {}

  /// `variant` is the one that runs `block`, if a `poly fn` holds it.
  void flatten(ir::Block& block, const std::optional<ir::Expr>& variant) {
    ir::Block out;
    for (ir::Stmt& stmt : block) add(std::move(stmt), variant, out);
    block = std::move(out);
  }

 private:
  void add(ir::Stmt stmt, const std::optional<ir::Expr>& variant, ir::Block& out) {
    const ir::Expr* call = whole_call(stmt);
    const bool is_written_out = call != nullptr && holders_.contains(call->function);
    const bool holds_stmts = !stmt.arms.empty() && !ir::info_of(stmt.kind).reports;
    ir::Block first;
    // An `InVariant` holds no jump, so the calls that may fault in such a statement's head are made before it.
    const bool with_reporting = variant && (holds_stmts || stmt.kind == ir::StmtKind::Return);
    const bool stays_whole = is_written_out || (call != nullptr && lifted_.contains(call->function));
    for (ir::Expr& operand : stays_whole ? stmt.value().operands : stmt.operands) {
      move_calls_out(operand, stmt, with_reporting, first);
    }
    for (ir::Stmt& earlier : first) add(std::move(earlier), variant, out);

    if (is_written_out) return write_out(std::move(stmt), variant, out);
    if (holds_stmts) {
      for (ir::Arm& arm : stmt.arms) flatten(arm.body, variant);
    } else if (variant && (ir::info_of(stmt.kind).reports || calls_.in_operands_of(stmt).has(ir::Effect::Reports))) {
      ir::Stmt wrapper = ir::stmt_like(stmt, ir::StmtKind::InVariant, {*variant});
      wrapper.arms.push_back({.body = ir::list_of(std::move(stmt))});
      stmt = std::move(wrapper);
    }
    out.push_back(std::move(stmt));
  }

  void write_out(ir::Stmt call, const std::optional<ir::Expr>& variant, ir::Block& out) {
    const ir::Function& callee = *call.value().function;
    const Type variant_type = types_.simple(TypeKind::Variant);
    std::optional<ir::Expr> inner = variant;
    if (!is_supplied(callee) && ir::takes_variant(callee)) {
      inner = ir::local(variant_type, static_cast<ir::LocalId>(function_.locals.size()) + ir::kTagLocal);
    } else if (!is_supplied(callee) && callee.variants.size() == 1) {
      inner = ir::text_constant(variant_type, callee.variants[0]);
    }
    for (ir::Stmt& stmt : inline_call(function_, std::move(call), callee)) {
      const bool is_body = stmt.kind == ir::StmtKind::Block;
      if (is_body) function_.labels[stmt.label].name = callee.name;
      add(std::move(stmt), is_body ? inner : variant, out);
    }
  }

  template <typename Holds>
  static bool any_call(const ir::Expr& expr, const Holds& holds) {
    return (expr.op == ir::Op::Call && holds(*expr.function)) ||
           std::ranges::any_of(expr.operands, [&](const ir::Expr& operand) { return any_call(operand, holds); });
  }

  /// The operands of a folded expression give the same in any order, so any of them may go first.
  void move_calls_out(ir::Expr& expr, const ir::Stmt& stmt, bool with_reporting, ir::Block& first) {
    const auto must_move = [&](const ir::Function& callee) {
      return holders_.contains(&callee) || lifted_.contains(&callee) ||
             (with_reporting && calls_.of(callee).has(ir::Effect::Reports));
    };
    if (!any_call(expr, must_move)) return;
    if (ir::is_lazy(expr.op) || expr.op == ir::Op::Select) return make_branch(expr, stmt, first);
    if (expr.op == ir::Op::Call && must_move(*expr.function)) return move_out(expr, stmt, first);
    for (ir::Expr& operand : expr.operands) move_calls_out(operand, stmt, with_reporting, first);
  }

  void move_out(ir::Expr& value, const ir::Stmt& stmt, ir::Block& first) {
    const ir::Expr temporary = add_temporary(value.type, stmt);
    first.push_back(ir::stmt_like(stmt, ir::StmtKind::Assign, ir::list_of(temporary, std::move(value))));
    value = temporary;
  }

  void make_branch(ir::Expr& value, const ir::Stmt& stmt, ir::Block& first) {
    std::vector<ir::Expr>& sides = value.operands;
    if (value.op == ir::Op::And) sides.push_back(ir::constant(value.type, 0));
    if (value.op == ir::Op::Or) sides.insert(sides.begin() + 1, ir::constant(value.type, 1));
    const ir::Expr temporary = add_temporary(value.type, stmt);
    ir::Stmt& branch = first.emplace_back(ir::stmt_like(stmt, ir::StmtKind::If, ir::list_of(std::move(sides[0]))));
    for (ir::Expr* side : {&sides[1], &sides[2]}) {
      ir::Stmt assign = ir::stmt_like(stmt, ir::StmtKind::Assign, ir::list_of(temporary, std::move(*side)));
      branch.arms.push_back({.body = ir::list_of(std::move(assign))});
    }
    value = temporary;
  }

  ir::Expr add_temporary(Type type, const ir::Stmt& stmt) {
    return ir::local(type, ir::add_local(function_, {.type = type, .span = stmt.span}));
  }

  ir::Function& function_;
  const std::unordered_set<const ir::Function*>& holders_;
  const std::unordered_set<const ir::Function*>& lifted_;
  Types& types_;
  ir::CallEffects calls_;
};

/// Each phase is given the kernel's arguments afresh, so what happens to one must happen to a copy.
void copy_changing_parameters(ir::Function& function) {
  const std::vector<ir::LocalUsage> usage = ir::count_usage(function);
  for (ir::LocalId id = 1; id <= function.param_count; ++id) {
    const bool is_borrowed_reference = usage[id].is_borrowed && function.locals[id].type->is(TypeKind::Ref);
    if (usage[id].writes != 0 || usage[id].is_aliased || is_borrowed_reference) copy_parameter(function, id);
  }
}

}  // namespace

std::unordered_set<const ir::Function*> find_holders(const ir::Function& root, const FunctionTest& holds,
                                                     const FunctionTest& stays_whole) {
  std::unordered_set<const ir::Function*> visited;
  std::unordered_set<const ir::Function*> holders;
  for (const ir::Function* function : ir::callees_first(root, visited)) {
    if (stays_whole && stays_whole(*function)) continue;
    bool calls_holder = false;
    ir::for_each_expr_in(function->body, [&](const ir::Expr& expr) {
      calls_holder |= expr.op == ir::Op::Call && holders.contains(expr.function);
    });
    if (calls_holder || holds(*function)) holders.insert(function);
  }
  return holders;
}

ir::Function flatten(const ir::Function& kernel, const std::unordered_set<const ir::Function*>& holders, Types& types,
                     const std::unordered_set<const ir::Function*>& lifted) {
  ir::Function flat = kernel;
  ir::Block body = std::move(flat.body);
  Flattener(flat, holders, lifted, types).flatten(body, std::nullopt);
  flat.body = std::move(body);
  copy_changing_parameters(flat);
  return flat;
}

void copy_parameter(ir::Function& function, ir::LocalId id) {
  const ir::Local param = function.locals[id];
  const ir::LocalId copy = ir::add_local(function, param);
  ir::for_each_expr_in(function.body, [&](ir::Expr& expr) {
    if (ir::is_local(expr, id)) expr.set_local_id(copy);
  });
  function.body.insert(function.body.begin(), {.kind = ir::StmtKind::Assign,
                                               .span = param.span,
                                               .operands = {ir::local(function, copy), ir::local(function, id)}});
}

void make_parameters(ir::Function& function, ir::LocalId first, std::uint32_t count, ir::LocalId place) {
  const auto locals = function.locals.begin();
  std::rotate(locals + place, locals + first, locals + first + count);
  ir::for_each_expr_in(function.body, [&](ir::Expr& expr) {
    if (expr.op != ir::Op::Local || expr.local_id() < place || expr.local_id() >= first + count) return;
    expr.set_local_id(expr.local_id() < first ? expr.local_id() + count : expr.local_id() - first + place);
  });
  function.param_count += count;
}

}  // namespace polyc::middle
