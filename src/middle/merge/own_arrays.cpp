#include "middle/merge/own_arrays.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "middle/merge/frame.h"
#include "middle/merge/structure.h"

namespace polyc::middle::merge {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

/// nvcc unrolls a loop of at most this many rounds even if their number depends on the variant.
constexpr std::uint64_t kMostRoundsOfAnyUnrolledLoop = 8;
/// Above this many instructions, running a statement once for each variant costs more than memory does. The estimate
/// includes an iterator's bookkeeping, which unrolling removes.
constexpr double kMostCostApart = 2048;

template <typename Holds>
bool any_part(const Expr& expr, const Holds& holds) {
  return holds(expr) || std::ranges::any_of(expr.operands, [&](const Expr& each) { return any_part(each, holds); });
}

/// Whether a value of `type` can carry an address or a length.
bool can_lead_to_element(Type type) {
  if (!type->is(TypeKind::Record)) return type->is(TypeKind::Usize) || type->is(TypeKind::Ref);
  return std::ranges::any_of(type->record->cases, [](const RecordCase& record_case) {
    return std::ranges::any_of(record_case.fields, can_lead_to_element, &RecordField::type);
  });
}

class ArrayKeeper {
 public:
  ArrayKeeper(ir::Function& member, std::uint32_t number, const UnlikeTypes& unlike, Costs& costs)
      : member_(member),
        number_(number),
        unlike_(unlike),
        costs_(costs),
        is_view_(member.locals.size()),
        is_count_(member.locals.size()),
        is_needed_(member.locals.size()),
        is_used_outside_(member.locals.size()) {}

  void run() {
    for (const Type type : unlike_.all()) {
      if (is_own_array(type)) lengths_.insert(type->length()->number);
    }
    if (lengths_.empty()) return;
    std::vector<Stmt*> assignments;
    ir::for_each_stmt(member_.body, [&](Stmt& stmt) {
      if (stmt.kind != ir::StmtKind::Assign || stmt.target().op != Op::Local) return;
      follow(stmt);
      assignments.push_back(&stmt);
    });
    visit(member_.body);
    // What feeds a statement that is apart must be so too, or it would choose by variant all the same.
    for (Stmt* stmt : std::views::reverse(assignments)) {
      if (is_needed_[stmt->target().local_id()] && is_cheap(*stmt)) set_apart(*stmt);
    }
    for (ir::LocalId id = member_.param_count + 1; id < member_.locals.size(); ++id) {
      if (is_needed_[id] || !is_used_outside_[id]) make_own(member_.locals[id].origin);
    }
  }

 private:
  bool is_own_array(Type type) const {
    return type->is(TypeKind::Array) && unlike_.has(type) && size_of(type) < kLargeLocal;
  }

  static bool is_marked(const Expr& expr, const std::vector<bool>& marks) {
    return expr.op == Op::Local && marks[expr.local_id()];
  }

  bool has_count(const Expr& expr) const {
    return any_part(expr, [&](const Expr& part) {
      const bool is_length =
          part.op == Op::Constant && part.type->is(TypeKind::Usize) && lengths_.contains(part.bits());
      return (is_length && *lengths_.rbegin() > kMostRoundsOfAnyUnrolledLoop) || is_marked(part, is_count_);
    });
  }

  void follow(const Stmt& stmt) {
    const Type type = stmt.target().type;
    const Expr& value = stmt.value();
    if (!can_lead_to_element(type)) return;
    const bool has_view = any_part(value, [&](const Expr& part) { return is_marked(part, is_view_); });
    const bool hides_length = (value.op == Op::Unsize || value.op == Op::Call || !unlike_.has(type)) &&
                              any_part(value, [&](const Expr& part) {
                                return is_own_array(part.type->is(TypeKind::Ref) ? part.type->pointee() : part.type);
                              });
    if (ir::holds_reference(type)) {
      if (has_view || hides_length) is_view_[stmt.target().local_id()] = true;
    } else if (has_view || has_count(value)) {
      is_count_[stmt.target().local_id()] = true;
    }
  }

  bool passes_view(const Stmt& stmt) const {
    const Expr* call = call_in(stmt);
    return call != nullptr &&
           std::ranges::any_of(call->operands, [&](const Expr& argument) { return is_marked(argument, is_view_); });
  }

  /// Whether `stmt` asks an iterator over such an array for its next item.
  bool steps_view(const Stmt& stmt) const {
    if (!passes_view(stmt)) return false;
    const Type first = stmt.value().operands[0].type;
    return stmt.value().function->source.def->is_library && first->is(TypeKind::Ref) && first->is_mutable &&
           first->pointee()->is(TypeKind::Record);
  }

  bool would_spill(const Stmt& stmt) const {
    if (stmt.kind == ir::StmtKind::Loop) {
      return std::ranges::any_of(stmt.body(), [&](const Stmt& inner) { return steps_view(inner); });
    }
    if (stmt.kind != ir::StmtKind::For) return passes_view(stmt);
    if (!has_count(stmt.end())) return false;
    bool uses_array = false;
    ir::for_each_expr_in(stmt.body(),
                         [&](const Expr& expr) { uses_array |= is_own_array(expr.type) || is_marked(expr, is_view_); });
    return uses_array;
  }

  bool is_cheap(const Stmt& stmt) const { return costs_.of(stmt).alike <= kMostCostApart; }

  void visit(ir::Block& block) {
    for (Stmt& stmt : block) {
      if (would_spill(stmt) && is_cheap(stmt)) {
        set_apart(stmt);
        continue;
      }
      for (const Expr& operand : stmt.operands) {
        ir::for_each_expr(operand, [&](const Expr& expr) {
          if (expr.op == Op::Local) is_used_outside_[expr.local_id()] = true;
        });
      }
      for (ir::Arm& arm : stmt.arms) visit(arm.body);
    }
  }

  void set_apart(Stmt& stmt) {
    make_own(stmt.origin);
    for (const Expr& operand : stmt.operands) need(operand);
    for (ir::Arm& arm : stmt.arms) {
      for (Stmt& inner : arm.body) set_apart(inner);
    }
  }

  void need(const Expr& value) {
    ir::for_each_expr(value, [&](const Expr& expr) {
      if (is_marked(expr, is_view_) || is_marked(expr, is_count_)) is_needed_[expr.local_id()] = true;
    });
  }

  void make_own(ir::Origin& origin) const { origin = ir::derive(origin, ir::Addition::Guard, number_ + 1); }

  ir::Function& member_;
  std::uint32_t number_;
  const UnlikeTypes& unlike_;
  Costs& costs_;
  std::set<std::uint64_t> lengths_;  ///< Of such arrays, in all the members.
  // By local.
  std::vector<bool> is_view_;          ///< It points into such an array, and its type doesn't say which.
  std::vector<bool> is_count_;         ///< It comes from the length of one.
  std::vector<bool> is_needed_;        ///< It is either of those, and feeds a statement that is apart.
  std::vector<bool> is_used_outside_;  ///< Of the statements that are apart.
};

}  // namespace

void set_own_arrays_apart(ir::Function& member, std::uint32_t number, const UnlikeTypes& unlike, Costs& costs) {
  ArrayKeeper(member, number, unlike, costs).run();
}

}  // namespace polyc::middle::merge
