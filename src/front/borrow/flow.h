// The control-flow graph of a body, reduced to what it does to places. Unreachable code is left out.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "front/borrow/place.h"

namespace polyc::borrow {

/// A moment in the body. An assignment reads at one point and writes at the next. Points, accesses and blocks are all
/// numbered in source order.
using Point = std::uint32_t;
using AccessId = std::uint32_t;
using BlockId = std::uint32_t;

enum class AccessKind : std::uint8_t {
  Live,
  Dead,
  Mention,  ///< Reads nothing, but keeps the references on its path alive.
  Length,
  Tag,
  Copy,
  Move,
  Borrow,
  BorrowMut,
  Reserve,   ///< A two-phase borrow, which tolerates reads until it is activated.
  Activate,  ///< The use of that borrow.
  Write,
};

/// Whether a shared borrow of the same place allows it.
constexpr bool only_looks(AccessKind kind) {
  using enum AccessKind;
  return kind == Mention || kind == Length || kind == Tag || kind == Copy || kind == Borrow;
}

/// Whether what it gives can hold the references that the place does.
constexpr bool takes_value(AccessKind kind) {
  using enum AccessKind;
  return kind == Copy || kind == Move || kind == Borrow || kind == BorrowMut || kind == Reserve || kind == Activate;
}

/// A variable that is being captured by a closure.
struct Capture {
  const ClosureDef* closure = nullptr;
  std::uint32_t index = 0;
};

struct Access {
  AccessKind kind = AccessKind::Copy;
  Place place;
  Span span;
  Point point = 0;
  BlockId block = 0;
  const ir::Stmt* stmt = nullptr;
  /// The `Ref` of a borrow, which its activations share. Null for the borrow that formatting a scalar stands for.
  const ir::Expr* borrow = nullptr;
  /// `Reserve`: its last activation.
  Point reserved_until = 0;
  Capture capture;

  bool is_borrow() const {
    return kind == AccessKind::Borrow || kind == AccessKind::BorrowMut || kind == AccessKind::Reserve;
  }
  bool is_storage() const { return kind == AccessKind::Live || kind == AccessKind::Dead; }
  /// Whether it conflicts even with a shared borrow.
  bool is_exclusive() const { return !only_looks(kind); }
  /// Whether the local's earlier value is gone after it.
  bool is_definition() const { return is_storage() || (kind == AccessKind::Write && place.steps.empty()); }
};

struct BasicBlock {
  Point begin = 0;
  Point end = 0;
  AccessId first_access = 0;
  AccessId end_access = 0;
  /// No access before this one can follow the block: the start of its outermost loop, or its own.
  AccessId earliest_reachable = 0;
  std::vector<BlockId> successors;
  std::vector<BlockId> predecessors;
  bool leaves_function = false;
  /// Its index in `FlowGraph::chains`.
  std::uint32_t chain = 0;
};

struct Assignment {
  const ir::Stmt* stmt = nullptr;
  Point write = 0;
  /// Whether the point before `write` is one where two-phase borrows take hold, after all operands have been read.
  bool activates = false;
};

struct FlowGraph {
  std::vector<BasicBlock> blocks;
  std::vector<Access> accesses;
  std::vector<std::vector<AccessId>> by_local;
  std::vector<std::vector<AccessId>> exclusive_by_local;
  /// Blocks with one statement between each and the next, which no jump leaves. A walk steps over as many of those at
  /// once as don't concern it, so that a long live range costs little. Chain 0 is empty.
  std::vector<std::vector<BlockId>> chains = {{}};
  std::vector<Assignment> assignments;
  /// A `Local` for each parameter and the result, which the IR has no node for on entry and exit.
  std::vector<ir::Expr> signature_places;

  /// The furthest block along the chain of `from` that starts before `limit`, with none of `watched` between the two.
  BlockId skip_forwards(BlockId from, std::span<const AccessId> watched, Point limit) const;
  BlockId skip_backwards(BlockId from, std::span<const AccessId> watched) const;
};

/// Those of `watched` that are in `block`, from `first` on.
std::span<const AccessId> accesses_in(const BasicBlock& block, std::span<const AccessId> watched, AccessId first = 0);

FlowGraph build_flow_graph(const Subject& subject);

}  // namespace polyc::borrow
