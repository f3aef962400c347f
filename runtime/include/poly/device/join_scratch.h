// The memory in which the values of a launch's cells are joined. The host provides it, and the entry fills it.
#pragma once

#include "poly/device/types.h"

namespace poly::device {

/// Of one reduction, or of one parameter that is appended to.
struct JoinScratch {
  /// The cells' values, or one level of a reduction's tree. On the CPU, an appending has a `KeptItems` for each node.
  void* values;
  /// A grid on a GPU leaves a reduction's next level here. An appending has its tiles' `Progress` here, or on the CPU
  /// an `Arena`.
  void* spare;
};

/// Memory that lasts until a launch on the CPU ends. Any thread may take some.
class Arena {
 public:
  virtual void* take(usize bytes) = 0;

 protected:
  ~Arena() = default;
};

/// What some neighbouring cells have appended, on the CPU.
struct KeptItems {
  const void* items;
  usize count;
};

namespace joins {

inline constexpr u32 kLanes = 32;

/// What a tile has told those after it. It must be zero at the start.
using Progress = u64;

/// Of a power of two.
POLY_MEMBER u32 exponent_of(usize power) { return power <= 1 ? 0 : 1 + exponent_of(power / 2); }

/// The largest power of two up to `wanted`, within two others.
POLY_MEMBER u32 power_within(usize wanted, u32 least, u32 most) {
  return most <= least || most <= wanted ? most : power_within(wanted, least, most / 2);
}

/// How many nodes of `2^shift` cells there are.
POLY_MEMBER usize count_nodes(usize cells, u32 shift) { return cells == 0 ? 0 : ((cells - 1) >> shift) + 1; }

// The host and the entry must agree on these. `bytes` is the size of one cell's values for all parameters together.
/// The threads of a block, in the passes after the cells have run. Its warps' values take little shared memory.
POLY_MEMBER u32 later_threads(u32 block, usize bytes) {
  return power_within(block, kLanes, kLanes * power_within(256 / bytes, 1, 8));
}
/// The values that each of those takes. With more, the entry would need more registers.
POLY_MEMBER u32 later_values(usize bytes) { return power_within(64 / bytes, 1, 16); }
/// The cells whose values a CPU thread holds at once.
/// A longer one of floats would be copied by `rep movsb`, which makes a plain sum take twice as long.
POLY_MEMBER u32 cpu_stretch(usize bytes) { return power_within(8192 / bytes, 16, 512); }

}  // namespace joins
}  // namespace poly::device
