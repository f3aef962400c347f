#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace polyc::middle::merge {

struct Position {
  std::uint32_t list = 0;
  std::uint32_t index = 0;

  bool operator==(const Position&) const = default;
};

/// Puts the elements of all `lists` into one sequence of steps that keeps the order of each list. A step has elements
/// with one key, ordered by list. Keys are small numbers, and distinct within a list.
///
/// Each key makes one step, unless the lists disagree about the order. Then the lighter elements are the ones that make
/// several. Of two steps that could come next, the one with fewer elements does.
std::vector<std::vector<Position>> align(const std::vector<std::vector<std::uint32_t>>& lists,
                                         const std::function<std::uint64_t(Position)>& weight);

}  // namespace polyc::middle::merge
