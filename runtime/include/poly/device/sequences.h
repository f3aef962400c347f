// What arrays, slices and loops need beyond their types.
#pragma once

#include "poly/device/integers.h"
#include "poly/device/types.h"

namespace poly::device {

/// Any type of no size. None is ever stored, and a pointer to one is null.
struct Empty {};

/// `[element; N]`
template <class T, usize N>
POLY_INLINE Array<T, N> filled(traits::Same<T> element) {
  Array<T, N> array;
  for (T& item : array.items) item = element;
  return array;
}

/// The `index`th of `kFirst` and `kRest`, which are below 2^16, with no branch and no memory.
template <auto kFirst, auto... kRest>
POLY_INLINE auto pick(u32 index) {
  constexpr u32 kAllBits = (static_cast<u32>(kFirst) | ... | static_cast<u32>(kRest));
  constexpr u32 kWidth = kAllBits < 1U << 4 ? 4 : (kAllBits < 1U << 8 ? 8 : 16);
  constexpr u32 kPerWord = 64 / kWidth;

  // All that doesn't depend on `index` is folded away.
  bool counts_up = true;
  u64 word = 0;
  u32 place = 0;
  const auto add = [&](u32 value) {
    counts_up = counts_up && value == static_cast<u32>(kFirst) + place;
    if (sizeof...(kRest) < kPerWord || place / kPerWord == index / kPerWord)
      word |= u64{value} << (place % kPerWord * kWidth);
    ++place;
  };
  (add(static_cast<u32>(kFirst)), ..., add(static_cast<u32>(kRest)));
  const u64 looked_up = word >> (index % kPerWord * kWidth) & ((1U << kWidth) - 1);
  return static_cast<decltype(kFirst)>(counts_up ? static_cast<u32>(kFirst) + index : static_cast<u32>(looked_up));
}

template <class Index>
POLY_INLINE Index in_slice(Index index) {
  return index;
}

/// The last element is number 1.
template <class T>
POLY_INLINE T& from_end(Slice<T> slice, usize number) {
  return slice[slice.length - number];
}

/// A part of a slice whose elements have no size, and so no address to move.
template <class T>
POLY_INLINE Slice<T> empty_range(Slice<T> slice, usize start, usize end) {
  return {slice.data, end - start};
}

/// The `N` elements of `slice`, in place.
template <usize N, class T>
POLY_INLINE Array<T, N>& as_array(Slice<T> slice) {
  return *reinterpret_cast<Array<T, N>*>(slice.data);
}

template <usize N, class T>
POLY_INLINE const Array<T, N>& as_array(Slice<const T> slice) {
  return *reinterpret_cast<const Array<T, N>*>(slice.data);
}

/// `first..=last` for a `for`, even where `last` is the largest `T`. It is its own iterator.
template <class T>
struct Inclusive {
  T next;
  T last;
  bool is_over;

  POLY_INLINE Inclusive begin() const { return *this; }
  POLY_INLINE Empty end() const { return {}; }
  POLY_INLINE bool operator!=(Empty /*end*/) const { return !is_over; }
  POLY_INLINE T operator*() const { return next; }
  POLY_INLINE void operator++() {
    is_over = next == last;
    next = wrap_add(next, 1);
  }
};

template <class T>
POLY_INLINE Inclusive<T> inclusive(T first, traits::Same<T> last) {
  return {first, last, last < first};
}

/// Picks a loop's copy without checks. The other copy is right for any thread, so a warp takes it together if one must.
POLY_INLINE bool whole_warp(bool holds) {
#ifdef __CUDACC__
  return __all_sync(__activemask(), holds) != 0;
#else
  return holds;
#endif
}

/// Stands in each loop that has no count, because a C++ compiler may delete an endless loop that has no effects.
POLY_INLINE void may_not_end() { asm volatile(""); }

/// Keeps GCC from vectorising the loop that it stands in, whose running total it would split among the elements of a
/// vector.
POLY_INLINE void round_by_round() {
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
  asm volatile("");
#endif
}

POLY_INLINE constexpr bool is_on_cpu() {
#if defined(__CUDACC__) || defined(POLY_TEST_WARPS)
  return false;
#else
  return true;
#endif
}

[[noreturn]] POLY_INLINE void unreachable() { __builtin_unreachable(); }

}  // namespace poly::device
