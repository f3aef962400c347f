// What a kernel's entry is told about its launch, and how it finds a cell's place in the space and in its arguments.
#pragma once

#include "poly/device/context.h"
#include "poly/device/join_scratch.h"
#include "poly/device/sort_scratch.h"
#include "poly/device/strides.h"
#include "poly/device/types.h"

namespace poly::device {

/// A kernel is compiled for both, so that the usual launch pays nothing for strides or for 64-bit indices.
enum class Layout : u8 {
  Compact,  ///< Every argument is contiguous, and no rows are ragged. On a GPU, the space and every slice are shorter
            ///< than `kCompactLimit`, and elements have their `natural_alignment`.
  General,
  // Only a spread kernel on a GPU has the rest. They are compact, no row is ragged, and the host sizes the teams.
  Even,
  Narrow,  ///< Rows are expected to be whole, aligned runs, and a team is less than a warp.
  Wide,    ///< The same, for whole warps.
};

inline constexpr usize kCompactLimit = usize{1} << 31;

// A CPU gains nothing from narrow indices, and their wrapping would keep its compiler from vectorising. The compiler's
// own tests ask for them all the same, on small buffers.
#if defined(__CUDACC__) || defined(POLY_TEST_NARROW_INDICES)
template <Layout kLayout>
struct IndexType {
  using Type = u32;
};
#else
template <Layout kLayout>
struct IndexType {
  using Type = usize;
};
#endif

template <>
struct IndexType<Layout::General> {
  using Type = usize;
};

/// Holds a cell's number or a slice's length, or the sum of two.
template <Layout kLayout>
using IndexOf = typename IndexType<kLayout>::Type;

/// The widest load and store, in bytes.
inline constexpr usize kVectorSize = 16;
/// Of a type. Every buffer has it.
inline constexpr usize kMostAlign = 256;

/// What elements of this size have in an array that starts at a multiple of `kVectorSize`, as every buffer does.
POLY_MEMBER usize natural_alignment(usize size) { return (size | kVectorSize) & (0 - (size | kVectorSize)); }

#ifdef __CUDACC__
/// Lets nvcc move a struct's neighbouring fields with one instruction.
template <Layout kLayout, class T>
POLY_INLINE void assume_aligned(const T* elements) {
  constexpr usize kAlignment = natural_alignment(sizeof(T));
  if constexpr (kLayout != Layout::General) static_cast<void>(__builtin_assume_aligned(elements, kAlignment));
}
#endif

/// For a struct that holds a `T`. Of two `alignas`, GCC and nvcc take the last.
template <class T>
POLY_MEMBER usize alignment_with(usize alignment) {
  return alignment < alignof(T) ? alignof(T) : alignment;
}

/// The distance between a warp's elements in shared memory, where it moves them as lines. Elements of an even number
/// of vectors would meet in a few banks.
POLY_MEMBER u32 line_pitch(usize size, usize align) {
  return static_cast<u32>(size + (size % (2 * kVectorSize) == 0 && align <= kVectorSize ? kVectorSize : 0));
}

template <Layout kLayout, class T>
struct IfGeneral {
  using Type = Unstrided;
};

template <class T>
struct IfGeneral<Layout::General, T> {
  using Type = T;
};

template <Layout kLayout>
using StridesOf = typename IfGeneral<kLayout, Strides>::Type;
template <Layout kLayout>
using WalkOf = typename IfGeneral<kLayout, Walk>::Type;

/// Offsets or a limit, which the kernel doesn't write, in whichever type the host has them.
struct Integers {
  const void* data;
  u8 size;  ///< 4 or 8.
  bool is_signed;

  /// A negative one gets 64 bits of its own sign.
  POLY_HOST_DEVICE u64 operator[](usize index) const {
    if (size == sizeof(u64)) return load<u64>(index);
    const u32 narrow = load<u32>(index);
    return is_signed ? static_cast<u64>(static_cast<i32>(narrow)) : narrow;
  }

  /// The first, from 0 up to `most`.
  POLY_HOST_DEVICE usize at_most(usize most) const {
    const u64 first = (*this)[0];
    if (is_signed && static_cast<i64>(first) < 0) return 0;
    return first < most ? first : most;
  }

 private:
  template <class T>
  POLY_HOST_DEVICE T load(usize index) const {
#ifdef __CUDA_ARCH__
    return __ldg(static_cast<const T*>(data) + index);
#else
    T value;
    __builtin_memcpy(&value, static_cast<const T*>(data) + index, sizeof value);
    return value;
#endif
  }
};

/// The copies of atomic buffers that a block keeps in shared memory.
struct Copies {
  u16 longest = 0;  ///< A longer buffer has none.
  u16 count = 1;    ///< Of each, which the threads take in turn. It is a power of two.

  POLY_MEMBER bool include(usize length) const { return length != 0 && length <= longest; }
  /// An odd one puts an element's copies in different banks.
  POLY_MEMBER static u32 stride(u32 length) { return length | 1; }
  POLY_MEMBER u32 bytes(u32 length, u32 element_size) const {
    return (count * stride(length) * element_size + 7) / 8 * 8;
  }
};

/// The boxes into which a stencil's space is divided, one for each block.
struct Tiling {
  Divisor by_across;
  Divisor by_down;
  u32 across;  ///< How many lie along x. With none, each thread takes one cell.
  u32 down;
  u32 x_shift;  ///< A box is two to this power of cells wide.
  u32 y_shift;
};

struct Launch {
  void* messages;  ///< A `Report` on a GPU, and the thread's `Listener` on the CPU.
  Ticket ticket;
  usize first;  ///< This grid or thread runs the cells from `first` up to `end`.
  usize end;
  usize whole_end;  ///< On the CPU, the `end` of all the threads together.
  usize width;
  usize height;
  usize depth;
  Divisor by_width;
  Divisor by_height;
  u32 cells_per_block;
  u32 lanes;         ///< For each cell of a spread kernel. A cluster has more, and 0 leaves it to each block.
  bool is_strided;   ///< Some per-cell argument is not contiguous.
  bool is_packable;  ///< Every per-cell argument is contiguous, and starts at a multiple of `kVectorSize`.
  Pass pass;
  u8 join_shift;  ///< Each node in the scratch memory of a join stands for 2 to this power of cells.
  bool writes_ragged_rows;
  Copies copies;
  SortScratch* scratch;  ///< Null unless all the cells are sorted together.
  Integers limit;        ///< If it has data, only so many of the first cells run.
  const Walk* walk;      ///< Of a general launch. A GPU's entry sets it, from its last parameter.
  Tiling tiling;

  template <class Index>
  POLY_INLINE Index x(Index cell) const {
    return cell - by_width.divide(cell) * static_cast<Index>(width);
  }
  template <class Index>
  POLY_INLINE Index y(Index cell) const {
    return by_width.divide(cell) - z(cell) * static_cast<Index>(height);
  }
  template <class Index>
  POLY_INLINE Index z(Index cell) const {
    return by_height.divide(by_width.divide(cell));
  }

  /// The cell's own element of a per-cell argument, where the walk keeps the cells in order.
  template <Layout kLayout, class T>
  POLY_INLINE T* element(T* data, IfStrided<Strides> strides, IndexOf<kLayout> cell) const {
    if (kLayout != Layout::General || !is_strided) return data + cell;
    return displaced(data, weigh(*walk, *strides.given, cell));
  }

  /// Calls `visit(cell)` for this thread's cells, in a pass whose grid has any size.
  template <class Visit>
  POLY_INLINE void for_each_in_pass(Visit visit) const {
#ifdef __CUDACC__
    const usize step = usize{gridDim.x} * blockDim.x;
#pragma unroll 1
    for (usize cell = usize{blockIdx.x} * blockDim.x + threadIdx.x; cell < end; cell += step) visit(cell);
#else
    for (usize cell = first; cell < end; ++cell) visit(cell);
#endif
  }

#ifdef __CUDACC__
  /// Each entry starts with this. The host has sized the grid for all the cells, so some blocks may then have none.
  POLY_INLINE void apply_limit() {
    if (limit.data != nullptr) end = limit.at_most(end);
  }

  POLY_INLINE void follow(IfStrided<Walk> parameter) { walk = parameter.given; }

  /// The first of the block's cells, if each block has `cells`. One grid covers a compact launch.
  template <Layout kLayout>
  POLY_INLINE IndexOf<kLayout> first_of_block(u32 cells) const {
    using Index = IndexOf<kLayout>;
    return static_cast<Index>(kLayout != Layout::General ? 0 : first) + Index{blockIdx.x} * cells;
  }
  POLY_INLINE Context context(usize cell) const { return {static_cast<Report*>(messages), ticket, cell}; }
#else
  POLY_INLINE Context context(usize cell) const { return {static_cast<Listener*>(messages), cell}; }
#endif
};

}  // namespace poly::device
