#include "front/instantiate/tag_checks.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "front/declare/items.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// Enough for the arms of one `match`, and it keeps the time linear.
constexpr std::size_t kMaxRemembered = 4;

Type source_enum(const Expr& tag) { return tag.instance->args[0]; }

/// The `Tag`s that are known to be valid at some point.
class Checked {
 public:
  bool has(const Expr& tag) const {
    return std::ranges::any_of(
        tags_, [&](const Expr& known) { return source_enum(known) == source_enum(tag) && ir::are_alike(known, tag); });
  }

  void add(const Expr& tag) {
    if (tags_.size() == kMaxRemembered) tags_.erase(tags_.begin());
    tags_.push_back(tag);
  }

  void keep_common(const Checked& other) {
    std::erase_if(tags_, [&](const Expr& tag) { return !other.has(tag); });
  }

  /// No reference that is still in use leads to a local that is assigned by name.
  void forget_changed_by(const Stmt& assignment) {
    const Expr& target = assignment.target();
    std::erase_if(tags_, [&](const Expr& tag) {
      bool may_change = target.op != Op::Local || ir::has_call(assignment.value());
      ir::for_each_expr(tag, [&](const Expr& part) { may_change |= ir::are_alike(part, target); });
      return may_change;
    });
  }

 private:
  std::vector<Expr> tags_;
};

class TagChecker {
 public:
  TagChecker(ir::Function& function, const std::unordered_set<Type>& host_types, Items& items)
      : function_(function), host_types_(host_types), items_(items) {}

  /// Gives what is checked at the end of `block`.
  Checked visit(ir::Block& block, Checked checked) const {
    for (Stmt& original : std::exchange(block, {})) {
      for (const Expr& operand : original.operands) {
        ir::for_each_expr(operand, [&](const Expr& part) {
          if (part.is_place()) check_unread(original, part, part, checked, block);
        });
      }
      Stmt& stmt = block.emplace_back(std::move(original));
      if (stmt.kind == StmtKind::Dispatch) {
        checked = {};
        check_results(block);
        continue;
      }
      if (stmt.kind != StmtKind::Assign) {
        visit_arms(stmt, checked);
        continue;
      }
      const Expr& value = stmt.value();
      const bool needs_check = value.op == Op::Tag && host_types_.contains(source_enum(value)) && !checked.has(value);
      if (needs_check) checked.add(value);
      checked.forget_changed_by(stmt);
      if (needs_check) block.push_back(check_after(stmt));
    }
    return checked;
  }

 private:
  void visit_arms(Stmt& stmt, Checked& checked) const {
    const Checked at_start = ir::is_loop(stmt) ? Checked() : checked;
    // Jumps lead to the end of a label from anywhere inside it.
    if (ir::has_label(stmt)) checked = {};
    for (ir::Arm& arm : stmt.arms) {
      const Checked at_end = visit(arm.body, at_start);
      if (arm.body.empty() || !ir::is_jump(arm.body.back())) checked.keep_common(at_end);
    }
  }

  /// Reads and checks the tag of `place`, which holds `value`, if that is noted.
  void check_unread(const Stmt& user, const Expr& value, const Expr& place, Checked& checked, ir::Block& out) const {
    if (value.instance == nullptr || !host_types_.contains(source_enum(value))) return;
    Expr tag = with_source_enum(ir::make(Op::Tag, place.type->record->tag, {place}), source_enum(value));
    if (checked.has(tag)) return;
    checked.add(tag);
    const ir::Origin origin = ir::derive(user.origin, ir::Addition::TagCheck, 1);
    const ir::LocalId id = ir::add_local(function_, {.type = tag.type, .origin = origin, .span = user.span});
    out.push_back(ir::assignment(origin, user.span, ir::local(function_, id), std::move(tag)));
    out.push_back(check_after(out.back()));
  }

  /// The arms of the `Dispatch` that ends `block` hold only their calls, so a switch after it checks what they widen.
  void check_results(ir::Block& block) const {
    const Stmt& dispatch = block.back();
    Stmt checks = {StmtKind::Switch, ir::derive(dispatch.origin, ir::Addition::TagCheck), dispatch.span,
                   dispatch.operands};
    for (const ir::Arm& arm : dispatch.arms) {
      ir::Arm own = {arm.values};
      Checked none;
      const Stmt& call = arm.body[0];
      check_unread(call, call.operands[1], call.operands[0], none, own.body);
      if (!own.body.empty()) checks.arms.push_back(std::move(own));
    }
    if (!checks.arms.empty()) block.push_back(std::move(checks));
  }

  Stmt check_after(const Stmt& read) const {
    const Expr& tag = read.value();
    Stmt check = {.kind = StmtKind::Check,
                  .origin = ir::derive(read.origin, ir::Addition::TagCheck),
                  .span = read.span,
                  .operands = {read.target()},
                  .check = ir::CheckKind::Tag};
    auto& valid = check.arms.emplace_back().values;
    for (const CaseDef* held : source_enum(tag)->def->as<AdtDef>()->cases) {
      valid.push_back(ir::constant(tag.type, items_.discriminant(*held)));
    }
    return check;
  }

  ir::Function& function_;
  const std::unordered_set<Type>& host_types_;
  Items& items_;
};

}  // namespace

Expr with_source_enum(Expr value, Type source) {
  value.instance = std::make_shared<const Instance>(Instance{.args = {source}});
  return value;
}

void add_tag_checks(ir::Function& function, const std::unordered_set<Type>& host_types, Items& items) {
  TagChecker(function, host_types, items).visit(function.body, {});
}

}  // namespace polyc::instantiate
