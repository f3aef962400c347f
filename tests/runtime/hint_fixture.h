#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "fixture.h"
#include "hints.poly.h"

template <class T, class Draw>
std::vector<T> drawn(std::size_t count, const Draw& draw) {
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(draw(random));
  return values;
}

/// Of the cells in `order`: the share whose key is more than `distance` places, in a full sort, from the one before.
template <class Key>
double share_far_apart(const std::vector<Key>& keys, const std::vector<std::uint32_t>& order, std::size_t distance) {
  std::vector<Key> sorted = keys;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t step = order.size() / 16384 * 2 + 1;
  std::size_t far = 0;
  for (std::size_t i = 1; i < order.size(); i += step) {
    const auto [low, high] = std::minmax(keys.at(order[i - 1]), keys.at(order[i]));
    if (low == high) continue;
    const auto gap =
        std::lower_bound(sorted.begin(), sorted.end(), high) - std::upper_bound(sorted.begin(), sorted.end(), low);
    // Between two common keys there may be none, and yet they shouldn't mix.
    const auto equals = std::equal_range(sorted.begin(), sorted.end(), low);
    far += static_cast<std::size_t>(gap + (equals.second - equals.first)) > distance ? 1 : 0;
  }
  return static_cast<double>(far * step) / static_cast<double>(order.size());
}

inline bool has_each_once(std::vector<std::uint32_t> cells) {
  std::sort(cells.begin(), cells.end());
  return cells == ramp<std::uint32_t>(cells.size());
}

/// The cells of a kernel `turns_…`, in the order in which they ran.
inline std::vector<std::uint32_t> order_of(const std::vector<std::uint32_t>& turns) {
  std::vector<std::uint32_t> order(turns.size());
  for (std::uint32_t cell = 0; cell < turns.size(); ++cell) order.at(turns[cell] - 1) = cell;
  EXPECT_TRUE(has_each_once(order));
  return order;
}
