// Where references may lead. The order of statements is ignored: a piece is taken to hold all that it ever does.
#include <algorithm>
#include <iterator>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "middle/cut/pieces.h"

namespace polyc::middle::cut {
namespace {

/// The references that a value holds itself, by what they refer to.
void add_references_in(Type type, std::set<Type>& pointees) {
  if (!ir::holds_reference(type)) return;
  if (type->is(TypeKind::Ref)) {
    pointees.insert(type->pointee());
  } else if (type->is_sequence()) {
    add_references_in(type->element(), pointees);
  } else {
    for (const RecordCase& one : type->record->cases) {
      for (const RecordField& field : one.fields) add_references_in(field.type, pointees);
    }
  }
}

}  // namespace

Pieces::Targets Pieces::locate(const ir::Expr& place) const {
  if (place.op == ir::Op::Local) return {{roots_[place.local_id()], true, true}};
  if (place.op == ir::Op::Global || !place.is_place()) return {{kElsewhere}};
  Targets found;
  for (Target target : place.op == ir::Op::Deref ? targets_in(place.operand()) : locate(place.base())) {
    const Node& node = nodes_[target.node];
    if (target.is_exact && place.op == ir::Op::Field && !node.fields.empty()) {
      target.node = node.fields[place.field()];
    } else {
      target.is_exact = target.is_exact && place.op == ir::Op::Deref && node.place.type == place.type;
    }
    found.insert(target);
  }
  return found;
}

/// `path` picks a field of a struct, and a field of that, and so on.
Pieces::Targets Pieces::targets_in(const ir::Expr& value, Path path) const {
  if (!ir::holds_reference(value.type)) return {};
  Targets found;
  if (value.op == ir::Op::Call || value.op == ir::Op::Intrinsic) return reach_of(value.operands);
  if (value.op == ir::Op::Ref) {
    for (Target target : locate(value.operand())) {
      target.is_writable = value.type->is_mutable || ir::holds_atomic(value.type->pointee());
      found.insert(target);
    }
  } else if (value.op == ir::Op::Aggregate && !path.empty()) {
    found = targets_in(value.operands[path[0]], path.subspan(1));
  } else if (!value.is_place()) {
    // A reference to an array of no size has no target, but its slice must not pass for another one.
    if (value.op == ir::Op::Unsize) found.insert({kElsewhere});
    for (const ir::Expr& operand : value.operands)
      found.merge(targets_in(operand, value.op == ir::Op::Select ? path : Path()));
  } else {
    const ir::Expr* root = &value;
    while (ir::is_part(root->op)) root = &root->base();
    if (!root->is_place()) return targets_in(*root);
    for (const Target& holder : locate(value)) {
      const Node* node = &nodes_[holder.node];
      for (const std::uint32_t field : holder.is_exact ? path : Path()) {
        if (node->fields.empty()) break;
        node = &nodes_[node->fields[field]];
      }
      if (!node->is_local) found.insert({kElsewhere});
      for (PieceId id = node->first; id < node->end; ++id)
        found.insert(pieces_[id].targets.begin(), pieces_[id].targets.end());
    }
  }
  return found;
}

/// All that a callee can get at, if it is given these.
Pieces::Targets Pieces::reach_of(std::span<const ir::Expr> values) const {
  std::vector<Target> open;
  for (const ir::Expr& value : values) std::ranges::copy(targets_in(value), std::back_inserter(open));
  Targets reach = {{kElsewhere}};
  while (!open.empty()) {
    const Target target = {open.back().node, false, open.back().is_writable};
    open.pop_back();
    if (!reach.insert(target).second) continue;
    for (PieceId id = nodes_[target.node].first; id < nodes_[target.node].end; ++id) {
      open.insert(open.end(), pieces_[id].targets.begin(), pieces_[id].targets.end());
    }
  }
  return reach;
}

/// Whether it learnt anything new, as for the next two.
bool Pieces::learn(const ir::Stmt& stmt) {
  bool is_new = false;
  for (const ir::Expr& operand : stmt.operands) {
    ir::for_each_expr(operand, [&](const ir::Expr& expr) { is_new |= expr.op == ir::Op::Call && learn_call(expr); });
  }
  if (stmt.kind != ir::StmtKind::Assign || !ir::holds_reference(stmt.target().type)) return is_new;
  for (const Target& target : locate(stmt.target())) {
    std::vector<std::uint32_t> path;
    for_each_piece(target.node, path, [&](PieceId piece) {
      is_new |= add_targets(piece, targets_in(stmt.value(), target.is_exact ? Path(path) : Path()));
    });
  }
  return is_new;
}

bool Pieces::learn_call(const ir::Expr& call) {
  const std::set<Type>& stored = references_stored_by(*call.function);
  if (stored.empty()) return false;
  const Targets reach = reach_of(call.operands);
  bool is_new = false;
  for (const Target& target : reach) {
    for (PieceId id = nodes_[target.node].first; target.is_writable && id < nodes_[target.node].end; ++id) {
      std::set<Type> held;
      add_references_in(place_of(id).type, held);
      if (std::ranges::any_of(held, [&](Type type) { return stored.contains(type); })) is_new |= add_targets(id, reach);
    }
  }
  return is_new;
}

bool Pieces::add_targets(PieceId piece, const Targets& targets) {
  if (!ir::holds_reference(place_of(piece).type)) return false;
  const std::size_t known = pieces_[piece].targets.size();
  pieces_[piece].targets.insert(targets.begin(), targets.end());
  return pieces_[piece].targets.size() != known;
}

/// Through references. Thus an iterator's `next` is known to leave its closure's captures alone.
const std::set<Type>& Pieces::references_stored_by(const ir::Function& callee) {
  if (const auto known = stored_references_.find(&callee); known != stored_references_.end()) return known->second;
  std::set<Type> stored;
  ir::for_each_stmt(callee.body, [&](const ir::Stmt& stmt) {
    if (ir::stores(stmt) && !ir::owner_of(stmt.target())) add_references_in(stmt.target().type, stored);
  });
  ir::for_each_expr_in(callee.body, [&](const ir::Expr& expr) {
    if (expr.op == ir::Op::Call)
      std::ranges::copy(references_stored_by(*expr.function), std::inserter(stored, stored.end()));
    if (!expr.is(ir::Intrinsic::foreign_code)) return;
    for (const ir::Expr& argument : expr.operands) {
      if (argument.type->is(TypeKind::Ref)) add_references_in(argument.type->pointee(), stored);
    }
  });
  return stored_references_[&callee] = std::move(stored);
}

}  // namespace polyc::middle::cut
