#include "middle/merge/structure.h"

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "base/support/hash.h"

namespace polyc::middle::merge {
namespace {

using ir::Expr;
using ir::Stmt;
using ir::StmtKind;

bool same_exprs(const std::vector<Expr>& a, const std::vector<Expr>& b) {
  return std::ranges::equal(a, b, ir::are_alike);
}

bool same_blocks(const ir::Block& a, const ir::Block& b) {
  return std::ranges::equal(a, b, [](const Stmt& x, const Stmt& y) {
    return same_head(x, y) && std::ranges::equal(x.arms, y.arms, same_blocks, &ir::Arm::body, &ir::Arm::body);
  });
}

std::size_t hash_expr(std::size_t hash, const Expr& root) {
  ir::for_each_expr(root, [&](const Expr& expr) {
    hash = combine_hashes(combine_hashes(hash, static_cast<std::size_t>(expr.op)), expr.type->id);
    hash = expr.payload.hash(hash);
    if (expr.function != nullptr) hash = combine_hashes(hash, std::hash<const void*>()(expr.function));
    if (expr.global != nullptr) hash = combine_hashes(hash, std::hash<const void*>()(expr.global));
    if (!expr.type->is_scalar()) hash = combine_hashes(hash, std::hash<std::string>()(expr.text));
  });
  return hash;
}

}  // namespace

bool same_arm_values(const Stmt& a, const Stmt& b) {
  return std::ranges::equal(a.arms, b.arms, same_exprs, &ir::Arm::values, &ir::Arm::values);
}

bool same_head(const Stmt& a, const Stmt& b) {
  return a.kind == b.kind && a.origin == b.origin && a.label == b.label && a.check == b.check &&
         a.is_inclusive == b.is_inclusive && a.is_unrolled == b.is_unrolled && same_exprs(a.operands, b.operands) &&
         same_arm_values(a, b);
}

bool same(const ir::Function& a, const ir::Function& b) {
  return source_of(a) == source_of(b) && a.variants == b.variants && a.param_count == b.param_count &&
         a.labels.size() == b.labels.size() &&
         std::ranges::equal(a.locals, b.locals, {}, &ir::Local::type, &ir::Local::type) && same_blocks(a.body, b.body);
}

std::size_t hash_head(const Stmt& stmt) {
  std::size_t hash = combine_hashes(stmt.origin.node, stmt.origin.part);
  for (const Expr& operand : stmt.operands) hash = hash_expr(hash, operand);
  for (const ir::Arm& arm : stmt.arms) {
    for (const Expr& value : arm.values) hash = hash_expr(hash, value);
  }
  return hash;
}

std::size_t hash_of(const ir::Function& function) {
  std::size_t hash = std::hash<const void*>()(source_of(function));
  for (const std::string& variant : function.variants) hash = combine_hashes(hash, std::hash<std::string>()(variant));
  for (const ir::Local& local : function.locals) hash = combine_hashes(hash, local.type->id);
  ir::for_each_stmt(function.body, [&](const Stmt& stmt) { hash = combine_hashes(hash, hash_head(stmt)); });
  return hash;
}

const void* source_of(const ir::Function& function) {
  if (const auto* closure = function.source.def->as<ClosureDef>()) return closure->expr;
  return function.source.def;
}

const Expr* call_in(const Stmt& stmt) {
  return stmt.kind == StmtKind::Assign && stmt.value().op == ir::Op::Call ? &stmt.value() : nullptr;
}

bool has_fixed_address(const Expr& place) {
  if (place.op == ir::Op::Local || place.op == ir::Op::Global) return true;
  if (place.op != ir::Op::Field && place.op != ir::Op::Index) return false;
  const Expr& whole = place.base();
  const Expr& index = place.operands.back();
  return (place.op == ir::Op::Field || (whole.type->is(TypeKind::Array) && index.op == ir::Op::Constant &&
                                        index.bits() < whole.type->length()->number)) &&
         has_fixed_address(whole);
}

bool is_guard(const Stmt& stmt) {
  return stmt.kind == StmtKind::Switch && ir::is_local(stmt.selector(), ir::kTagLocal);
}

bool is_exit(const Stmt& stmt) { return ir::info_of(stmt.kind).flow != ir::Flow::MayGoOn; }

bool is_unreachable(const ir::Block& block) { return !block.empty() && block[0].kind == StmtKind::Unreachable; }

std::uint64_t weight_of(const Stmt& stmt) {
  std::uint64_t weight = 1;
  for (const ir::Arm& arm : stmt.arms) ir::for_each_stmt(arm.body, [&](const Stmt&) { ++weight; });
  return weight;
}

ir::Arm unreachable_arm(const Stmt& owner) {
  return {.body = {Stmt{.kind = StmtKind::Unreachable, .origin = owner.origin, .span = owner.span}}};
}

}  // namespace polyc::middle::merge
