// Rust's integer arithmetic, where C++'s would promote, or would be undefined. The first operand gives the type.
#pragma once

#include "poly/device/context.h"
#include "poly/device/opaque.h"
#include "poly/device/types.h"

namespace poly::device {
namespace traits {

template <bool Condition, class Then, class Otherwise>
struct Pick {
  using Type = Then;
};
template <class Then, class Otherwise>
struct Pick<false, Then, Otherwise> {
  using Type = Otherwise;
};

/// `T`, for a parameter that takes no part in deducing it.
template <class T>
using Same = typename Pick<true, T, void>::Type;

/// The narrowest unsigned type that holds a `T` and isn't promoted to `int`.
template <class T>
using Word = typename Pick<sizeof(T) == 8, u64, u32>::Type;

template <class T>
inline constexpr u32 kWidth = 8 * sizeof(T);
template <class T>
inline constexpr bool kIsSigned = T(-1) < T(1);
template <class T>
inline constexpr T kMin = kIsSigned<T> ? T(~u64{0} << (kWidth<T> - 1)) : T(0);
template <class T>
inline constexpr T kMax = T(~kMin<T>);

/// The bits of `value`, with zeros above them.
template <class T>
POLY_INLINE Word<T> bits_of(T value) {
  return Word<T>(value) & (~Word<T>{0} >> (kWidth<Word<T>> - kWidth<T>));
}

}  // namespace traits

template <class To, class From>
POLY_MEMBER To bit_cast(From value) {
  return __builtin_bit_cast(To, value);
}

template <class T>
POLY_INLINE T wrap_add(T a, traits::Same<T> b) {
  return truncate<T>(traits::Word<T>(a) + traits::Word<T>(b));
}

template <class T>
POLY_INLINE T wrap_sub(T a, traits::Same<T> b) {
  return truncate<T>(traits::Word<T>(a) - traits::Word<T>(b));
}

template <class T>
POLY_INLINE T wrap_mul(T a, traits::Same<T> b) {
  return truncate<T>(traits::Word<T>(a) * traits::Word<T>(b));
}

template <class T>
POLY_INLINE T wrap_neg(T a) {
  return wrap_sub(T(0), a);
}

template <class T, class Amount>
POLY_INLINE T shl(T value, Amount amount) {
  return T(traits::Word<T>(value) << (u32(amount) % traits::kWidth<T>));
}

template <class T, class Amount>
POLY_INLINE T shr(T value, Amount amount) {
  return T(value >> (u32(amount) % traits::kWidth<T>));
}

template <class T>
POLY_INLINE T min(T a, traits::Same<T> b) {
  return b < a ? b : a;
}

template <class T>
POLY_INLINE T max(T a, traits::Same<T> b) {
  return b < a ? a : b;
}

/// `min` and `max`, as a comparison and a choice, which ptxas gets right.
template <class T>
POLY_INLINE T lesser(T a, traits::Same<T> b) {
  return opaque(b) < a ? b : a;
}

template <class T>
POLY_INLINE T greater(T a, traits::Same<T> b) {
  return opaque(b) < a ? a : b;
}

template <class T>
POLY_INLINE u32 count_ones(T value) {
#ifdef __CUDACC__
  return sizeof(T) == 8 ? __popcll(traits::bits_of(value)) : __popc(u32(traits::bits_of(value)));
#else
  return u32(__builtin_popcountll(traits::bits_of(value)));
#endif
}

template <class T>
POLY_INLINE u32 leading_zeros(T value) {
  const traits::Word<T> bits = traits::bits_of(value);
#ifdef __CUDACC__
  return sizeof(T) == 8 ? __clzll(i64(bits)) : __clz(i32(bits)) - (32 - traits::kWidth<T>);
#else
  return bits == 0 ? traits::kWidth<T> : u32(__builtin_clzll(bits)) - (64 - traits::kWidth<T>);
#endif
}

template <class T>
POLY_INLINE u32 trailing_zeros(T value) {
  if (value == 0) return traits::kWidth<T>;
#ifdef __CUDACC__
  return (sizeof(T) == 8 ? __ffsll(i64(value)) : __ffs(i32(value))) - 1;
#else
  return u32(__builtin_ctzll(traits::bits_of(value)));
#endif
}

template <class T>
POLY_INLINE T reverse_bits(T value) {
#ifdef __CUDACC__
  const u64 bits = __brevll(u64(value));
#else
  u64 bits = __builtin_bswap64(u64(value));
  bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
  bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
  bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
#endif
  return T(bits >> (64 - traits::kWidth<T>));
}

/// The upper half of the full product.
template <class T>
POLY_INLINE T mul_high(T a, traits::Same<T> b) {
  if constexpr (sizeof(T) < 8) {
    return T(u64(a) * u64(b) >> traits::kWidth<T>);
  } else {
#ifdef __CUDACC__
    return traits::kIsSigned<T> ? T(__mul64hi(i64(a), i64(b))) : T(__umul64hi(u64(a), u64(b)));
#else
    return T(__uint128_t(a) * __uint128_t(b) >> 64);
#endif
  }
}

template <class T>
POLY_INLINE bool add_overflows(T a, traits::Same<T> b) {
  const T sum = wrap_add(a, b);
  if constexpr (traits::kIsSigned<T>) {
    return ((a ^ sum) & (b ^ sum)) < 0;
  } else {
    return sum < a;
  }
}

template <class T>
POLY_INLINE bool sub_overflows(T a, traits::Same<T> b) {
  if constexpr (traits::kIsSigned<T>) {
    return ((a ^ b) & (a ^ wrap_sub(a, b))) < 0;
  } else {
    return a < b;
  }
}

template <class T>
POLY_INLINE bool mul_overflows(T a, traits::Same<T> b) {
  const T sign = traits::kIsSigned<T> ? shr(wrap_mul(a, b), traits::kWidth<T> - 1) : T(0);
  return mul_high(a, b) != sign;
}

template <class Cx, class T>
POLY_INLINE void check_add(Cx cx, T a, traits::Same<T> b) {
  if (add_overflows(a, b)) fault(cx, Phrase::AddOverflow, a, b);
}

template <class Cx, class T>
POLY_INLINE void check_sub(Cx cx, T a, traits::Same<T> b) {
  if (sub_overflows(a, b)) fault(cx, Phrase::SubOverflow, a, b);
}

template <class Cx, class T>
POLY_INLINE void check_mul(Cx cx, T a, traits::Same<T> b) {
  if (mul_overflows(a, b)) fault(cx, Phrase::MulOverflow, a, b);
}

/// For an enum whose tags count from zero.
template <class Cx, class T>
POLY_INLINE void check_tag_below(Cx cx, T tag, u64 count) {
  check_tag(cx, tag, u64(tag) < count);
}

template <class Cx, class T, class... Valid>
POLY_INLINE void check_tag_among(Cx cx, T tag, Valid... valid) {
  check_tag(cx, tag, (false || ... || (tag == T(valid))));
}

}  // namespace poly::device
