// Moves the structs of a warp's cells as whole lines, through shared memory. Otherwise each load or store of a field
// would touch a little of every line.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/warp.h"
#include "poly/device/words.h"

namespace poly::device {
namespace lining {

inline constexpr u32 kLanes = 32;

/// How a warp moves its elements.
enum class Way : u8 {
  Alone,    ///< Each lane its own, since some have no cell.
  InParts,  ///< Side by side, in the widest words for which one element is aligned.
  InVectors,
};

/// Without `kLoads`, the cell has its element in registers, and the compiler drops the loads of what it overwrites.
template <u32 kParam, u32 kBlock, bool kLoads, bool kStores, class T>
class Lines {
 public:
  POLY_INLINE Lines(T* data, IfStrided<Strides> strides) : data_(const_cast<Item*>(data)), strides_(strides) {}

  POLY_INLINE T* in_place(const Launch& launch, usize cell) const {
    return launch.element<Layout::General>(data_, strides_, cell);
  }

  POLY_INLINE void start(u32 cell, Way way) {
    data_ += cell;
    if (!kLoads) return packing::load_words(own_, data_);
    if (way == Way::Alone) return copy(staged_element(), data_);
    way == Way::InVectors ? load<Vector>() : load<Part>();
  }

  POLY_INLINE T* open() { return kLoads ? staged_element() : own_; }

  POLY_INLINE void close() const {
    if (!kLoads) packing::store_words(staged_element(), own_, /*is_global=*/false);
  }

  POLY_INLINE void finish(Way way) const {
    if (!kStores) return;
    if (way == Way::Alone) return copy(data_, staged_element());
    way == Way::InVectors ? store<Vector>() : store<Part>();
  }

 private:
  using Item = packing::Plain<T>;
  using Part = packing::WordFor<sizeof(T)>;
  using Vector = packing::Word<kVectorSize>;
  static constexpr u32 kPitch = line_pitch(sizeof(T), alignof(T));

  struct alignas(alignment_with<T>(kVectorSize)) Stage {
    u8 bytes[kBlock * kPitch];
  };

  POLY_INLINE static u32 lane() { return warp::thread() % kLanes; }
  POLY_INLINE static u8* stage_of(u32 thread) { return warp::shared_plainly<Stage>().bytes + thread * kPitch; }
  POLY_INLINE static Item* staged_element() { return reinterpret_cast<Item*>(stage_of(warp::thread())); }

  /// Calls `move(round, in_memory, staged)` for the lane's share of the warp's words.
  template <class Word, class Move>
  POLY_INLINE void for_each(Move move) const {
    constexpr u32 kWords = kLanes * sizeof(T) / sizeof(Word);
    POLY_UNROLL
    for (u32 round = 0; round * kLanes < kWords; ++round) {
      const u32 word = round * kLanes + lane();
      if ((round + 1) * kLanes > kWords && word >= kWords) break;
      const u32 padding = word * u32{sizeof(Word)} / u32{sizeof(T)} * (kPitch - u32{sizeof(T)});
      move(round, reinterpret_cast<Word*>(data_ - lane()) + word,
           reinterpret_cast<Word*>(stage_of(warp::thread() - lane()) + padding) + word);
    }
  }

  template <class Word>
  POLY_INLINE void load() const {
    Word words[(sizeof(T) - 1) / sizeof(Word) + 1];
    for_each<Word>([&](u32 round, const Word* in_memory, Word* /*staged*/) { words[round] = *in_memory; });
    for_each<Word>([&](u32 round, const Word* /*in_memory*/, Word* staged) { *staged = words[round]; });
  }

  template <class Word>
  POLY_INLINE void store() const {
    for_each<Word>([](u32 /*round*/, Word* in_memory, const Word* staged) { packing::put(in_memory, *staged); });
  }

  POLY_INLINE static void copy(Item* to, const Item* from) {
    POLY_NO_UNROLL
    for (u32 i = 0; i < sizeof(T) / sizeof(Part); ++i) {
      reinterpret_cast<Part*>(to)[i] = reinterpret_cast<const Part*>(from)[i];
    }
  }

  Item* data_;
  IfStrided<Strides> strides_;
  Item own_[1];
};

/// What was stored as words is next used as structs, or the reverse.
POLY_INLINE void hand_over(Way way) {
  if (way != Way::Alone) meet_lanes();
  asm volatile("" ::: "memory");
}

}  // namespace lining

template <u32 kParam, u32 kBlock, bool kLoads, bool kStores, class T>
POLY_INLINE lining::Lines<kParam, kBlock, kLoads, kStores, T> in_lines(T* data, IfStrided<Strides> strides) {
  return {data, strides};
}

/// Calls `run(elements...)` for a cell. Each lane that has one calls this, and the warp's are 32 neighbours.
template <Layout kLayout, class Run, class... Arguments>
POLY_INLINE void run_in_lines(const Launch& launch, IndexOf<kLayout> cell, Run run, Arguments... arguments) {
  using lining::Way;
  if constexpr (kLayout == Layout::General) {
    run(arguments.in_place(launch, cell)...);
  } else {
    const bool is_whole = (cell | (lining::kLanes - 1)) < static_cast<u32>(launch.end);
    const Way way = !is_whole ? Way::Alone : launch.is_packable ? Way::InVectors : Way::InParts;
    (arguments.start(cell, way), ...);
    lining::hand_over(way);
    run(arguments.open()...);
    (arguments.close(), ...);
    lining::hand_over(way);
    (arguments.finish(way), ...);
  }
}

}  // namespace poly::device
