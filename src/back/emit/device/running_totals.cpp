#include "back/emit/device/running_totals.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <unordered_set>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/record.h"

namespace polyc::emit {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

/// Whether `is_wanted` accepts `type`, a part of it, or what a mutable reference among those leads to.
bool reaches(Type type, bool (*is_wanted)(Type)) {
  std::unordered_set<Type> seen;
  for (TypeList waiting{type}; !waiting.empty();) {
    const Type part = waiting.back();
    waiting.pop_back();
    if (!seen.insert(part).second) continue;
    if (is_wanted(part)) return true;
    if (part->is(TypeKind::Ref) && part->is_mutable) waiting.push_back(part->pointee());
    if (part->is_sequence()) waiting.push_back(part->element());
    if (!part->is(TypeKind::Record)) continue;
    for (const RecordCase& each : part->record->cases) {
      for (const RecordField& field : each.fields) waiting.push_back(field.type);
    }
  }
  return false;
}

bool holds_integer(Type type) {
  return reaches(type, [](Type part) { return part->is_integer(); });
}

bool lends_integer(Type type) {
  return reaches(type, [](Type part) { return part->is(TypeKind::Ref) && holds_integer(part); });
}

template <typename Visit>
void for_each_part(const Stmt& stmt, const Visit& visit) {
  for (const Expr& operand : stmt.operands) ir::for_each_expr(operand, visit);
}

/// What the statements of a loop's body do with integers.
struct RoundUsage {
  RoundUsage(const ir::Block& body, const Declarations& declarations) {
    ir::for_each_stmt(body, [&](const Stmt& stmt) {
      if (const auto before = declarations.before.find(&stmt); before != declarations.before.end())
        declared.insert(before->second.begin(), before->second.end());
      if (declarations.declaring.contains(&stmt)) declared.insert(stmt.target().local_id());
      for_each_part(stmt, [&](const Expr& part) {
        if (part.op == Op::Local && (!ir::stores(stmt) || &part != stmt.operands.data())) ++reads[part.local_id()];
      });
      for_each_change(stmt, [&](const Expr& place) { changed.push_back(&place); });
    });
  }

  template <typename Visit>
  static void for_each_change(const Stmt& stmt, const Visit& visit) {
    if (ir::stores(stmt) && holds_integer(stmt.target().type)) visit(stmt.target());
    for_each_part(stmt, [&](const Expr& part) {
      if (part.op != Op::Call) return;
      for (const Expr& arg : part.operands) {
        if (lends_integer(arg.type)) visit(arg.op == Op::Ref ? arg.operand() : arg);
      }
    });
  }

  bool outlasts_round(const Expr& place) const {
    const auto owner = place.is_place() && !lends_integer(place.type) ? ir::owner_of(place) : std::nullopt;
    return !owner || !declared.contains(*owner);
  }

  std::set<std::uint64_t> declared;
  std::map<std::uint64_t, std::size_t> reads;  ///< By local.
  std::vector<const Expr*> changed;
};

/// Counts a local as kept if it is computed from one that is.
void follow_copies(const ir::Block& body, RoundUsage& usage) {
  std::set<std::uint64_t> kept;
  for (const Expr* place : usage.changed) {
    if (usage.outlasts_round(*place) && ir::first_leaf(*place).op == Op::Local)
      kept.insert(ir::first_leaf(*place).local_id());
  }
  ir::for_each_stmt(body, [&](const Stmt& stmt) {
    const auto target = stmt.kind == ir::StmtKind::Assign ? ir::owner_of(stmt.target()) : std::nullopt;
    if (!target || lends_integer(stmt.target().type)) return;
    ir::for_each_expr(stmt.value(), [&](const Expr& part) {
      if (part.op == Op::Local && kept.contains(part.local_id()) && usage.declared.erase(*target) != 0)
        kept.insert(*target);
    });
  });
}

}  // namespace

bool has_running_total(const Stmt& loop, const Declarations& declarations, const ir::CallEffects& calls) {
  RoundUsage outer(loop.body(), declarations);
  follow_copies(loop.body(), outer);
  const auto is_kept = [&](const Expr* place) { return outer.outlasts_round(*place); };
  bool is_found = false;
  ir::for_each_stmt(loop.body(), [&](const Stmt& stmt) {
    RoundUsage::for_each_change(stmt, [&](const Expr& place) {
      is_found = is_found || (is_kept(&place) && calls.in_operands_of(stmt).has(ir::Effect::Loops));
    });
    if (is_found || !ir::is_loop(stmt)) return;
    RoundUsage inner(stmt.body(), declarations);
    const auto is_read_outside = [&](const Expr* place) {
      const Expr& root = ir::first_leaf(*place);
      if (root.op != Op::Local) return false;
      // A reference that is made in the round has another name there.
      return outer.reads[root.local_id()] > inner.reads[root.local_id()] ||
             (outer.declared.contains(root.local_id()) && !inner.declared.contains(root.local_id()) &&
              lends_integer(root.type));
    };
    is_found = std::ranges::any_of(inner.changed, is_kept) && std::ranges::any_of(inner.changed, is_read_outside);
  });
  return is_found;
}

}  // namespace polyc::emit
