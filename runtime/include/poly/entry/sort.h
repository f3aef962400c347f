// How widely a kernel's cells are sorted by its `poly::hint::regroup_by`. The compiler shares this with the runtime.
#pragma once

#include <cstddef>

namespace poly {

enum class Sort : unsigned char {
  Tile,      ///< Each block sorts its own tile, if the plan has one.
  Adaptive,  ///< The whole launch where it has many cells and large tables, and else as `Tile`.
  Launch,    ///< The whole launch, unless it is tiny.
};

/// Measured on Hopper. The passes take as long as a small launch does, and a small table stays in the caches.
constexpr bool sorts_whole_launch(Sort sort, std::size_t cells, std::size_t table_bytes) {
  constexpr std::size_t kMostCells = (std::size_t{1} << 31) - 1;
  if (sort == Sort::Tile || cells > kMostCells) return false;
  return sort == Sort::Launch ? cells >= 1 << 13 : cells >= 1 << 18 && table_bytes >= 2 << 20;
}

}  // namespace poly
