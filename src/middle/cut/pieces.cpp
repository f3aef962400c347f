#include "middle/cut/pieces.h"

#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "base/model/record.h"

namespace polyc::middle::cut {
namespace {

/// A larger struct is one piece.
constexpr std::uint64_t kMostSplitSize = 512;
constexpr std::uint64_t kMostElementSize = 128;
/// In nodes of an expression.
constexpr int kMostFormulaSize = 10;

bool is_split(Type type) {
  return type->is(TypeKind::Record) && !type->record->is_enum() && size_of(type) != 0 &&
         size_of(type) <= kMostSplitSize;
}

/// The part of a struct's value at the end of `path`, if it can be written alone.
std::optional<ir::Expr> part_of(const ir::Expr& value, std::span<const std::uint32_t> path) {
  if (path.empty()) return value;
  if (value.op == ir::Op::Aggregate) return part_of(value.operands[path[0]], path.subspan(1));
  if (!value.is_place()) return std::nullopt;
  return part_of(ir::field(value.type->record->cases[0].fields[path[0]].type, value, path[0]), path.subspan(1));
}

}  // namespace

Pieces::Pieces(const PhaseGraph& graph, std::set<ir::LocalId> fleeting)
    : function_(graph.function), fleeting_(std::move(fleeting)), nodes_(1) {
  for (ir::LocalId id = 0; id < function_.locals.size(); ++id) {
    const ir::Expr local = ir::local(function_, id);
    const NodeId root = roots_.emplace_back(add_node(local, function_.locals[id].name, id, true, true));
    if (!ir::is_parameter(function_, id) || !local.type->is(TypeKind::Ref) || ir::is_unit_like(local.type)) continue;
    const bool is_own_element = local.type->is_mutable && !local.type->is_slice_ref() &&
                                size_of(local.type->pointee()) <= kMostElementSize &&
                                !ir::holds_atomic(local.type->pointee());
    const NodeId pointee = add_node(ir::deref(local), "", id, false, is_own_element);
    pieces_[nodes_[root].first].targets = {{pointee, true, local.type->is_mutable}};
  }
  for (bool is_new = true; std::exchange(is_new, false);) {
    for (const Phase& phase : graph.phases) {
      ir::for_each_stmt(phase.body, [&](const ir::Stmt& stmt) { is_new |= learn(stmt); });
    }
  }
  for (const Phase& phase : graph.phases) {
    ir::for_each_stmt(phase.body, [&](const ir::Stmt& stmt) { touches_.emplace(&stmt, find_touches(stmt)); });
  }
}

Pieces::NodeId Pieces::add_node(const ir::Expr& place, const std::string& name, ir::LocalId owner, bool is_local,
                                bool has_pieces) {
  const auto id = static_cast<NodeId>(nodes_.size());
  nodes_.push_back({place, name, owner, is_local, static_cast<PieceId>(pieces_.size())});
  if (is_split(place.type)) {
    const std::vector<RecordField>& fields = place.type->record->cases[0].fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string own_name = fields.size() == 1 ? name : name + ' ' + fields[i].name;
      const NodeId field = add_node(ir::field(fields[i].type, place, i), own_name, owner, is_local, has_pieces);
      nodes_[id].fields.push_back(field);
    }
  } else if (has_pieces && !ir::is_unit_like(place.type)) {
    pieces_.push_back({id});
  }
  nodes_[id].end = static_cast<PieceId>(pieces_.size());
  return id;
}

void Pieces::for_each_piece(NodeId node, std::vector<std::uint32_t>& path,
                            const std::function<void(PieceId)>& visit) const {
  const Node& whole = nodes_[node];
  if (whole.fields.empty() && whole.first != whole.end) visit(whole.first);
  for (std::uint32_t i = 0; i < whole.fields.size(); ++i) {
    path.push_back(i);
    for_each_piece(whole.fields[i], path, visit);
    path.pop_back();
  }
}

void Pieces::add_pieces(const Targets& targets, std::vector<PieceId>& pieces) const {
  for (const Target& target : targets) {
    for (PieceId id = nodes_[target.node].first; id < nodes_[target.node].end; ++id) pieces.push_back(id);
  }
}

/// The one node that all of `targets` are exactly, if there is one.
std::optional<Pieces::NodeId> Pieces::only_node(const Targets& targets) {
  const auto is_first = [&](const Target& target) { return target.is_exact && target.node == targets.begin()->node; };
  return !targets.empty() && std::ranges::all_of(targets, is_first) ? std::optional(targets.begin()->node)
                                                                    : std::nullopt;
}

Touches Pieces::find_touches(const ir::Stmt& stmt) {
  Touches touches;
  for (const ir::Expr& operand : std::span(stmt.operands).subspan(ir::stores(stmt) ? 1 : 0)) read(operand, touches);
  if (ir::stores(stmt)) {
    read_address(stmt.target(), touches);
    const Targets targets = locate(stmt.target());
    add_pieces(targets, touches.writes);
    std::vector<std::uint32_t> path;
    for_each_piece(only_node(targets).value_or(kElsewhere), path, [&](PieceId piece) {
      touches.accesses.overwrites.push_back(piece);
      if (stmt.kind == ir::StmtKind::Assign) pieces_[piece].value = part_of(stmt.value(), path);
    });
  }
  for (const PieceId piece : touches.writes) ++pieces_[piece].writers;
  if (stmt.kind == ir::StmtKind::For) {
    Touches of_bounds;
    for (const ir::Expr* bound : {&stmt.counter(), &stmt.end()}) read(*bound, of_bounds);
    touches.accesses.reads_each_round = std::move(of_bounds.accesses.reads);
  }
  return touches;
}

void Pieces::read(const ir::Expr& value, Touches& touches) {
  if (value.is_place()) {
    add_pieces(locate(value), touches.accesses.reads);
    return read_address(value, touches);
  }
  if (value.op == ir::Op::Ref || value.op == ir::Op::Length) return read_address(value.operand(), touches);
  for (const ir::Expr& operand : value.operands) read(operand, touches);
  if (value.op != ir::Op::Call && value.op != ir::Op::Intrinsic) return;
  const Footprint footprint = footprints_.of(value);
  for (const ir::Expr& place : footprint.reads) add_pieces(locate(place), touches.accesses.reads);
  for (const ir::Expr& place : footprint.writes) add_pieces(locate(place), touches.writes);
  Targets reach = reach_of(footprint.leaks);
  add_pieces(reach, touches.accesses.reads);
  std::erase_if(reach, [](const Target& target) { return !target.is_writable; });
  add_pieces(reach, touches.writes);
}

void Pieces::read_address(const ir::Expr& place, Touches& touches) {
  if (!place.is_place()) return read(place, touches);
  const bool has_base = ir::is_part(place.op);
  if (has_base) read_address(place.base(), touches);
  for (const ir::Expr& operand : std::span(place.operands).subspan(has_base ? 1 : 0)) read(operand, touches);
}

std::optional<ir::Expr> Pieces::formula_for(PieceId piece) const {
  ir::Expr formula = place_of(piece);
  int budget = kMostFormulaSize;
  return substitute(formula, budget) ? std::optional(std::move(formula)) : std::nullopt;
}

/// Whether `expr` could be put in terms of the parameters. It may then be evaluated anywhere.
bool Pieces::substitute(ir::Expr& expr, int& budget) const {
  if (--budget < 0) return false;
  if (expr.op == ir::Op::Length && expr.operand().op == ir::Op::Deref)
    return substitute(expr.operand().operand(), budget);
  if (!expr.is_place()) {
    const bool is_safe = expr.op == ir::Op::Constant || expr.op == ir::Op::Cast ||
                         (ir::is_operator(expr.op) && expr.op != ir::Op::Div && expr.op != ir::Op::Rem);
    return is_safe &&
           std::ranges::all_of(expr.operands, [&](ir::Expr& operand) { return substitute(operand, budget); });
  }

  const Node& node = nodes_[only_node(locate(expr)).value_or(kElsewhere)];
  if (node.is_local ? ir::is_parameter(function_, node.owner) : fleeting_.contains(node.owner)) {
    expr = node.place;
    return true;
  }
  if (!node.is_local || !node.fields.empty() || node.first == node.end) return false;
  const Piece& piece = pieces_[node.first];
  if (!expr.type->is(TypeKind::Ref)) {
    if (piece.writers != 1 || !piece.value) return false;
    expr = *piece.value;
    return substitute(expr, budget);
  }
  const std::optional<NodeId> target = only_node(piece.targets);
  if (!target || nodes_[*target].place.type != expr.type->pointee()) return false;
  const ir::Expr& place = nodes_[*target].place;
  expr = place.op == ir::Op::Deref ? place.operand() : ir::make(ir::Op::Ref, expr.type, {place});
  return true;
}

bool Pieces::may_refer_to_element(PieceId piece, ir::LocalId param) const {
  return std::ranges::any_of(pieces_[piece].targets, [&](const Target& target) {
    return !nodes_[target.node].is_local && nodes_[target.node].owner == param;
  });
}

std::set<Holding> Pieces::holdings_of(PieceId piece) const {
  std::set<Holding> holdings;
  for (const Target& target : pieces_[piece].targets) {
    const Node& node = nodes_[target.node];
    if (node.is_local || fleeting_.contains(node.owner)) holdings.insert({node.owner, !node.is_local});
  }
  return holdings;
}

Liveness Pieces::liveness_in(const Phase& phase, const LiveAtExits& exits) const {
  return {phase.body, count(), [&](const ir::Stmt& stmt) { return touches_of(stmt).accesses; }, exits};
}

LiveAtExits live_at_phases(const PhaseGraph& graph, const Pieces& pieces) {
  LiveAtExits exits;
  for (bool is_new = true; std::exchange(is_new, false);) {
    // Nothing has a value at the start, whatever may seem to be read.
    for (std::size_t position = graph.phases.size(); position-- > 1;) {
      const Phase& phase = graph.phases[position];
      std::vector<PieceId>& known = exits.breaks[phase.label];
      const std::vector<PieceId> live = pieces.liveness_in(phase, exits).live(Point::Before, phase.body[0]);
      is_new |= std::exchange(known, live) != live;
    }
  }
  return exits;
}

}  // namespace polyc::middle::cut
