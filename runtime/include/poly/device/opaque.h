// Keeps nvcc's optimiser from making three kinds of instruction that ptxas 12.9 and 13.0 get wrong:
//
// - `neg.s16` and `abs.s16`. It does them in 32 bits, and takes the result for the least `i16` to be sign-extended.
// - `abs.s32` and `abs.s64`. It takes the result to have no sign bit, when comparing it or converting it to an `f32`.
// - `max.s32` of a `max.s32`, and likewise `min`. It joins the two for sm_90 and sm_100, and drops the negation of an
//   operand, whatever its value. It has no such trouble with a comparison and a choice.
//
// The optimiser finds these in many spellings, so generated code hides from it each operand that could lead to one.
#pragma once

#include "poly/device/types.h"

namespace poly::device {

/// The integer `value`, of whose making the optimiser then knows nothing. It costs no instruction.
template <class T>
POLY_INLINE T opaque(T value) {
#ifdef __CUDACC__
  if constexpr (sizeof(T) == 8) {
    asm("" : "+l"(value));
  } else {
    u32 word = u32(value);
    asm("" : "+r"(word));
    value = T(word);
  }
#endif
  return value;
}

/// The low bits of `value`. Those of a 16-bit result are computed in 32 bits.
template <class T, class Wider>
POLY_INLINE T truncate(Wider value) {
  if constexpr (sizeof(T) == 2) {
    return T(opaque(u32(value)));
  } else {
    return T(value);
  }
}

}  // namespace poly::device
