// A GPU's blocks on one CPU thread, so that tests can run the schedulers of cut kernels without a card. STEM.poly.cpp
// uses it if `POLY_TEST_WARPS` is defined. Each thread of a block is a fiber, and the fibers take turns in a scrambled
// order at every operation of device/warp.h.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <random>
#include <typeindex>
#include <unordered_map>
#include <utility>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#include "poly/device/launch.h"
#include "poly/device/report.h"

namespace poly::device {
namespace warp {

/// What the schedulers have done to cells, by which a test knows that it has tried them.
struct Tally {
  u64 refills = 0;  ///< A thread has started another cell.
  u64 pauses = 0;   ///< A cell has gone on in a later step.
  u64 moves = 0;    ///< It has done so in another thread.
};

/// Of all launches, which must not overlap.
inline Tally tally;

[[noreturn]] inline void give_up(const char* reason) {
  std::fprintf(stderr, "test warps: %s\n", reason);
  std::abort();
}

class Block {
 public:
  static constexpr u32 kLanes = 32;
  using Values = std::array<u32, kLanes>;

  struct Meeting {
    Values values;  ///< Of the lanes that have come. The others' are garbage.
    u32 lanes = 0;
    u32 count = 0;
  };

  Block(u32 number, u32 blocks, u32 threads, u64 seed)
      : number(number), blocks(blocks), random(seed), fibers_(threads) {}

  static Block*& running() {
    thread_local Block* block = nullptr;
    return block;
  }

  /// False if a cell faulted.
  bool run(const std::function<void()>& body) {
    running() = this;
    body_ = &body;
    thread_local std::vector<std::unique_ptr<char[]>> stacks;
    while (stacks.size() < fibers_.size()) stacks.emplace_back(new char[kStackSize]);
    for (usize at = 0; at < fibers_.size(); ++at) {
      Place& place = fibers_[at].place;
      getcontext(&place.context);
      place.context.uc_stack = {stacks[at].get(), 0, kStackSize};
      makecontext(&place.context, [] { running()->run_fiber(); }, 0);
      place.stack = stacks[at].get();
      // AddressSanitizer would wipe its notes on a stack that it finds here, at each switch.
      place.context.uc_stack = {};
    }
    // One warp often gets far ahead of the others, wherever they have stopped.
    u32 favourite = 0;
    u32 turns_alone = 0;
    for (std::vector<u32> ready; find_ready(ready);) {
      std::shuffle(ready.begin(), ready.end(), random);
      const auto is_favoured = [&](u32 next) { return next / kLanes == favourite; };
      if (turns_alone != 0 && std::any_of(ready.begin(), ready.end(), is_favoured)) {
        ready.erase(std::partition(ready.begin(), ready.end(), is_favoured), ready.end());
        --turns_alone;
      } else {
        favourite = ready[0] / kLanes;
        turns_alone = random() % 4 == 0 ? random() % 32 : 0;
      }
      for (const u32 next : ready) jump(scheduler_, fibers_[thread = next].place);
    }
    if (!has_faulted_ && !waiting_.empty()) give_up("a cell was left unfinished");
    return !has_faulted_;
  }

  void note_start() { tally.refills += std::exchange(fibers_[thread].has_started_cell, true) ? 1 : 0; }
  void note_pause(usize cell, u32 phase, const void* resident) { waiting_[cell] = {phase, thread, resident}; }

  void note_resumption(usize cell, u32 phase, const void* resident) {
    const auto paused = waiting_.extract(cell);
    if (paused.empty() || paused.mapped().phase != phase || paused.mapped().resident != resident) {
      give_up("a cell doesn't go on where it stopped");
    }
    ++tally.pauses;
    tally.moves += paused.mapped().thread != thread ? 1 : 0;
  }

  const Meeting& meet(u32 value, u32 lanes = ~0U) {
    Fiber& fiber = fibers_[thread];
    fiber.awaited = lanes;
    fiber.value = value;
    pause(State::WaitsForWarp);
    return fiber.met;
  }

  u32 threads() const { return static_cast<u32>(fibers_.size()); }
  /// Gives how many have come.
  u32 meet_block() {
    pause(State::WaitsForBlock);
    return fibers_[thread].met.count;
  }

  /// The block's one object of that type, which starts as garbage.
  void* shared(std::type_index type, usize size) {
    const auto [found, is_new] = places_.emplace(type, used_);
    if (is_new) used_ += (size + 127) / 128 * 128;
    if (used_ > shared_.size()) give_up("a block has too little shared memory");
    if (is_new) std::memset(&shared_[found->second], 0xa5, size);
    return &shared_[found->second];
  }

  /// As much as three joined pools take.
  u8* given_shared() {
    given_.resize(3 * (48 << 10), 0xa5);
    return given_.data();
  }

  void yield() {
    if (random() % 2 == 0) pause(State::Ready);
  }

  const u32 number;
  const u32 blocks;
  u32 thread = 0;
  std::minstd_rand random;

 private:
  static constexpr usize kStackSize = 1 << 20;

  enum class State : u8 { Ready, WaitsForWarp, WaitsForBlock, Ended };

  struct Place {
    ucontext_t context{};
    const void* stack = nullptr;
    std::size_t size = kStackSize;
  };

  struct Fiber {
    Place place;
    State state = State::Ready;
    u32 value = 0;
    u32 awaited = 0;  ///< The lanes of its warp for which it waits.
    Meeting met;
    bool has_started_cell = false;
  };

  struct Pause {
    u32 phase;
    u32 thread;
    const void* resident;
  };

  void jump(Place& from, Place& to) {
#ifdef __SANITIZE_ADDRESS__
    void* frames = nullptr;
    left_ = &from;
    __sanitizer_start_switch_fiber(&frames, to.stack, to.size);
    swapcontext(&from.context, &to.context);
    __sanitizer_finish_switch_fiber(frames, &left_->stack, &left_->size);
#else
    swapcontext(&from.context, &to.context);
#endif
  }

  void run_fiber() {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(nullptr, &scheduler_.stack, &scheduler_.size);
#endif
    try {
      (*body_)();
    } catch (const Faulted&) {
      has_faulted_ = true;
    }
    pause(State::Ended);
  }

  void pause(State state) {
    fibers_[thread].state = state;
    jump(fibers_[thread].place, scheduler_);
  }

  /// Frees those `lanes` of the fibers from `first` up to `end` if all that haven't ended are in that state.
  void end_wait(u32 first, u32 end, State state, u32 lanes) {
    const auto is_named = [&](u32 at) { return (lanes >> at % kLanes & 1) != 0; };
    const auto has_come = [&](u32 at) {
      return is_named(at) && fibers_[at].state == state &&
             (state == State::WaitsForBlock || fibers_[at].awaited == lanes);
    };
    for (u32 at = first; at < end; ++at) {
      if (is_named(at) && !has_come(at) && fibers_[at].state != State::Ended) return;
    }
    Meeting met;
    for (u32 at = first; at < end; ++at) {
      met.values[at % kLanes] = has_come(at) ? fibers_[at].value : static_cast<u32>(random());
      met.lanes |= (has_come(at) ? 1U : 0U) << at % kLanes;
      met.count += has_come(at) ? 1 : 0;
    }
    for (u32 at = first; at < end; ++at) {
      if (!has_come(at)) continue;
      fibers_[at].state = State::Ready;
      fibers_[at].met = met;
    }
  }

  /// False once all have ended.
  bool find_ready(std::vector<u32>& ready) {
    end_wait(0, threads(), State::WaitsForBlock, ~0U);
    for (u32 at = 0, tried = 0; at < threads(); ++at) {
      const u32 first = at / kLanes * kLanes;
      if (at == first) tried = 0;
      if (fibers_[at].state != State::WaitsForWarp || std::exchange(tried, fibers_[at].awaited) == fibers_[at].awaited)
        continue;
      end_wait(first, first + kLanes, State::WaitsForWarp, tried);
    }
    ready.clear();
    for (u32 at = 0; at < threads(); ++at) {
      if (fibers_[at].state == State::Ready) ready.push_back(at);
    }
    const auto has_ended = [](const Fiber& fiber) { return fiber.state == State::Ended; };
    if (!ready.empty() || std::all_of(fibers_.begin(), fibers_.end(), has_ended)) return !ready.empty();
    give_up("the threads of a block wait for each other for ever");
  }

  std::vector<u8> given_;
  alignas(1024) std::array<unsigned char, 49 << 10> shared_;
  std::unordered_map<std::type_index, usize> places_;
  usize used_ = 0;
  std::vector<Fiber> fibers_;
  std::unordered_map<usize, Pause> waiting_;  ///< By cell.
  Place scheduler_;
  [[maybe_unused]] Place* left_ = nullptr;
  const std::function<void()>* body_ = nullptr;
  bool has_faulted_ = false;
};

inline Block& here() { return *Block::running(); }

inline u32 thread() { return here().thread; }
inline u32 threads() { return here().threads(); }
inline u32 block() { return here().number; }
inline u32 blocks() { return here().blocks; }
inline void meet_block() { here().meet_block(); }
inline u32 from_lane(u32 value, u32 lane) { return here().meet(value).values.at(lane); }

inline u32 ballot(bool holds) {
  const Block::Meeting& met = here().meet(holds ? 1 : 0);
  u32 lanes = 0;
  for (u32 lane = 0; lane < Block::kLanes; ++lane) lanes |= (met.values[lane] & 1) << lane;
  return lanes & met.lanes;
}

inline u32 greatest(u32 value) {
  const Block::Meeting& met = here().meet(value);
  for (u32 lane = 0; lane < Block::kLanes; ++lane) {
    if ((met.lanes >> lane & 1) != 0) value = std::max(value, met.values[lane]);
  }
  return value;
}

template <class T>
T& shared() {
  return *static_cast<T*>(here().shared(typeid(T), sizeof(T)));
}

template <class T>
T& shared_plainly() {
  return shared<T>();
}

inline u32 count_block() { return here().meet_block(); }
inline void meet_among(u32 lanes) { here().meet(0, lanes); }
/// The lanes would have to agree on any other answer.
inline bool is_in_step() { return false; }
inline u32 present_among(u32 lanes) { return here().meet(0, lanes).lanes; }
inline u32 from_lane_among(u32 lanes, u32 value, u32 lane) { return here().meet(value, lanes).values.at(lane); }
inline u32 from_later_among(u32 lanes, u32 value, u32 distance) {
  return from_lane_among(lanes, value, (thread() + distance) % Block::kLanes);
}

// Each block is a cluster of its own.
inline u32 cluster() { return block(); }
inline u32 block_in_cluster() { return 0; }
inline u32 blocks_in_cluster() { return 1; }
inline void meet_cluster(bool /*publishes*/) { meet_block(); }
inline void send(u64& place, u32 /*block*/, u64 value) { place = value; }

inline u8* given_shared() { return here().given_shared(); }

inline u32 load(const u32& word) { return word; }
inline u32 load_unchanging(const u32& word) { return word; }
inline void raise(u64& word, u64 least) { word = std::max(word, least); }

inline u32 fetch_add(u32& word, u32 amount) {
  here().yield();
  return (word += amount) - amount;
}

inline bool replace(u32& word, u32 expected, u32 value) {
  here().yield();
  if (word != expected) return false;
  word = value;
  return true;
}

inline u64 load_pair(const u32& first) {
  here().yield();
  u64 pair = 0;
  std::memcpy(&pair, &first, sizeof pair);
  return pair;
}

inline void release(u16& place, u16 value) {
  here().yield();
  place = value;
  here().yield();
}

inline u16 acquire(const u16& place) {
  here().yield();
  return place;
}

/// A `step` that checks its scheduler. It spoils the frame of a cell that starts, so that no old value passes for new.
template <class Step>
auto watched(const Step& step) {
  return [&step](auto cell, auto* frame, auto* resident, u32 phase, auto... crowd) {
    constexpr u32 kIdle = ~0U;
    Block& block = here();
    if (phase == 0) {
      block.note_start();
      std::memset(static_cast<void*>(frame), 1, sizeof *frame);
    } else if (phase != kIdle) {
      block.note_resumption(cell, phase, resident);
    }
    const u32 next = step(cell, frame, resident, phase, crowd...);
    if (next != 0 && next != kIdle) block.note_pause(cell, next, resident);
    return next;
  };
}

}  // namespace warp

using TestEntry = std::function<void(const Launch&)>;

inline void run_test_grid(const Launch& launch, u32 blocks, u32 threads, const TestEntry& body) {
  for (u32 number = 0; number < blocks; ++number) {
    const auto block = std::make_unique<warp::Block>(number, blocks, threads, launch.end + number);
    if (!block->run([&] { body(launch); })) throw Faulted{};
  }
}

/// The CPU deals out a launch in parts that are too small to refill a lane, so the first part runs all the cells, and
/// the others none.
inline Launch cells_to_test(Launch part) {
  part.end = part.first == 0 ? part.whole_end : 0;
  return part;
}

inline u32 few_blocks(const Launch& whole, u32 threads) { return whole.end > 4 * threads ? 2 + whole.end % 2 : 1; }

/// Runs `body` in each thread of a few blocks.
inline void run_on_test_warps(const Launch& part, u32 threads, const TestEntry& body) {
  const Launch whole = cells_to_test(part);
  if (whole.end != 0) run_test_grid(whole, few_blocks(whole, threads), threads, body);
}

inline void meet_lanes() { warp::here().meet(0); }
/// Any answer must do.
inline u32 lanes_in_step() { return 1 + warp::here().random() % warp::Block::kLanes; }

}  // namespace poly::device
