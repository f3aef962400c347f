#include "middle/cut/footprints.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"

namespace polyc::middle::cut {
namespace {

/// Past this many places, all of a callee's arguments are taken to leak.
constexpr std::size_t kMostPlaces = 96;

/// Puts the arguments for the parameters that `expr` starts from.
ir::Expr with_arguments(const ir::Expr& expr, std::span<const ir::Expr> arguments) {
  if (expr.op == ir::Op::Local) return arguments[expr.local_id() - 1];
  ir::Expr result = expr;
  result.operands[0] = with_arguments(expr.operands[0], arguments);
  if (result.op == ir::Op::Deref && result.operand().op == ir::Op::Ref) return result.operand().operand();
  return result;
}

}  // namespace

/// Follows only what is reached straight from a parameter. A reference that goes anywhere else leaks.
class Footprints::Finder {
 public:
  Finder(Footprints& all, const ir::Function& function) : all_(all), function_(function) {}

  Footprint run() && {
    ir::for_each_stmt(function_.body, [&](const ir::Stmt& stmt) {
      if (ir::stores(stmt)) access(stmt.target(), found_.writes);
      for (const ir::Expr& operand : std::span(stmt.operands).subspan(ir::stores(stmt) ? 1 : 0)) use(operand);
    });
    if (found_.reads.size() + found_.writes.size() + found_.leaks.size() <= kMostPlaces) return std::move(found_);
    Footprint all;
    for (ir::LocalId id = 1; id <= function_.param_count; ++id) all.leaks.push_back(ir::local(function_, id));
    return all;
  }

 private:
  /// The value may go anywhere.
  void use(const ir::Expr& value) {
    look_at(value);
    leak(value);
  }

  /// Notes what evaluating `value` does, but not what may be done with its references.
  void look_at(const ir::Expr& value) {
    if (value.is_place()) return access(value, found_.reads);
    if (value.op == ir::Op::Ref || value.op == ir::Op::Length) return find(value.operand());
    for (const ir::Expr& operand : value.operands) look_at(operand);
    if (value.op != ir::Op::Call && value.op != ir::Op::Intrinsic) return;
    const Footprint inner = all_.of(value);
    for (const ir::Expr& place : inner.reads) note(place, found_.reads);
    for (const ir::Expr& place : inner.writes) note(place, found_.writes);
    for (const ir::Expr& leaked : inner.leaks) leak(leaked);
  }

  void access(const ir::Expr& place, std::vector<ir::Expr>& list) {
    find(place);
    note(place, list);
  }

  void find(const ir::Expr& place) {
    if (!place.is_place()) return look_at(place);
    const bool has_base = ir::is_part(place.op);
    if (has_base) find(place.base());
    for (const ir::Expr& operand : std::span(place.operands).subspan(has_base ? 1 : 0)) look_at(operand);
  }

  /// A callee's result has only references that it has leaked.
  void leak(const ir::Expr& value) {
    if (!ir::holds_reference(value.type) || value.op == ir::Op::Call) return;
    const ir::Expr& place = value.op == ir::Op::Ref ? value.operand() : value;
    if (!place.is_place()) {
      for (const ir::Expr& operand : place.operands) leak(operand);
    } else if (const ir::Expr& start = start_of(place); start.op != ir::Op::Local) {
      if (start.op != ir::Op::Global) leak(start);
    } else if (ir::is_parameter(function_, start.local_id())) {
      // The parameter's own storage is the callee's, and only what it holds is the caller's.
      add(value.op == ir::Op::Ref && ir::owner_of(place) ? place : value, found_.leaks);
    }
  }

  void note(const ir::Expr& place, std::vector<ir::Expr>& list) {
    const ir::Expr& start = start_of(place);
    if (start.op != ir::Op::Local) {
      if (start.op != ir::Op::Global) leak(start);
    } else if (ir::is_parameter(function_, start.local_id()) && !ir::owner_of(place)) {
      add(place, list);
    }
  }

  /// The local, global or value from which `place` is reached.
  static const ir::Expr& start_of(const ir::Expr& place) {
    return place.op == ir::Op::Deref || ir::is_part(place.op) ? start_of(place.operands[0]) : place;
  }

  static void add(ir::Expr expr, std::vector<ir::Expr>& list) {
    for (ir::Expr* part = &expr; !part->operands.empty(); part = part->operands.data()) {
      for (ir::Expr& index : std::span(part->operands).subspan(1)) index = ir::constant(index.type, 0);
    }
    const auto is_same = [&](const ir::Expr& known) { return ir::are_alike(known, expr); };
    if (list.size() <= kMostPlaces && std::ranges::none_of(list, is_same)) list.push_back(std::move(expr));
  }

  Footprints& all_;
  const ir::Function& function_;
  Footprint found_;
};

Footprint Footprints::of(const ir::Expr& call) {
  if (call.op != ir::Op::Call) return {.leaks = call.operands};
  if (!of_callee_.contains(call.function)) of_callee_.emplace(call.function, Finder(*this, *call.function).run());
  Footprint footprint = of_callee_.at(call.function);
  for (std::vector<ir::Expr>* list : {&footprint.reads, &footprint.writes, &footprint.leaks}) {
    for (ir::Expr& expr : *list) expr = with_arguments(expr, call.operands);
  }
  return footprint;
}

}  // namespace polyc::middle::cut
