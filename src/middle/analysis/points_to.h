// What the references of one concrete or folded function may point to, and so where its statements may read and write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "base/ir/effects.h"
#include "base/ir/ir.h"

namespace polyc::middle {

/// A local, or the host's memory behind a parameter.
struct Storage {
  ir::LocalId local = 0;
  bool is_host = false;

  auto operator<=>(const Storage&) const = default;
};

/// A part of some storage, by the fields of structs that lead to it.
struct Part {
  Storage storage;
  std::vector<std::uint32_t> fields;
  bool is_exact = true;  ///< Otherwise it is somewhere inside those fields.
  bool is_writable = true;

  bool overlaps(const Part& other) const;
  auto operator<=>(const Part&) const = default;
};

using Parts = std::set<Part>;

/// It only ever learns more: a reference is taken to point to all that it has pointed to.
class PointsTo {
 public:
  explicit PointsTo(const ir::CallEffects& calls) : calls_(calls) {}

  /// Gives a parameter's references a part of the host's memory to point to. A grid or a struct and its buffers are
  /// one.
  void add_parameter(ir::LocalId id, Type type);

  /// Where `place` may lie. A global is nowhere, since nothing writes it.
  Parts parts_of(const ir::Expr& place) const;
  /// Learns where `stmt` may put references, and returns what it may write. The statements inside it don't count.
  Parts learn(const ir::Stmt& stmt);
  /// The same for all of `block`, at any depth and in any order.
  Parts learn_all(std::span<const ir::Stmt> block);
  /// All that can be got at through the references in `values`, as a callee could.
  Parts reach_of(std::span<const ir::Expr> values) const;

 private:
  /// What the references in the value may point to.
  Parts pointees_of(const ir::Expr& value) const;
  void add_pointees(const Parts& holders, const Parts& pointees);

  const ir::CallEffects& calls_;
  std::map<Storage, Parts> pointees_;
  std::size_t size_ = 0;  ///< Grows whenever it learns something.
};

}  // namespace polyc::middle
