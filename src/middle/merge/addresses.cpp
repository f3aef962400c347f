#include "middle/merge/addresses.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/merge/structure.h"

namespace polyc::middle::merge {
namespace {

using ir::Expr;
using ir::LocalId;
using ir::Op;
using ir::Stmt;

bool sets_local(const Stmt& stmt) { return stmt.kind == ir::StmtKind::Assign && stmt.target().op == Op::Local; }

/// A local is assigned before it is read. So if `r` and `i` are each assigned in one place, and `r = &a[i]`, then `i`
/// can't change on the way from there to a use of `r`.
class AddressForwarder {
 public:
  AddressForwarder(ir::Function& member, const UnlikeTypes& unlike)
      : member_(member), unlike_(unlike), usage_(ir::count_usage(member)), pointees_(member.locals.size()) {}

  bool run() {
    ir::for_each_stmt(member_.body, [&](Stmt& stmt) { visit(stmt); });
    usage_ = ir::count_usage(member_);
    drop_unread(member_.body);
    return changed_;
  }

 private:
  void visit(Stmt& stmt) {
    for (Expr& operand : stmt.operands) {
      ir::for_each_expr(operand, [&](Expr& expr) {
        if (expr.op != Op::Deref || expr.operand().op != Op::Local) return;
        const std::optional<Expr>& pointee = pointees_[expr.operand().local_id()];
        if (!pointee) return;
        const Span span = expr.span;
        expr = *pointee;
        expr.span = span;
        changed_ = true;
      });
    }
    if (!sets_local(stmt) || !stmt.target().type->is(TypeKind::Ref) || !is_steady(stmt.target())) return;
    const LocalId id = stmt.target().local_id();
    std::optional<Expr> pointee = pointee_of(stmt.value());
    if (id != 0 && pointee && (member_.locals[id].name.empty() || passes_unlike_type(*pointee))) {
      pointees_[id] = std::move(pointee);
    }
  }

  std::optional<Expr> pointee_of(const Expr& value) const {
    if (value.op == Op::Ref) return stays_put(value.operand()) ? std::optional(value.operand()) : std::nullopt;
    if (value.op != Op::Local || !is_steady(value)) return std::nullopt;
    return pointees_[value.local_id()].value_or(ir::deref(value));
  }

  bool is_steady(const Expr& value) const {
    if (value.op != Op::Local) return value.op == Op::Constant;
    const ir::LocalUsage& usage = usage_[value.local_id()];
    return usage.writes == (ir::is_parameter(member_, value.local_id()) ? 0 : 1) && !usage.is_aliased;
  }

  bool stays_put(const Expr& place) const {
    switch (place.op) {
      case Op::Local: return true;
      case Op::Deref: return is_steady(place.operand());
      case Op::Field: return stays_put(place.base());
      case Op::Index: return stays_put(place.base()) && is_steady(place.index());
      default: return false;
    }
  }

  bool passes_unlike_type(const Expr& place) const {
    return (!place.type->is_scalar() && unlike_.has(place.type)) ||
           (ir::is_part(place.op) && passes_unlike_type(place.base()));
  }

  /// Backwards, so that a reference that only fed another goes too.
  void drop_unread(ir::Block& block) {
    ir::Block kept;
    for (Stmt& stmt : std::views::reverse(block)) {
      for (ir::Arm& arm : std::views::reverse(stmt.arms)) drop_unread(arm.body);
      if (!sets_local(stmt) || !pointees_[stmt.target().local_id()] || usage_[stmt.target().local_id()].reads != 0) {
        kept.push_back(std::move(stmt));
        continue;
      }
      ir::for_each_expr(stmt.value(), [&](const Expr& expr) {
        if (expr.op == Op::Local) --usage_[expr.local_id()].reads;
      });
      changed_ = true;
    }
    std::ranges::reverse(kept);
    block = std::move(kept);
  }

  ir::Function& member_;
  const UnlikeTypes& unlike_;
  std::vector<ir::LocalUsage> usage_;
  std::vector<std::optional<Expr>> pointees_;  ///< By local.
  bool changed_ = false;
};

/// A local's value before its first assignment is never used. So any will do, if every variant can evaluate it.
class AddressPresetter {
 public:
  explicit AddressPresetter(ir::Function& merged) : merged_(merged), settings_(merged.locals.size()) {}

  void run() {
    find_settings(merged_.body, false);
    std::vector<bool> is_preset(settings_.size());
    for (LocalId id = merged_.param_count + 1; id < settings_.size(); ++id) {
      const Stmt* stmt = settings_[id].stmt;
      if (stmt == nullptr || !settings_[id].is_guarded || settings_[id].has_others) continue;
      // `simplify` replaces any other by its address.
      if (stmt->value().op != Op::Aggregate && merged_.locals[id].name.empty() && !settings_[id].is_zeroed) continue;
      is_preset[id] = preset(stmt->target(), *stmt);
    }
    // A passenger's zeros would undo it.
    std::erase_if(merged_.body, [&](const Stmt& stmt) {
      return sets_local(stmt) && stmt.value().op == Op::Zeroed && is_preset[stmt.target().local_id()] &&
             stmt.origin == ir::derive(merged_.locals[stmt.target().local_id()].origin, ir::Addition::Operand);
    });
    merged_.body.insert(merged_.body.begin(), start_.begin(), start_.end());
  }

 private:
  struct Setting {
    const Stmt* stmt = nullptr;  ///< The first that assigns more than zeros.
    bool is_guarded = false;
    bool has_others = false;
    bool is_zeroed = false;
  };

  void find_settings(const ir::Block& block, bool is_guarded) {
    for (const Stmt& stmt : block) {
      if (sets_local(stmt) && ir::holds_reference(stmt.target().type)) {
        Setting& setting = settings_[stmt.target().local_id()];
        if (stmt.value().op == Op::Zeroed) {
          setting.is_zeroed = true;
        } else if (setting.stmt == nullptr) {
          setting.stmt = &stmt;
          setting.is_guarded = is_guarded;
        } else {
          setting.has_others = true;
        }
      }
      for (const ir::Arm& arm : stmt.arms) find_settings(arm.body, is_guarded || is_guard(stmt));
    }
  }

  /// Adds to `start_` an assignment to `target` of as much of what `model` assigns as is known there, if any is.
  bool preset(const Expr& target, const Stmt& model) {
    Expr value = model.value();
    bool is_known = is_known_at_start(value);
    if (value.op == Op::Aggregate) {
      for (Expr& operand : value.operands) {
        std::optional<Expr> early = early_value(operand);
        is_known |= early.has_value();
        operand = early.value_or(ir::make(Op::Zeroed, operand.type));
      }
    } else if (const std::optional<Expr> early = is_known ? std::nullopt : early_value(value)) {
      value = *early;
      is_known = true;
    }
    if (!is_known) return false;
    merged_.locals[target.local_id()].is_mutable = true;
    start_.push_back(
        ir::assignment(ir::derive(model.origin, ir::Addition::Result), merged_.span, target, std::move(value)));
    return true;
  }

  std::optional<Expr> early_value(const Expr& operand) {
    if (!ir::holds_reference(operand.type)) return std::nullopt;
    if (is_known_at_start(operand)) return operand;
    if (operand.op != Op::Local) return std::nullopt;
    // Taken out meanwhile, since two locals may be set from each other.
    const Setting setting = std::exchange(settings_[operand.local_id()], {});
    std::optional<Expr> early;
    if (setting.stmt != nullptr) {
      early = ir::local(merged_, ir::add_local(merged_, {.type = operand.type, .span = merged_.span}));
      if (!preset(*early, *setting.stmt)) early.reset();
    }
    settings_[operand.local_id()] = setting;
    return early;
  }

  bool is_known_at_start(const Expr& value) const {
    if (value.op == Op::Ref) return has_fixed_address(value.operand());
    if (value.op == Op::Field) return !value.base().type->record->is_enum() && is_known_at_start(value.base());
    return value.op == Op::Local && ir::is_parameter(merged_, value.local_id());
  }

  ir::Function& merged_;
  std::vector<Setting> settings_;  ///< By local.
  ir::Block start_;
};

}  // namespace

bool forward_addresses(ir::Function& member, const UnlikeTypes& unlike) {
  return AddressForwarder(member, unlike).run();
}

void preset_addresses(ir::Function& merged) { AddressPresetter(merged).run(); }

}  // namespace polyc::middle::merge
