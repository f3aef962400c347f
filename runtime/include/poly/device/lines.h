// Moves the structs of a warp's cells as whole lines, through shared memory. Otherwise each load or store of a field
// would touch a little of every line.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/warp.h"
#include "poly/device/words.h"

namespace poly::device {
namespace lining {

inline constexpr u32 kLanes = 32;
using Word = packing::Word<kVectorSize>;

/// An argument that the cell reaches where it lies.
template <class T>
struct Direct {
  T* data;

  POLY_INLINE void start(u32 cell, bool /*is_whole*/) { data += cell; }
  POLY_INLINE T* open() const { return data; }
  POLY_INLINE void close() const {}
  POLY_INLINE void finish(bool /*is_whole*/) const {}
};

/// Without `kLoads`, the cell has its element in registers, and the compiler drops the loads of what it overwrites.
template <u32 kParam, u32 kBlock, bool kLoads, bool kStores, class T>
class Lines {
 public:
  POLY_INLINE explicit Lines(T* data) : data_(const_cast<Item*>(data)) {}

  /// A warp `is_whole` if all its lanes have cells, and its lines are aligned.
  POLY_INLINE void start(u32 cell, bool is_whole) {
    data_ += cell;
    if (!kLoads) {
      packing::load_words(own_, data_);
    } else if (is_whole) {
      Word words[kRounds];
      for_each_word([&](u32 round, u32 word) { words[round] = words_in_memory()[word]; });
      for_each_word([&](u32 round, u32 word) { staged(word) = words[round]; });
    } else {
      copy(staged_element(), data_);
    }
  }

  POLY_INLINE T* open() { return kLoads ? staged_element() : own_; }

  POLY_INLINE void close() const {
    if (!kLoads) packing::store_words(staged_element(), own_, /*is_global=*/false);
  }

  POLY_INLINE void finish(bool is_whole) const {
    if (!kStores) return;
    if (!is_whole) return copy(data_, staged_element());
    for_each_word([&](u32 /*round*/, u32 word) { packing::put(words_in_memory() + word, staged(word)); });
  }

 private:
  using Item = packing::Plain<T>;
  using Part = packing::WordFor<sizeof(T)>;
  static constexpr u32 kPitch = line_pitch(sizeof(T), alignof(T));
  static constexpr u32 kWords = kLanes * sizeof(T) / sizeof(Word);
  static constexpr u32 kRounds = (kWords + kLanes - 1) / kLanes;

  struct alignas(T) alignas(Word) Stage {
    u8 bytes[kBlock * kPitch];
  };

  POLY_INLINE static u32 lane() { return warp::thread() % kLanes; }
  POLY_INLINE static u8* stage_of(u32 thread) { return warp::shared_plainly<Stage>().bytes + thread * kPitch; }
  POLY_INLINE static Item* staged_element() { return reinterpret_cast<Item*>(stage_of(warp::thread())); }
  POLY_INLINE static Word& staged(u32 word) {
    const u32 padding = word * u32{sizeof(Word)} / u32{sizeof(T)} * (kPitch - u32{sizeof(T)});
    return reinterpret_cast<Word*>(stage_of(warp::thread() - lane()) + padding)[word];
  }
  POLY_INLINE Word* words_in_memory() const { return reinterpret_cast<Word*>(data_ - lane()); }

  template <class Move>
  POLY_INLINE static void for_each_word(Move move) {
    POLY_UNROLL
    for (u32 round = 0; round < kRounds; ++round) {
      const u32 word = round * kLanes + lane();
      if ((round + 1) * kLanes <= kWords || word < kWords) move(round, word);
    }
  }

  POLY_INLINE static void copy(Item* to, const Item* from) {
    Item items[1];
    packing::load_words(items, from);
    packing::store_words(to, items, /*is_global=*/false);
  }

  Item* data_;
  Item own_[1];
};

}  // namespace lining

template <class T>
POLY_INLINE lining::Direct<T> in_memory(T* data) {
  return {data};
}

template <u32 kParam, u32 kBlock, bool kLoads, bool kStores, class T>
POLY_INLINE lining::Lines<kParam, kBlock, kLoads, kStores, T> in_lines(T* data) {
  return lining::Lines<kParam, kBlock, kLoads, kStores, T>(data);
}

/// Calls `run(cell, elements...)` for the thread's cell, in a compact launch. A block is whole warps.
template <u32 kBlock, class Run, class... Arguments>
POLY_INLINE void run_in_lines(const Launch& launch, Run run, Arguments... arguments) {
  const u32 cell = warp::block() * kBlock + warp::thread();
  const auto end = static_cast<u32>(launch.end);
  if (cell >= end) return;
  const bool is_whole = launch.is_packable && (cell | (lining::kLanes - 1)) < end;
  (arguments.start(cell, is_whole), ...);
  meet_lanes();
  run(cell, arguments.open()...);
  (arguments.close(), ...);
  meet_lanes();
  (arguments.finish(is_whole), ...);
}

}  // namespace poly::device
