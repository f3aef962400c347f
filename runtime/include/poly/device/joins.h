// What an entry knows of a parameter that is reduced over its launch, or appended to.
#pragma once

#include "poly/device/integers.h"
#include "poly/device/join_scratch.h"
#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {

/// Whether a reduction is the `#[min]` or `#[max]` of one number, which can be picked out with no tree.
enum class Pick : u8 { None, Least, Greatest };

/// Greater for the number that would be picked. All NaNs come first, and -0 is below 0. It has no branches, so that a
/// CPU's loop over it can be vectorised.
template <Pick kPick, class T>
POLY_INLINE traits::Word<T> rank_of(T value) {
  using Bits = traits::Word<T>;
  constexpr Bits kSign = ~(~Bits{0} >> 1);
  constexpr Bits kOrder = kPick == Pick::Greatest ? 0 : ~Bits{0};
  if constexpr (T(0.5) != 0) {
    const Bits bits = bit_cast<Bits>(value);
    return (bits ^ ((0 - bits / kSign) | kSign) ^ kOrder) | (0 - Bits{value != value});
  } else {
    return static_cast<Bits>(value) ^ (traits::kIsSigned<T> ? kSign : 0) ^ kOrder;
  }
}

/// `identity(cell)` gives a `T`, as does `op(cell, left, right)`. A fault in either names that cell.
template <class T, bool kFaults, Pick kPicked, class Identity, class Op>
struct Reduction {
  using Value = T;
  static constexpr bool kAppends = false;
  static constexpr u32 kMostItems = 0;
  static constexpr bool kCanFault = kFaults;
  static constexpr Pick kPick = kPicked;

  T* result;
  JoinScratch scratch;
  Identity identity;
  Op op;

  POLY_INLINE T* at(usize cell) const { return static_cast<T*>(scratch.values) + cell; }
};

template <bool kCanFault, Pick kPick = Pick::None, class T, class Identity, class Op>
POLY_INLINE Reduction<T, kCanFault, kPick, Identity, Op> reduction(T* result, JoinScratch scratch, Identity identity,
                                                                   Op op) {
  return {result, scratch, identity, op};
}

/// A cell's `Held` has `count_of(&held)` items, at most `kMost`, which `item_of(&held, i)` gives.
/// `check_room(cell, count, room)` faults if they don't all fit.
template <class Held, u32 kMost, class T, class CountOf, class ItemOf, class CheckRoom>
struct Appending {
  using Value = Held;
  using Item = T;
  static constexpr bool kAppends = true;
  static constexpr u32 kMostItems = kMost;

  T* items;
  usize room;
  usize* count;
  JoinScratch scratch;
  CountOf count_of;
  ItemOf item_of;
  CheckRoom check_room;

  POLY_INLINE Held* at(usize cell) const { return static_cast<Held*>(scratch.values) + cell; }

  /// Even after a fault, the count is one of items that the buffer has.
  POLY_INLINE void finish(const Launch& launch, usize total) const {
    *count = total < room ? total : room;
    check_room(launch.end - 1, total, room);
  }
};

template <class Held, u32 kMost, class T, class CountOf, class ItemOf, class CheckRoom>
POLY_INLINE Appending<Held, kMost, T, CountOf, ItemOf, CheckRoom> appending(T* items, usize room, usize* count,
                                                                            JoinScratch scratch, CountOf count_of,
                                                                            ItemOf item_of, CheckRoom check_room) {
  return {items, room, count, scratch, count_of, item_of, check_room};
}

template <class... Joins>
inline constexpr usize kValueBytes = (sizeof(typename Joins::Value) + ...);

}  // namespace poly::device
