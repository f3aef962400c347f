// The widest loads and stores.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device::packing {

/// What one instruction moves.
template <usize kSize>
struct POLY_MAY_ALIAS Word {
  alignas(kSize) u32 parts[kSize / sizeof(u32)];
};
template <>
struct POLY_MAY_ALIAS Word<2> {
  u16 parts[1];
};
template <>
struct POLY_MAY_ALIAS Word<1> {
  u8 parts[1];
};

/// The widest of which there is a whole number in so many bytes.
template <usize kBytes>
using WordFor = Word<natural_alignment(kBytes)>;

template <class T>
POLY_HOST_DEVICE T without_const(const T*);
template <class T>
using Plain = decltype(without_const(static_cast<T*>(nullptr)));

template <class T>
inline constexpr bool kIsConst = false;
template <class T>
inline constexpr bool kIsConst<const T> = true;

POLY_INLINE void copy_bytes(void* to, const void* from, usize count) {
#ifdef __CUDACC__
  memcpy(to, from, count);
#else
  __builtin_memcpy(to, from, count);
#endif
}

/// Stores to the device's memory.
template <class Any>
POLY_INLINE void put(Any* to, Any word) {
  *to = word;
}

#ifdef __CUDACC__
// nvcc may split a plain store of a `Word` into one for each element.
POLY_INLINE void put(Word<16>* to, Word<16> word) {
  asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(word.parts[0]), "r"(word.parts[1]),
               "r"(word.parts[2]), "r"(word.parts[3])
               : "memory");
}
POLY_INLINE void put(Word<8>* to, Word<8> word) {
  asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(word.parts[0]), "r"(word.parts[1]) : "memory");
}
#endif

/// `from` is aligned for its `WordFor`.
template <class T, usize kCount>
POLY_INLINE void load_words(T (&items)[kCount], const T* from) {
  using Part = WordFor<sizeof items>;
  POLY_UNROLL
  for (usize i = 0; i < kCount * sizeof(T) / sizeof(Part); ++i) {
    const Part word = reinterpret_cast<const Part*>(from)[i];
    copy_bytes(reinterpret_cast<u8*>(items) + i * sizeof(Part), &word, sizeof(Part));
  }
}

/// `to` is likewise. Unless it `is_global`, it may be in any kind of memory.
template <class T, usize kCount>
POLY_INLINE void store_words(T* to, const T (&items)[kCount], bool is_global) {
  using Part = WordFor<sizeof items>;
  POLY_UNROLL
  for (usize i = 0; i < kCount * sizeof(T) / sizeof(Part); ++i) {
    Part word;
    copy_bytes(&word, reinterpret_cast<const u8*>(items) + i * sizeof(Part), sizeof(Part));
    if (is_global) {
      put(reinterpret_cast<Part*>(to) + i, word);
    } else {
      reinterpret_cast<Part*>(to)[i] = word;
    }
  }
}

}  // namespace poly::device::packing
