// Relaxed atomic operations, each of which gives the old value. Rust changes an atomic through a shared reference, so
// they take a pointer to const.
#pragma once

#include "poly/device/floats.h"
#include "poly/device/integers.h"
#include "poly/device/types.h"

namespace poly::device {

namespace atomics {

template <class T>
POLY_INLINE bool is_same(T a, T b) {
  return bit_cast<traits::Word<T>>(a) == bit_cast<traits::Word<T>>(b);
}

}  // namespace atomics

#ifdef __CUDACC__

namespace atomics {

/// Hides where `address` came from, or nvcc would warn of a local variable on the path that none takes.
template <class T>
POLY_INLINE T* as_global(T* address) {
  u64 global;
  asm("cvta.to.global.u64 %0, %1;" : "=l"(global) : "l"(address));
  return static_cast<T*>(__cvta_global_to_generic(global));
}

/// CUDA's atomic instructions don't work on a thread's own variables, which need none.
template <class T, class Change, class Instruction>
POLY_INLINE T update(const T* address, Change change, Instruction instruction) {
  T* const target = const_cast<T*>(address);
  if (__isGlobal(target)) return instruction(as_global(target));
  const T old = *target;
  *target = change(old);
  return old;
}

template <class T>
POLY_INLINE traits::Word<T>* word_at(T* address) {
  return reinterpret_cast<traits::Word<T>*>(address);
}

}  // namespace atomics

POLY_INLINE void atomic_fence() { __threadfence(); }

template <class T>
POLY_INLINE T atomic_load(const T* address) {
  return *static_cast<const volatile T*>(address);
}

template <class T>
POLY_INLINE T atomic_swap(const T* address, traits::Same<T> value) {
  return atomics::update(
      address, [=](T) { return value; },
      [=](T* target) { return bit_cast<T>(atomicExch(atomics::word_at(target), bit_cast<traits::Word<T>>(value))); });
}

/// Compares bits, so it works on a NaN.
template <class T>
POLY_INLINE T atomic_compare_exchange(const T* address, traits::Same<T> expected, traits::Same<T> value) {
  using Word = traits::Word<T>;
  return atomics::update(
      address, [=](T old) { return atomics::is_same(old, expected) ? value : old; },
      [=](T* target) {
        return bit_cast<T>(atomicCAS(atomics::word_at(target), bit_cast<Word>(expected), bit_cast<Word>(value)));
      });
}

#else

POLY_INLINE void atomic_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

template <class T>
POLY_INLINE T atomic_load(const T* address) {
  T value;
  __atomic_load(address, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
POLY_INLINE T atomic_swap(const T* address, traits::Same<T> value) {
  T old;
  __atomic_exchange(const_cast<T*>(address), &value, &old, __ATOMIC_RELAXED);
  return old;
}

/// Compares bits, so it works on a NaN.
template <class T>
POLY_INLINE T atomic_compare_exchange(const T* address, traits::Same<T> expected, traits::Same<T> value) {
  __atomic_compare_exchange(const_cast<T*>(address), &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

#endif

namespace atomics {

/// For an operation that has no instruction. One that would change nothing writes nothing, so it never contends.
template <class T, class Change>
POLY_INLINE T retry(const T* address, Change change) {
  T old = atomic_load(address);
  while (true) {
    const T changed = change(old);
    const T seen = is_same(changed, old) ? old : atomic_compare_exchange(address, old, changed);
    if (is_same(seen, old)) return old;
    old = seen;
  }
}

template <class T>
POLY_INLINE T sum(T a, T b) {
  return wrap_add(a, b);
}
POLY_INLINE f32 sum(f32 a, f32 b) { return a + b; }
POLY_INLINE f64 sum(f64 a, f64 b) { return a + b; }

}  // namespace atomics

// Each gives `result` to the atomic, in terms of `old` and `value`.
#define POLY_ATOMIC_BY_RETRY(name, T, result)                      \
  POLY_INLINE T name(const T* address, traits::Same<T> value) {    \
    return atomics::retry(address, [=](T old) { return result; }); \
  }
#ifdef __CUDACC__
#define POLY_ATOMIC(name, result, cuda, cpu)                                                                        \
  template <class T>                                                                                                \
  POLY_INLINE T name(const T* address, traits::Same<T> value) {                                                     \
    return atomics::update(address, [=](T old) { return result; }, [=](T* target) { return cuda(target, value); }); \
  }
#else
#define POLY_ATOMIC(name, result, cuda, cpu)                      \
  template <class T>                                              \
  POLY_INLINE T name(const T* address, traits::Same<T> value) {   \
    return cpu(const_cast<T*>(address), value, __ATOMIC_RELAXED); \
  }
#endif

POLY_ATOMIC(atomic_add, atomics::sum(old, value), atomicAdd, __atomic_fetch_add)
POLY_ATOMIC(atomic_and, T(old& value), atomicAnd, __atomic_fetch_and)
POLY_ATOMIC(atomic_or, T(old | value), atomicOr, __atomic_fetch_or)
POLY_ATOMIC(atomic_xor, T(old ^ value), atomicXor, __atomic_fetch_xor)

#ifdef __CUDACC__
POLY_ATOMIC(atomic_min, lesser(old, value), atomicMin, )
POLY_ATOMIC(atomic_max, greater(old, value), atomicMax, )

/// The instruction flushes subnormals. Beside a larger `value` than this, one is rounded away, and no sum is one.
POLY_INLINE f32 atomic_add(const f32* address, f32 value) {
  if (abs(value) >= 0x1p-101F) return atomic_add<f32>(address, value);
  return atomics::retry(address, [=](f32 old) { return old + value; });
}
#else
template <class T>
POLY_ATOMIC_BY_RETRY(atomic_min, T, min(old, value))
template <class T>
POLY_ATOMIC_BY_RETRY(atomic_max, T, max(old, value))
POLY_ATOMIC_BY_RETRY(atomic_add, f32, atomics::sum(old, value))
    POLY_ATOMIC_BY_RETRY(atomic_add, f64, atomics::sum(old, value))
#endif

POLY_ATOMIC_BY_RETRY(atomic_min, f32, min(old, value))
POLY_ATOMIC_BY_RETRY(atomic_min, f64, min(old, value))
POLY_ATOMIC_BY_RETRY(atomic_max, f32, max(old, value))
POLY_ATOMIC_BY_RETRY(atomic_max, f64, max(old, value))

#undef POLY_ATOMIC
#undef POLY_ATOMIC_BY_RETRY

}  // namespace poly::device
