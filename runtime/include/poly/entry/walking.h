// What a kernel's general entry can do about strided arguments. The compiler decides it, and the host plans by it.
#pragma once

#include <cstdint>

namespace poly {

struct Walking {
  /// That a thread takes at once. If it is zero, the entry finds each cell's elements by the cell's number.
  unsigned cells = 0;
  bool may_reorder = false;
  /// A bit for each argument whose elements a GPU's thread holds in registers while its cells run.
  std::uint64_t held = 0;
};

}  // namespace poly
