#include "middle/spread/roles.h"

#include <algorithm>
#include <span>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "middle/analysis/inliner.h"
#include "middle/analysis/liveness.h"
#include "middle/analysis/points_to.h"

namespace polyc::middle::spread {
namespace {

/// In bytes. A larger local is shared, and not copied to every lane.
constexpr std::uint64_t kLargestPassed = 64;

/// No element holds a reference.
bool may_reach_element(const ir::Expr& expr) {
  if (expr.op == ir::Op::Deref) return !expr.operand().type->is_slice_ref() && !ir::holds_reference(expr.type);
  if (expr.op == ir::Op::Intrinsic) return std::ranges::any_of(expr.operands, ir::holds_reference, &ir::Expr::type);
  return ir::picks_elements(expr.op);
}

bool may_reach_elements(const ir::Function& callee) {
  Functions visited;
  bool reaches = false;
  for (const ir::Function* function : ir::callees_first(callee, visited)) {
    ir::for_each_expr_in(function->body, [&](const ir::Expr& expr) { reaches |= may_reach_element(expr); });
  }
  return reaches;
}

class Caster {
 public:
  Caster(const ir::Function& cell, const Functions& loops, const ir::CallEffects& effects)
      : cell_(cell), loops_(loops), effects_(effects), points_to_(effects), liveness_(cell, effects) {
    for (ir::LocalId id = 1; id <= cell.param_count; ++id) points_to_.add_parameter(id, cell.locals[id].type);
    points_to_.learn_all(cell.body);
  }

  /// Each local that turns out to be common may make more statements run once, and those more locals common.
  Roles run() {
    std::size_t known = 0;
    do {
      known = roles_.common.size();
      roles_.of.clear();
      roles_.passed_on.clear();
      cast(cell_.body);
      for (const ir::LocalId id : std::set(roles_.common)) share_pointees(ir::local(cell_, id));
    } while (known != roles_.common.size());
    Uses before;
    find_waits(cell_.body, before);
    return std::move(roles_);
  }

 private:
  struct Contents {
    bool has_loop = false;
    bool is_seen = false;  ///< From outside the lane.
    bool jumps_out = false;
    std::set<ir::LocalId> written;  ///< The lane's own.
    std::set<ir::LabelId> labels;
  };

  /// What some statements may have left unfinished in another lane.
  struct Uses {
    std::set<Storage> storage;
    bool is_hidden = false;
  };

  void find_waits(const ir::Block& block, Uses& before) {
    for (const ir::Stmt& stmt : block) {
      const Role role = roles_.of.at(&stmt);
      if (role == Role::Opens && !ir::is_loop(stmt)) {
        add_own_uses(stmt, before);
        for (const ir::Arm& arm : stmt.arms) find_waits(arm.body, before);
        continue;
      }
      if (role == Role::Once || role == Role::Writes) {
        const auto is_used = [&](const Part& part) {
          const bool is_shared = part.storage.is_host || roles_.common.contains(part.storage.local);
          return is_shared && before.storage.contains(part.storage);
        };
        if (before.is_hidden || std::ranges::any_of(points_to_.learn_all({&stmt, 1}), is_used))
          roles_.must_wait.insert(&stmt);
      }
      const std::span whole(&stmt, 1);
      ir::for_each_stmt(whole, [&](const ir::Stmt& inner) { add_own_uses(inner, before); });
      if (role == Role::Opens) find_waits(stmt.body(), before);
    }
  }

  void add_own_uses(const ir::Stmt& stmt, Uses& uses) const {
    for (const ir::Expr& operand : stmt.operands) add_uses(operand, uses);
  }

  /// To borrow a place, or ask for its length, is no use of it. Nor is a call that is lent a row, and uses no element.
  void add_uses(const ir::Expr& expr, Uses& uses, bool is_only_named = false) const {
    if (expr.is_place() && !is_only_named) {
      for (const Part& part : points_to_.parts_of(expr)) uses.storage.insert(part.storage);
    }
    for (const ir::Expr& operand : expr.operands)
      add_uses(operand, uses, ir::takes_place(expr) && expr.op != ir::Op::Tag && &operand == expr.operands.data());
    if (expr.op != ir::Op::Call && !ir::has_hidden_effects(expr)) return;
    uses.is_hidden |=
        effects_.of_operation(expr).has(ir::Effect::Hidden) || effects_.of_operation(expr).has(ir::Effect::Prints);
    const bool uses_rows = expr.op != ir::Op::Call || may_reach_elements(*expr.function);
    for (const Part& part : points_to_.reach_of(expr.operands)) {
      const bool is_row = part.storage.is_host && cell_.locals[part.storage.local].type->is_slice_ref();
      if (uses_rows || !is_row) uses.storage.insert(part.storage);
    }
  }

  void cast(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) roles_.of[&stmt] = role_of(stmt);
  }

  Role role_of(const ir::Stmt& stmt) {
    if (is_loop_call(stmt)) return role_of_loop(stmt);
    Contents contents;
    survey(stmt, contents);
    if (!contents.has_loop && !contents.is_seen) return Role::Alike;
    if (contents.has_loop || contents.jumps_out) {
      for (const ir::Arm& arm : stmt.arms) cast(arm.body);
      return Role::Opens;
    }
    for (const ir::LocalId id : contents.written) {
      if (!liveness_.is_live(id, Point::After, stmt)) continue;
      share_pointees(ir::local(cell_, id));
      if (size_of(cell_.locals[id].type) > kLargestPassed) roles_.common.insert(id);
      roles_.passed_on[&stmt].push_back(id);
    }
    return Role::Once;
  }

  Role role_of_loop(const ir::Stmt& stmt) {
    const ir::Expr& call = stmt.value();
    if (stmt.kind == ir::StmtKind::Assign) share_pointees(stmt.target());
    const ir::Effects effects = effects_.of(*call.function);
    bool writes = effects.has(ir::Effect::Prints) || effects.has(ir::Effect::Hidden);
    for (const Part& part : points_to_.reach_of(call.operands)) {
      writes |= part.is_writable;
      if (part.is_writable && !part.storage.is_host) roles_.common.insert(part.storage.local);
    }
    return writes ? Role::Writes : Role::Reads;
  }

  /// A reference that passes between lanes must not lead to a local of one of them.
  void share_pointees(const ir::Expr& holder) {
    for (const Part& part : points_to_.reach_of({&holder, 1})) {
      if (!part.storage.is_host) roles_.common.insert(part.storage.local);
    }
  }

  bool is_loop_call(const ir::Stmt& stmt) const {
    const ir::Expr* call = whole_call(stmt);
    return call != nullptr && loops_.contains(call->function);
  }

  void survey(const ir::Stmt& stmt, Contents& contents) {
    // Only one lane ever gets to write the message.
    if (stmt.kind == ir::StmtKind::Fault) return;
    const ir::Effects effects = effects_.in_operands_of(stmt);
    contents.has_loop |= is_loop_call(stmt);
    contents.is_seen |=
        stmt.kind == ir::StmtKind::Print || effects.has(ir::Effect::Prints) || effects.has(ir::Effect::Hidden);
    for (const Part& part : points_to_.learn(stmt)) {
      if (part.storage.is_host || roles_.common.contains(part.storage.local)) {
        contents.is_seen = true;
      } else {
        contents.written.insert(part.storage.local);
      }
    }
    if (ir::info_of(stmt.kind).label == ir::LabelUse::Defines) contents.labels.insert(stmt.label);
    contents.jumps_out |=
        stmt.kind == ir::StmtKind::Return || (ir::is_jump(stmt) && !contents.labels.contains(stmt.label));
    const bool had_loop = contents.has_loop;
    for (const ir::Arm& arm : stmt.arms) {
      for (const ir::Stmt& inner : arm.body) survey(inner, contents);
    }
    if (stmt.kind == ir::StmtKind::Print) contents.has_loop = had_loop;
  }

  const ir::Function& cell_;
  const Functions& loops_;
  const ir::CallEffects& effects_;
  PointsTo points_to_;
  LocalLiveness liveness_;
  Roles roles_;
};

}  // namespace

Roles assign_roles(const ir::Function& cell, const Functions& loops, const ir::CallEffects& effects) {
  return Caster(cell, loops, effects).run();
}

}  // namespace polyc::middle::spread
