// The `pool` schedule: a block keeps more cells than it has threads, each in a slot of shared memory, and a queue of
// slots for each phase. A warp takes 32 from the longest queue, runs a step, and queues each for its next phase.
// The free slots queue for the start.
//
// No warp waits for another, so neither a slow step nor a fault holds up the block. A warp ends when it finds nothing
// queued: each cell that is left is then with another warp, which will look again after it has queued that cell.
#pragma once

#include "poly/device/phases.h"

namespace poly::device {
namespace phases {

POLY_MEMBER u32 power_of_two_from(u32 least) { return least <= 1 ? 1 : 2 * power_of_two_from((least + 1) / 2); }

/// Up to a warp's worth of slots from one queue.
struct Batch {
  u32 phase;
  u32 count;
  u32 slot;  ///< This lane's, if it is among the first `count`.
};

/// What a pool has once, however many slots it has.
struct alignas(kVectorSize) PoolHead {
  struct alignas(8) Ends {
    u32 head;
    u32 tail;
  };

  Ends ends[kLanes];
  u32 cells_taken;
};

/// Each queue is a ring with room for every slot. An entry has the slot in its low bits, and above them how often the
/// queue has gone round, which tells it from an entry that has been claimed but not yet written.
template <u32 kQueues>
class Queues {
 public:
  /// Each has `ring` of the `entries`, which is a power of two.
  POLY_INLINE Queues(PoolHead& head, u16* entries, u32 ring) : ends_(head.ends), entries_(entries), ring_(ring) {}

  /// The first slots are with the threads, and the others free.
  POLY_INLINE void clear(u32 threads, u32 slots) {
    for (u32 at = warp::thread(); at < ring_; at += threads) {
      entry(kStart, at) = at < slots - threads ? static_cast<u16>(threads + at) : kUnwritten;
#pragma unroll
      for (u32 queue = 1; queue < kQueues; ++queue) entry(queue, at) = kUnwritten;
    }
    if (warp::thread() < kLanes) ends_[warp::thread()] = {0, warp::thread() == kStart ? slots - threads : 0};
  }

  POLY_INLINE u32 claim_place(u32 phase) { return warp::fetch_add(ends_[phase].tail, 1); }

  POLY_INLINE void fill_place(u32 phase, u32 place, u32 slot) {
    warp::release(entry(phase, place), static_cast<u16>(lap_of(place) | slot));
  }

  /// Each lane watches the queue of its own number, and counts at most `most` of its slots. Warps that differ in
  /// `taste` prefer different queues among full ones, and so seldom race for one.
  POLY_INLINE Batch take(u32 most, u32 taste) {
    while (true) {
      meet_lanes();
      const u64 ends = warp::load_pair(ends_[lane()].head);
      const auto head = static_cast<u32>(ends);
      const u32 length = min(static_cast<u32>(ends >> 32) - head, most);
      const u32 best = warp::greatest(length * kLanes + (lane() ^ taste));
      Batch batch = {best % kLanes ^ taste, best / kLanes, 0};
      if (batch.count == 0) return batch;

      // The entries are read first. They can't have been written over if the head is then found not to have moved.
      const u32 place = warp::from_lane(head, batch.phase) + lane();
      batch.slot = static_cast<u16>(warp::acquire(entry(batch.phase, place)) ^ lap_of(place));
      const bool is_written = warp::ballot(lane() < batch.count && batch.slot >= ring_) == 0;
      const bool has_won =
          is_written && lane() == batch.phase && warp::replace(ends_[lane()].head, head, head + batch.count);
      if (warp::ballot(has_won) != 0) return batch;
    }
  }

 private:
  static constexpr u16 kUnwritten = 0xffff;

  POLY_INLINE u32 lap_of(u32 place) const { return place & ~(ring_ - 1); }
  POLY_INLINE u16& entry(u32 phase, u32 place) const { return entries_[phase * ring_ + (place & (ring_ - 1))]; }

  PoolHead::Ends* ends_;
  u16* entries_;
  u32 ring_;
};

/// Holds a `T` for each slot, in vectors that lie side by side, which spreads a warp's accesses over all the banks.
template <class T>
class Shelf {
 public:
  static constexpr u32 kVectors = (sizeof(T) + kVectorSize - 1) / kVectorSize;

  POLY_INLINE Shelf(void* room, u32 slots) : vectors_(static_cast<Vector*>(room)), slots_(slots) {}

  POLY_INLINE void put(u32 slot, const T& value) {
    Vector vectors[kVectors] = {};
    copy_bytes(vectors, &value);
#pragma unroll
    for (u32 i = 0; i < kVectors; ++i) vectors_[i * slots_ + slot] = vectors[i];
  }

  POLY_INLINE void get(u32 slot, T& value) const {
    Vector vectors[kVectors];
#pragma unroll
    for (u32 i = 0; i < kVectors; ++i) vectors[i] = vectors_[i * slots_ + slot];
    copy_bytes(&value, vectors);
  }

 private:
  struct alignas(kVectorSize) Vector {
    u32 words[kVectorSize / sizeof(u32)];
  };

  POLY_INLINE static void copy_bytes(void* to, const void* from) {
#ifdef __CUDACC__
    memcpy(to, from, sizeof(T));
#else
    __builtin_memcpy(to, from, sizeof(T));
#endif
  }

  Vector* vectors_;
  u32 slots_;
};

struct PoolSize {
  u32 threads;
  u32 slots;
  u32 ring;

  /// For a block that is joined from several of this size. It takes no more memory than they would.
  POLY_INLINE PoolSize joined(u32 all_threads) const {
    const u32 parts = all_threads / threads;
    const u32 joined_ring = ring << (31 - leading_zeros(parts));
    return {all_threads, min(all_threads + min(parts, 2) * (slots - threads), joined_ring), joined_ring};
  }
};

/// Where the parts of a pool lie in shared memory.
template <class Cell, class Resident, u32 kQueues>
class Pool {
 public:
  POLY_MEMBER static u32 bytes(PoolSize size) { return rings_at(size) + sizeof(u16) * kQueues * size.ring; }

  POLY_INLINE Pool(u8* room, PoolSize size)
      : head(*reinterpret_cast<PoolHead*>(room)),
        cells(room + sizeof(PoolHead), size.slots),
        queues(head, reinterpret_cast<u16*>(room + rings_at(size)), size.ring),
        residents_(room + residents_at(size)) {}

  POLY_INLINE Resident* resident(u32 slot) const {
    return reinterpret_cast<Resident*>(residents_ + slot * kResidentSize);
  }

  PoolHead& head;
  Shelf<Cell> cells;
  Queues<kQueues> queues;

 private:
  static constexpr u32 kResidentSize = __is_empty(Resident) ? 0 : sizeof(Resident);

  POLY_MEMBER static u32 residents_at(PoolSize size) {
    return sizeof(PoolHead) + size.slots * Shelf<Cell>::kVectors * kVectorSize;
  }
  POLY_MEMBER static u32 rings_at(PoolSize size) { return residents_at(size) + size.slots * kResidentSize; }

  u8* residents_;
};

template <u32 kBytes>
struct alignas(kVectorSize) PoolRoom {
  u8 bytes[kBytes];
};

}  // namespace phases

/// `step` never stops before a phase of `kQueues` or more. Unless `kGivenBytes` is zero, the block may have up to four
/// times `kBlock` threads, and the launch gives it that much shared memory for each `kBlock` of them.
template <Layout kLayout, u32 kBlock, u32 kSlots, u32 kQueues, u32 kGivenBytes, class Frame, class Resident, class Step>
POLY_INLINE void run_pooled(const Launch& launch, const Step& step) {
  using namespace phases;
  static_assert(kBlock % kLanes == 0 && kBlock <= kSlots && kQueues <= kLanes);
  struct Cell {
    Frame frame;
    IndexOf<kLayout> index;
  };
  constexpr bool kMayJoin = kGivenBytes != 0;
  constexpr PoolSize kSize = {kBlock, kSlots, power_of_two_from(kSlots)};
  constexpr u32 kBytes = Pool<Cell, Resident, kQueues>::bytes(kSize);
  static_assert(!kMayJoin || (kBytes <= kGivenBytes && 3 * kBlock <= 2 * kSize.ring));
  const PoolSize size = kMayJoin ? kSize.joined(warp::threads()) : kSize;
  u8* room = nullptr;
  if constexpr (!kMayJoin) {
    room = warp::shared<PoolRoom<kBytes>>().bytes;
  } else {
    room = warp::given_shared();
  }
  Pool<Cell, Resident, kQueues> shared(room, size);
  shared.queues.clear(size.threads, size.slots);
  if (warp::thread() == 0) shared.head.cells_taken = size.threads;
  warp::meet_block();

  Cell cell = {{}, dealt_cell<kLayout, kBlock, kMayJoin>(launch, warp::thread())};
  u32 slot = warp::thread();
  u32 phase = exists(launch, cell.index) ? kStart : kIdle;
  u32 lanes = kLanes;
  bool has_more = exists(launch, dealt_cell<kLayout, kBlock, kMayJoin>(launch, size.threads));
  while (true) {
    phase = step(cell.index, &cell.frame, shared.resident(slot), phase, lanes, has_more);

    // Lanes that all agree have no need of the queues.
    const u32 first = warp::from_lane(phase, 0);
    const bool agree = warp::ballot(phase == first) == ~0U;
    if (agree && first - 1 < kQueues) continue;
    if (!agree || first != kStart || !has_more) {
      if (phase != kIdle) {
        const u32 place = shared.queues.claim_place(phase);
        shared.cells.put(slot, cell);
        shared.queues.fill_place(phase, place, slot);
      }
      const Batch batch =
          shared.queues.take(has_more || lane() != kStart ? kLanes : 0, warp::thread() / kLanes * 3 % kLanes);
      if (batch.count == 0) return;
      lanes = batch.count;
      phase = lane() < batch.count ? batch.phase : kIdle;
      slot = lane() < batch.count ? batch.slot : 0;
      if (batch.phase != kStart) {
        if (phase != kIdle) shared.cells.get(slot, cell);
        continue;
      }
    }

    if (phase == kStart)
      cell.index = dealt_cell<kLayout, kBlock, kMayJoin>(launch, warp::fetch_add(shared.head.cells_taken, 1));
    const bool is_past_end = phase == kStart && !exists(launch, cell.index);
    if (is_past_end) phase = kIdle;
    has_more = warp::ballot(is_past_end) == 0;
  }
}

}  // namespace poly::device
