// Sets of small numbers that share their storage, so that an analysis can keep one for every statement.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace polyc::middle {

using Variable = std::uint32_t;

/// A set is a binary tree with 64 members to a leaf, and never changes. An operation copies only the paths that differ.
class SharedSets {
 public:
  using Set = std::uint32_t;
  static constexpr Set kEmpty = 0;

  /// For the variables below `count`.
  explicit SharedSets(std::size_t count);

  Set with(Set set, Variable variable) { return assign(set, variable, true, height_); }
  Set without(Set set, Variable variable) { return assign(set, variable, false, height_); }
  Set either(Set a, Set b) { return unite(a, b, height_); }

  bool contains(Set set, Variable variable) const;
  /// In rising order.
  std::vector<Variable> members(Set set) const;

 private:
  Set child(Set set, bool is_high) const { return static_cast<Set>(nodes_[set] >> (is_high ? 32 : 0)); }
  /// The set with that node, which is `like` if it can be.
  Set make(std::uint64_t node, Set like);
  Set assign(Set set, Variable variable, bool is_member, unsigned level);
  Set unite(Set a, Set b, unsigned level);
  void list(Set set, Variable first, unsigned level, std::vector<Variable>& out) const;

  std::vector<std::uint64_t> nodes_ = {0};  ///< By set: a leaf's bits, or the two halves.
  unsigned height_ = 0;
};

}  // namespace polyc::middle
