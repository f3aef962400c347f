// Atomic updates whose results are not used. A cell gets a stand-in for the buffer, which lies in its thread's
// registers, in its block's shared memory, or on a CPU thread's stack. Each element of that starts as the identity of
// its update, and is applied to the buffer once, after many cells.
//
// A fault leaves some updates unapplied, and its launch's outputs are unspecified.
#pragma once

#include "poly/device/atomics.h"
#include "poly/device/launch.h"
#include "poly/device/types.h"
#ifdef __CUDACC__
#include "poly/device/warp.h"
#endif

namespace poly::device {

enum class Update : u8 { None, Add, Min, Max, And, Or, Xor };

/// What a cell gets for a buffer.
template <class Atomic>
struct StandIn {
  const Atomic* data;
  bool is_own;  ///< No other thread updates it.

  POLY_INLINE operator const Atomic*() const { return data; }
};

namespace combining {

template <class T>
inline constexpr bool kIsFloat = T(0.5) != T(0);

/// Updates `*address` as the kernel does.
template <Update kUpdate, class T>
POLY_INLINE void apply(const T* address, T value, bool is_own) {
  if constexpr (kUpdate == Update::Add) atomic_add(address, value, is_own);
  if constexpr (kUpdate == Update::Min) atomic_min(address, value, is_own);
  if constexpr (kUpdate == Update::Max) atomic_max(address, value, is_own);
  if constexpr (kUpdate == Update::And) atomic_and(address, value, is_own);
  if constexpr (kUpdate == Update::Or) atomic_or(address, value, is_own);
  if constexpr (kUpdate == Update::Xor) atomic_xor(address, value, is_own);
}

/// For floats, -0 in a sum and otherwise a NaN, which `min` and `max` ignore.
template <Update kUpdate, class T>
POLY_INLINE T identity() {
  using Word = traits::Word<T>;
  constexpr Word kAll = ~Word{0};
  constexpr Word kSign = kAll - kAll / 2;
  if constexpr (kIsFloat<T>) {
    return bit_cast<T>(kUpdate == Update::Add ? kSign : kAll / 2);
  } else {
    constexpr Word kLeast = T(-1) < T(1) ? kSign : 0;
    return bit_cast<T>(kUpdate == Update::Max   ? kLeast
                       : kUpdate == Update::Min ? ~kLeast
                       : kUpdate == Update::And ? kAll
                                                : 0);
  }
}

template <Update kUpdate, class T>
POLY_INLINE void commit(const T* address, T value) {
  if (!atomics::is_same(value, identity<kUpdate, T>())) apply<kUpdate>(address, value, false);
}

#ifdef __CUDACC__

inline constexpr u32 kLanes = 32;

extern __shared__ u64 room[];

template <Update kUpdate, class T>
POLY_INLINE T of_warp(T value) {
#pragma unroll
  for (u32 step = kLanes / 2; step != 0; step /= 2) apply<kUpdate>(&value, __shfl_xor_sync(~0U, value, step), true);
  return value;
}

POLY_INLINE u64* word_for_each_warp() {
  __shared__ u64 words[kLanes];
  return words;
}

/// The result is the first warp's.
template <Update kUpdate, class T>
POLY_INLINE T of_block(T value) {
  T* const of_warps = reinterpret_cast<T*>(word_for_each_warp());
  value = of_warp<kUpdate>(value);
  if (threadIdx.x % kLanes == 0) of_warps[threadIdx.x / kLanes] = value;
  __syncthreads();
  if (threadIdx.x < kLanes) {
    value = of_warp<kUpdate>(threadIdx.x < blockDim.x / kLanes ? of_warps[threadIdx.x] : identity<kUpdate, T>());
  }
  __syncthreads();
  return value;
}

#endif

}  // namespace combining

/// For a buffer of which the kernel updates only the first few elements, each in its own way.
template <class Atomic, Update... kUpdates>
class InRegisters {
 public:
  POLY_INLINE InRegisters(const Atomic* buffer, usize length) : buffer_(buffer), length_(length) {}

  POLY_INLINE void begin(const Launch& /*launch*/, u32& /*bytes_taken*/) {
    u32 at = 0;
    ((own_[at++].value = combining::identity<kUpdates, T>()), ...);
  }

  POLY_INLINE static bool is_copied() { return false; }
  POLY_INLINE static bool is_on_chip() { return true; }
  POLY_INLINE StandIn<Atomic> on_chip() const { return {own_, true}; }
  POLY_INLINE StandIn<Atomic> anywhere() const { return on_chip(); }

  template <bool kByBlock>
  POLY_INLINE void end() const {
    u32 at = 0;
    (commit<kByBlock, kUpdates>(at++), ...);
  }

 private:
  using T = decltype(Atomic::value);

  template <bool kByBlock, Update kUpdate>
  POLY_INLINE void commit(u32 at) const {
    if (kUpdate == Update::None || at >= length_) return;
    T value = own_[at].value;
#ifdef __CUDACC__
    if constexpr (kByBlock) {
      value = combining::of_block<kUpdate>(value);
    } else {
      value = combining::of_warp<kUpdate>(value);
    }
    if ((kByBlock ? threadIdx.x : threadIdx.x % combining::kLanes) != 0) return;
#endif
    combining::commit<kUpdate>(&buffer_[at].value, value);
  }

  const Atomic* buffer_;
  usize length_;
  Atomic own_[sizeof...(kUpdates)];
};

/// For a buffer that may be short enough to copy.
template <class Atomic, Update kUpdate>
class InCopies {
 public:
  POLY_INLINE InCopies(const Atomic* buffer, usize length) : buffer_(buffer), length_(length) {}

  POLY_INLINE bool is_copied() const { return is_copied_; }
  POLY_INLINE bool is_on_chip() const { return is_copied_; }
  POLY_INLINE StandIn<Atomic> anywhere() const { return is_copied_ ? on_chip() : StandIn<Atomic>{buffer_, false}; }

#ifdef __CUDACC__
  POLY_INLINE void begin(const Launch& launch, u32& bytes_taken) {
    is_copied_ = launch.copies.include(length_);
    count_ = launch.copies.count;
    start_ = bytes_taken;
    if (!is_copied_) return;
    bytes_taken += launch.copies.bytes(static_cast<u32>(length_), sizeof(T));
#pragma unroll 1
    for (u32 at = threadIdx.x; at < count_ * stride(); at += blockDim.x)
      copies()[at].value = combining::identity<kUpdate, T>();
  }

  POLY_INLINE StandIn<Atomic> on_chip() const {
    return {warp::pinned(copies() + (threadIdx.x & (count_ - 1)) * stride()), false};
  }

  template <bool kByBlock>
  POLY_INLINE void end() const {
    if (!is_copied_) return;
#pragma unroll 1
    for (u32 half = count_ / 2 * stride(); half >= stride(); half /= 2) {
#pragma unroll 1
      for (u32 at = threadIdx.x; at < half; at += blockDim.x) {
        combining::apply<kUpdate>(&copies()[at].value, copies()[half + at].value, true);
      }
      __syncthreads();
    }
#pragma unroll 1
    for (u32 at = threadIdx.x; at < static_cast<u32>(length_); at += blockDim.x) {
      combining::commit<kUpdate>(&buffer_[at].value, copies()[at].value);
    }
  }
#else
  POLY_INLINE void begin(const Launch& launch, u32& /*bytes_taken*/) {
    is_copied_ = length_ <= kMost && length_ <= launch.end - launch.first;
    for (usize at = 0; is_copied_ && at < length_; ++at) copy_[at].value = combining::identity<kUpdate, T>();
  }

  POLY_INLINE StandIn<Atomic> on_chip() const { return {copy_, true}; }

  template <bool kByBlock>
  POLY_INLINE void end() const {
    for (usize at = 0; is_copied_ && at < length_; ++at)
      combining::commit<kUpdate>(&buffer_[at].value, copy_[at].value);
  }
#endif

 private:
  using T = decltype(Atomic::value);

  const Atomic* buffer_;
  usize length_;
  bool is_copied_ = false;
#ifdef __CUDACC__
  POLY_INLINE u32 stride() const { return Copies::stride(static_cast<u32>(length_)); }
  POLY_INLINE Atomic* copies() const {
    return reinterpret_cast<Atomic*>(reinterpret_cast<u8*>(combining::room) + start_);
  }

  u32 count_ = 0;
  u32 start_ = 0;
#else
  static constexpr usize kMost = (32 << 10) / sizeof(T);

  Atomic copy_[kMost];
#endif
};

#ifdef __CUDACC__

/// Calls `body(stand_ins...)` in each thread of a block of whole warps. Without `kByBlock` it takes no shared memory
/// but the copies. If `kIsLight`, the body is compiled once more, for where it needn't ask which memory an element is
/// in.
template <bool kByBlock, bool kIsLight, class Body, class... Buffers>
POLY_INLINE void combine_updates(const Launch& launch, Body body, Buffers... buffers) {
  u32 bytes_taken = 0;
  (buffers.begin(launch, bytes_taken), ...);
  const bool has_copies = (buffers.is_copied() || ...);
  if (has_copies) __syncthreads();
  if (kIsLight && (buffers.is_on_chip() && ...)) {
    body(buffers.on_chip()...);
  } else {
    body(buffers.anywhere()...);
  }
  if (has_copies) __syncthreads();
  (buffers.template end<kByBlock>(), ...);
}

#else

/// Calls `body(part, stand_ins...)` for each part of the thread's cells. Short parts keep a float's sum accurate.
template <class Body, class... Buffers>
POLY_INLINE void combine_updates(const Launch& launch, Body body, Buffers&&... buffers) {
  constexpr usize kCells = usize{1} << 16;
  for (Launch part = launch; part.first < launch.end; part.first = part.end) {
    part.end = launch.end - part.first < 2 * kCells ? launch.end : part.first + kCells;
    u32 bytes_taken = 0;
    (buffers.begin(part, bytes_taken), ...);
    body(part, buffers.anywhere()...);
    (buffers.template end<false>(), ...);
  }
}

#endif

}  // namespace poly::device
