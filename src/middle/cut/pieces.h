// The locals of a cut kernel in *pieces*, which are kept or dropped one by one, and what each statement does to them.
//
// A struct is taken apart into its fields. Any other value is one piece. Results depend on these answers, so they err
// only on the safe side: they may name too many pieces, and too few that are overwritten.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "middle/analysis/liveness.h"
#include "middle/cut/footprints.h"
#include "middle/cut/phase_graph.h"

namespace polyc::middle::cut {

using PieceId = Variable;

struct Touches {
  Accesses accesses;
  std::vector<PieceId> writes;  ///< Perhaps only in part, or not at all.
};

/// Where a reference may lead that only one thread can follow.
struct Holding {
  ir::LocalId local = 0;
  bool is_pointee = false;  ///< It is what that parameter refers to.

  auto operator<=>(const Holding&) const = default;
};

class Pieces {
 public:
  /// `fleeting` has the parameters that refer to a constant which lasts for one step, such as the cell's `Space`.
  Pieces(const PhaseGraph& graph, std::set<ir::LocalId> fleeting);

  std::size_t count() const { return pieces_.size(); }
  const ir::Expr& place_of(PieceId piece) const { return nodes_[pieces_[piece].node].place; }
  ir::LocalId owner_of(PieceId piece) const { return nodes_[pieces_[piece].node].owner; }
  const std::string& name_of(PieceId piece) const { return nodes_[pieces_[piece].node].name; }

  const Touches& touches_of(const ir::Stmt& stmt) const { return touches_.at(&stmt); }
  Liveness liveness_in(const Phase& phase, const LiveAtExits& exits) const;
  /// A cheap expression over the kernel's parameters that gives the piece's value wherever it has one.
  std::optional<ir::Expr> formula_for(PieceId piece) const;
  /// What must stay where it is, if the piece is copied from one phase to another.
  std::set<Holding> holdings_of(PieceId piece) const;
  /// Whether it lies in the element that a parameter lets the cell write, and not in a local.
  bool is_in_element(PieceId piece) const { return !nodes_[pieces_[piece].node].is_local; }
  bool may_refer_to_element(PieceId piece, ir::LocalId param) const;

 private:
  using NodeId = std::uint32_t;
  using Path = std::span<const std::uint32_t>;

  /// A local, what a parameter refers to, or a field of either. Of the host's memory, only a cell's own small element
  /// has pieces.
  struct Node {
    ir::Expr place;
    std::string name;
    ir::LocalId owner = 0;
    bool is_local = false;
    PieceId first = 0;
    PieceId end = 0;
    std::vector<NodeId> fields = {};
  };

  struct Target {
    NodeId node = 0;
    bool is_exact = false;  ///< Otherwise it is anywhere inside the node.
    bool is_writable = false;

    auto operator<=>(const Target&) const = default;
  };
  using Targets = std::set<Target>;

  struct Piece {
    NodeId node = 0;
    Targets targets = {};  ///< Of all the references that it ever holds.
    std::uint32_t writers = 0;
    std::optional<ir::Expr> value = {};  ///< What the last of them gives it, if that is known.
  };

  /// Stands for all the memory that has no node.
  static constexpr NodeId kElsewhere = 0;

  NodeId add_node(const ir::Expr& place, const std::string& name, ir::LocalId owner, bool is_local, bool has_pieces);
  /// During each visit, `path` leads from the node to the piece.
  void for_each_piece(NodeId node, std::vector<std::uint32_t>& path, const std::function<void(PieceId)>& visit) const;
  static std::optional<NodeId> only_node(const Targets& targets);
  void add_pieces(const Targets& targets, std::vector<PieceId>& pieces) const;

  // pieces_targets.cpp
  Targets locate(const ir::Expr& place) const;
  Targets targets_in(const ir::Expr& value, Path path = {}) const;
  Targets reach_of(std::span<const ir::Expr> values) const;
  bool learn(const ir::Stmt& stmt);
  bool learn_call(const ir::Expr& call);
  bool add_targets(PieceId piece, const Targets& targets);
  const std::set<Type>& references_stored_by(const ir::Function& callee);

  Touches find_touches(const ir::Stmt& stmt);
  void read(const ir::Expr& value, Touches& touches);
  void read_address(const ir::Expr& place, Touches& touches);
  bool substitute(ir::Expr& expr, int& budget) const;

  const ir::Function& function_;
  std::set<ir::LocalId> fleeting_;
  Footprints footprints_;
  std::vector<Node> nodes_;
  std::vector<NodeId> roots_;  ///< By local.
  std::vector<Piece> pieces_;
  std::unordered_map<const ir::Stmt*, Touches> touches_;
  std::unordered_map<const ir::Function*, std::set<Type>> stored_references_;
};

/// The pieces that are live at the start of each phase but the first, by its label.
LiveAtExits live_at_phases(const PhaseGraph& graph, const Pieces& pieces);

}  // namespace polyc::middle::cut
