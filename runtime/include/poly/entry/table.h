// The description of a compiled kernel, from which `poly::launch` checks arguments and runs it.
#pragma once

#include <cstddef>

#include "poly/device/launch.h"
#include "poly/entry/combining.h"
#include "poly/entry/params.h"
#include "poly/entry/sort.h"
#include "poly/entry/spreading.h"
#include "poly/entry/walking.h"

/// Shared among all the libraries of a program, even those built with `-fvisibility=hidden`.
#define POLY_EXPORT __attribute__((visibility("default")))

/// Marks what STEM.poly.cu defines. A program may leave that file out, and the address is then null. A weak reference
/// pulls nothing out of a static library, so a build that has the file says so with `POLY_WITH_CUDA`.
#ifdef POLY_WITH_CUDA
#define POLY_IF_LINKED
#else
#define POLY_IF_LINKED __attribute__((weak))
#endif

/// Every STEM.poly.cu defines this, so that its address says whether the program has any code for a GPU.
extern "C" POLY_EXPORT __attribute__((weak)) bool poly_cuda_is_usable();

namespace poly {

namespace device {

/// A module's texts, files and variant names. They live on the host.
struct Tables {
  struct String {
    const char* data;
    std::size_t size;
  };

  const String* texts;
  const String* files;
  const String* variants;
};

/// Tells `listener` of the fault that a GPU left in `report`.
inline void replay_fault(const Report& report, Listener& listener) {
  listener.begin_fault(report.head.site, report.head.cell);
  for (u32 i = 0; i < report.head.count && i < Report::kCapacity; ++i) listener.write(report.tokens[i]);
  if (report.head.count > Report::kCapacity) listener.write({0, Token::Kind::Cut});
}

}  // namespace device

/// A parameter that a launch reduces, or appends to.
struct Join {
  std::size_t size = 0;  ///< Of one cell's value.
  bool appends = false;
  device::JoinScratch scratch = {};  ///< Its slot, which the queue fills.
  Join* next = nullptr;
};

inline std::size_t value_bytes(const Join* joins) {
  return joins == nullptr ? 0 : joins->size + value_bytes(joins->next);
}

/// An argument that a kernel updates atomically.
struct AtomicBuffer {
  std::size_t param = 0;
  std::size_t length = 0;
  std::size_t element_size = 0;
  const AtomicBuffer* next = nullptr;
};

namespace detail {
class Walker;
}

/// One call of a kernel's entry.
struct Call {
  /// As `cuLaunchKernel` takes them: the addresses of a `Launch`, then of each parameter's slots.
  void** slots;
  device::Layout layout;
  void* code = nullptr;         ///< What `Kernel::load` gave.
  std::size_t table_bytes = 0;  ///< Of the slices that every cell can reach, if the kernel's `sort` asks.
  Join* joins = nullptr;
  const AtomicBuffer* atomics = nullptr;
  std::size_t lanes = 0;             ///< That each cell of a spread kernel would like, or 0 if only the cells can tell.
  detail::Walker* walker = nullptr;  ///< Of a general launch.
};

struct Grid {
  unsigned blocks;  ///< With none, the launcher of a kernel that has no `load` only has CUDA load its code.
  unsigned threads;
  void* stream;
  std::size_t* locals;  ///< If the launch fails, this gets the bytes of locals that a thread has.
  /// If not zero, the kernel shares out its cells among any number of blocks, and the card has this many
  /// multiprocessors. The launcher then asks how many blocks fit on each, and calls `fit`.
  unsigned multiprocessors = 0;
  bool may_join_blocks = false;  ///< The kernel also takes any multiple of `threads`.
  unsigned shared_bytes = 0;     ///< Beyond what the kernel declares.
  bool is_pool = false;          ///< Then at most four blocks may be joined, and each brings its `shared_bytes`.
  /// Each of the `blocks` may be a cluster of so many, if the kernel was compiled for an architecture that has those.
  unsigned blocks_in_cluster = 1;
  /// Likewise, the grid may start while the one before it ends. The kernel then waits for that by itself.
  bool may_start_early = false;
  static constexpr int kFirstWithClusters = 90;

  bool has_attribute() const { return blocks_in_cluster > 1 || may_start_early; }

  /// `allow(bytes)` asks that a block may have that much shared memory, and says whether it may.
  template <class Allow>
  void fit(int blocks_on_each, const Allow& allow) {
    const auto resident = static_cast<unsigned>(blocks_on_each);
    if (resident == 0) return;
    const unsigned wave = multiprocessors * resident;
    const unsigned pools = resident < 4 ? resident : 4;
    if (may_join_blocks && !is_pool) {
      // The warps of one block share their cells, so that all end together. It is worth a few threads to have fewer.
      const unsigned wanted = blocks < wave ? blocks / multiprocessors : resident;
      unsigned joined = 1024 / threads;
      while (wanted / joined * joined * 5 < wanted * 4) --joined;
      threads *= joined;
      blocks = multiprocessors * (wanted / joined);
    } else if (may_join_blocks && allow(pools * shared_bytes)) {
      // One pool for a multiprocessor has fuller queues than several, and its warps all end together.
      threads *= pools;
      shared_bytes *= pools;
      blocks = multiprocessors;
      return;  // Its deal rotates, so their number may be even.
    } else if (blocks > wave) {
      // A block's lanes are poorly filled while its last cells end, so more waves of blocks cost more. But in a long
      // launch they even out the multiprocessors' work.
      blocks = wave * static_cast<unsigned>(__builtin_sqrt(double(blocks) / wave));
    }
    // With an even number, a block might get the same columns of a picture in each row.
    blocks -= 1 - blocks % 2;
  }
};

struct Kernel {
  const char* name;
  const Param* params;  ///< Without `&Space`, which takes no argument.
  std::size_t param_count;
  unsigned block;
  unsigned cells_per_block;
  bool regroups;         ///< Then a block may be given fewer cells than that.
  bool is_cut;           ///< Then a block may be given any number, and `cells_per_block` is what repays another.
  bool may_join_blocks;  ///< As in `Grid`.
  unsigned pool_bytes;   ///< Of shared memory for each block, if it is a pool that may be joined.
  Sort sort;
  Combining combining;
  bool prints;
  const device::Tables* tables;
  Spreading spreading;
  /// Runs the cells of `launch`, which takes the place of the first slot, on the calling thread.
  void (*run_on_cpu)(const device::Launch& launch, Call call);
  /// Returns null, or why the launch failed. Is null in a program without the kernel's CUDA code.
  const char* (*launch_on_cuda)(Grid grid, Call call);
  bool joins_in_block = false;  ///< On a GPU, a block joins the values of its own cells.
  Walking walking = {};
  unsigned column_axis = 0;  ///< Of a tiled stencil: 1 for y, or 2 for z.
  /// The card that a tuning file chose its plan for, if one did.
  const char* tuned_for = nullptr;
  /// The name of a function that the kernel calls and the CPU lacks, if there is one.
  const char* device_only = nullptr;
  /// The same kernel with its cells in order, for a GPU alone, if the compiler only guessed that this plan is better.
  const Kernel* twin = nullptr;
  bool needs_many_cells = false;  ///< The plan is unlikely to beat its twin until a thread has several cells.
  /// Only a JIT's kernel has this. It finds or makes the code for a device, by its ordinal, or throws.
  void* (*load)(const Kernel& kernel, int ordinal, device::Layout layout) = nullptr;
  /// And this, which has that done in the background, waits for at most so long, and says whether the code is there.
  bool (*load_ahead)(const Kernel& kernel, int ordinal, device::Layout layout, unsigned milliseconds) = nullptr;
};

}  // namespace poly
