#include "front/lower/places.h"

#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/slice_patterns.h"

namespace polyc::lower {
namespace {

/// Past every `LocalId`.
constexpr ir::LocalId kFirstOuterVariable = 1U << 31U;

using Visit = std::function<void(Expr&, Use)>;

bool is_projection(const Expr& expr) { return expr.is_place() && !expr.operands.empty(); }

bool same_step(const Expr* left, const Expr* right) {
  if (left->op != right->op) return ir::picks_elements(left->op) && ir::picks_elements(right->op);
  if (left->op == Op::Subslice) return left->elements_after() == right->elements_after();
  return left->payload == right->payload && left->instance == right->instance && left->function == right->function;
}

bool has_prefix(const Expr& place, const Expr& prefix, bool (*is_same)(const Expr*, const Expr*)) {
  const auto whole = path_of(place);
  const auto start = path_of(prefix);
  return start.size() <= whole.size() && std::equal(start.begin(), start.end(), whole.begin(), is_same);
}

void visit_value(Expr& value, const Visit& visit) {
  if (value.is_place()) {
    visit(value, {Use::Kind::Read, value.span});
  } else if (value.op == Op::Move) {
    visit(value.operand(), {Use::Kind::Move, value.span});
  } else if (value.op == Op::Ref && value.type->is_mutable) {
    visit(value.operand(), {Use::Kind::BorrowMutably, value.span});
  } else {
    for (Expr& operand : value.operands) visit_value(operand, visit);
  }
}

}  // namespace

Expr outer_variable(NodeId binding, Type type) { return ir::local(type, kFirstOuterVariable + binding); }

bool is_outer_variable(const Expr& expr) { return expr.op == Op::Local && expr.local_id() >= kFirstOuterVariable; }

NodeId binding_of(const Expr& outer) { return outer.local_id() - kFirstOuterVariable; }

const Expr& root_of(const Expr& place) {
  const Expr* root = &place;
  while (is_projection(*root)) root = root->operands.data();
  return *root;
}

std::vector<const Expr*> path_of(const Expr& place) {
  std::vector<const Expr*> path{&place};
  while (is_projection(*path.back())) path.push_back(path.back()->operands.data());
  std::ranges::reverse(path);
  return path;
}

bool starts_with(const Expr& place, const Expr& prefix) { return has_prefix(place, prefix, same_step); }

bool may_start_with(const Expr& place, const Expr& prefix) {
  return has_prefix(place, prefix, [](const Expr* left, const Expr* right) {
    return same_step(left, right) ||
           (left->op == Op::Element && right->op == Op::Element && ir::may_share_element(*left, *right));
  });
}

Expr rebased(const Expr& place, std::size_t depth, Expr base) {
  Expr result = place;
  Expr* part = &result;
  for (std::size_t length = path_of(place).size(); length > depth + 1; --length) part = part->operands.data();
  *part = at(part->span, std::move(base));
  return result;
}

Expr through_references(Expr place) {
  while (place.type->is(TypeKind::Ref)) place = ir::deref(std::move(place));
  return place;
}

void for_each_use(std::span<ir::Stmt> stmts, const Visit& visit) {
  ir::for_each_stmt(stmts, [&](ir::Stmt& stmt) {
    if (stmt.kind == StmtKind::Assign) {
      visit_value(stmt.value(), visit);
      visit(stmt.target(), {Use::Kind::Assign, stmt.span});
    } else if (stmt.kind == StmtKind::Inspect) {
      visit(stmt.subject(), {Use::Kind::Inspect, stmt.span});
    } else if (stmt.kind != StmtKind::Live && stmt.kind != StmtKind::Dead) {
      for (Expr& operand : stmt.operands) visit_value(operand, visit);
    }
  });
}

}  // namespace polyc::lower
