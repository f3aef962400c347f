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

/// Of a place that no other thread updates.
template <class T, class Change>
POLY_INLINE T update_own(const T* address, Change change) {
  const T old = *address;
  *const_cast<T*>(address) = change(old);
  return old;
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

/// Likewise, for a local that the lanes of a team share.
template <class T>
POLY_INLINE T* as_shared(T* address) {
  u64 shared;
  asm("cvta.to.shared.u64 %0, %1;" : "=l"(shared) : "l"(address));
  return static_cast<T*>(__cvta_shared_to_generic(shared));
}

/// CUDA's atomic instructions don't work on a thread's own variables, which need none.
template <class T, class Change, class Instruction>
POLY_INLINE T update(const T* address, Change change, Instruction instruction) {
  T* const target = const_cast<T*>(address);
  if (__isGlobal(target)) return instruction(as_global(target));
  if (__isShared(target)) return instruction(as_shared(target));
  return update_own(address, change);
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

template <class T, class Change>
POLY_INLINE T update_by_retry(const T* address, Change change) {
#ifdef __CUDACC__
  return update(address, change, [=](T* target) { return retry(target, change); });
#else
  return retry(address, change);
#endif
}

template <class T>
POLY_INLINE T least(T a, T b) {
  return lesser(a, b);
}
POLY_INLINE f32 least(f32 a, f32 b) { return min(a, b); }
POLY_INLINE f64 least(f64 a, f64 b) { return min(a, b); }

template <class T>
POLY_INLINE T greatest(T a, T b) {
  return greater(a, b);
}
POLY_INLINE f32 greatest(f32 a, f32 b) { return max(a, b); }
POLY_INLINE f64 greatest(f64 a, f64 b) { return max(a, b); }

template <class T>
POLY_INLINE T sum(T a, T b) {
  return wrap_add(a, b);
}
POLY_INLINE f32 sum(f32 a, f32 b) { return a + b; }
POLY_INLINE f64 sum(f64 a, f64 b) { return a + b; }

#ifdef __CUDACC__
template <class T>
POLY_INLINE T add_instruction(T* target, T value) {
  return atomicAdd(target, value);
}

POLY_INLINE i64 add_instruction(i64* target, i64 value) { return i64(atomicAdd(word_at(target), u64(value))); }

/// It flushes subnormals. Beside a larger `value` than this, one is rounded away, and no sum is one.
POLY_INLINE f32 add_instruction(f32* target, f32 value) {
  if (abs(value) >= 0x1p-101F) return atomicAdd(target, value);
  return retry(target, [=](f32 old) { return old + value; });
}
#endif

}  // namespace atomics

// Each gives `result` to the atomic, in terms of `old` and `value`.
#define POLY_ATOMIC_BY_RETRY(name, T, result)                                \
  POLY_INLINE T name(const T* address, traits::Same<T> value) {              \
    return atomics::update_by_retry(address, [=](T old) { return result; }); \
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

POLY_ATOMIC(atomic_add, atomics::sum(old, value), atomics::add_instruction, __atomic_fetch_add)
POLY_ATOMIC(atomic_and, T(old& value), atomicAnd, __atomic_fetch_and)
POLY_ATOMIC(atomic_or, T(old | value), atomicOr, __atomic_fetch_or)
POLY_ATOMIC(atomic_xor, T(old ^ value), atomicXor, __atomic_fetch_xor)

#ifdef __CUDACC__
POLY_ATOMIC(atomic_min, lesser(old, value), atomicMin, )
POLY_ATOMIC(atomic_max, greater(old, value), atomicMax, )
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

// These are told whether no other thread updates the place.
#define POLY_ATOMIC_OR_OWN(name, result)                                                                \
  template <class T>                                                                                    \
  POLY_INLINE T name(const T* address, traits::Same<T> value, bool is_own) {                            \
    return is_own ? atomics::update_own(address, [=](T old) { return result; }) : name(address, value); \
  }
POLY_ATOMIC_OR_OWN(atomic_add, atomics::sum(old, value))
POLY_ATOMIC_OR_OWN(atomic_min, atomics::least(old, value))
POLY_ATOMIC_OR_OWN(atomic_max, atomics::greatest(old, value))
POLY_ATOMIC_OR_OWN(atomic_and, T(old& value))
POLY_ATOMIC_OR_OWN(atomic_or, T(old | value))
POLY_ATOMIC_OR_OWN(atomic_xor, T(old ^ value))

/// For integers. If `is_crowded`, the first of the lanes that come to one place together adds for them all, and each
/// gets what it would have if they had taken turns.
template <class T>
POLY_INLINE T atomic_add_in_warp(const T* address, traits::Same<T> value, [[maybe_unused]] bool is_crowded) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if (is_crowded) {
    using Word = traits::Word<T>;
    const u32 peers = __match_any_sync(__activemask(), reinterpret_cast<u64>(address));
    const u32 earlier = peers & ((1U << threadIdx.x % 32) - 1);
    const int first = __ffs(peers) - 1;
    Word before = Word(value) * __popc(earlier);
    Word all = Word(value) * __popc(peers);
    if (!__all_sync(peers, value == __shfl_sync(peers, value, first))) {
      before = all = 0;
      for (u32 left = peers; left != 0; left &= left - 1) {
        if ((left & earlier) == 0 && (left >> threadIdx.x % 32 & 1) != 0) before = all;
        all += __shfl_sync(peers, Word(value), __ffs(left) - 1);
      }
    }
    const Word start = earlier == 0 ? Word(atomic_add(address, T(all))) : 0;
    return T(__shfl_sync(peers, start, first) + before);
  }
#endif
  return atomic_add(address, value);
}

/// Shared memory has no instruction for 64 bits. Each carry out of the low half is seen by one thread, which adds it.
template <class T>
POLY_INLINE T atomic_add_in_halves(const T* address, traits::Same<T> value) {
#ifdef __CUDACC__
  if (__isShared(address)) {
    u32* const halves = reinterpret_cast<u32*>(atomics::as_shared(const_cast<T*>(address)));
    const u64 sum = u64(value) + atomicAdd(halves, u32(value));
    if (sum >> 32 != 0) atomicAdd(halves + 1, u32(sum >> 32));
    return 0;
  }
#endif
  return atomic_add(address, value);
}

#undef POLY_ATOMIC_OR_OWN
#undef POLY_ATOMIC
#undef POLY_ATOMIC_BY_RETRY

}  // namespace poly::device
