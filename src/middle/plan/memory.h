// What the references of a function that is being built may point to, and so what its statements may read and write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::middle::plan {

/// A local, or the host's memory behind a parameter.
struct Object {
  ir::LocalId local = 0;
  bool is_host = false;

  auto operator<=>(const Object&) const = default;
};

/// A part of an object, by the fields of structs that lead to it.
struct Part {
  Object object;
  std::vector<std::uint32_t> fields;
  bool is_exact = true;  ///< Otherwise it is somewhere inside those fields.
  bool is_writable = true;

  bool overlaps(const Part& other) const;
  auto operator<=>(const Part&) const = default;
};

using Parts = std::set<Part>;

/// It only ever learns more: a reference is taken to point to all that it has pointed to.
class Memory {
 public:
  void add_parameter(ir::LocalId id, Type type);

  /// Where `place` may lie. A global is nowhere, since nothing writes it.
  Parts parts_of(const ir::Expr& place) const;
  /// Learns where `stmt` may put references, and returns what it may write. The statements inside it don't count.
  Parts learn(const ir::Stmt& stmt);
  /// Grows whenever it learns something.
  std::size_t size() const { return size_; }

 private:
  /// What the references in the value may point to.
  Parts pointees_of(const ir::Expr& value) const;
  /// All that a callee can get at, given `call`'s arguments.
  Parts reach_of(const ir::Expr& call) const;
  void add_pointees(const Parts& holders, const Parts& pointees);

  std::map<Object, Parts> pointees_;
  std::size_t size_ = 0;
};

}  // namespace polyc::middle::plan
