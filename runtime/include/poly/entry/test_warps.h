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
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#include "poly/device/launch.h"
#include "poly/device/report.h"

namespace poly::device {
namespace warp {

class Block {
 public:
  static constexpr u32 kLanes = 32;
  using Values = std::array<u32, kLanes>;

  struct Meeting {
    Values values;  ///< Of the lanes that have come. The others' are garbage.
    u32 lanes = 0;
  };

  Block(u32 number, u32 blocks, u32 threads, u64 seed)
      : number(number), blocks(blocks), random(seed), fibers_(threads) {
    std::memset(shared.data(), 0xa5, shared.size());
  }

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
    for (std::vector<u32> ready; find_ready(ready);) {
      // One warp often gets far ahead of the others.
      const bool is_partial = random() % 2 == 0;
      const u32 favourite = ready[random() % ready.size()] / kLanes;
      std::shuffle(ready.begin(), ready.end(), random);
      for (const u32 next : ready) {
        if (!is_partial || next / kLanes == favourite) jump(scheduler_, fibers_[thread = next].place);
      }
    }
    return !has_faulted_;
  }

  const Meeting& meet(u32 value) {
    Fiber& fiber = fibers_[thread];
    fiber.value = value;
    pause(State::WaitsForWarp);
    return fiber.met;
  }

  void meet_block() { pause(State::WaitsForBlock); }
  void yield() { pause(State::Ready); }

  const u32 number;
  const u32 blocks;
  u32 thread = 0;
  std::minstd_rand random;
  alignas(kVectorSize) std::array<unsigned char, 48 << 10> shared;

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
    Meeting met;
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

  /// Frees the fibers from `first` up to `end` if all that haven't ended are in that state.
  void end_wait(u32 first, u32 end, State state) {
    Meeting met;
    for (u32 at = first; at < end; ++at) {
      const Fiber& fiber = fibers_[at];
      if (fiber.state != state && fiber.state != State::Ended) return;
      met.values[at % kLanes] = fiber.state == state ? fiber.value : static_cast<u32>(random());
      met.lanes |= (fiber.state == state ? 1U : 0U) << at % kLanes;
    }
    for (u32 at = first; at < end; ++at) {
      if (fibers_[at].state != state) continue;
      fibers_[at].state = State::Ready;
      fibers_[at].met = met;
    }
  }

  /// False once all have ended.
  bool find_ready(std::vector<u32>& ready) {
    const auto threads = static_cast<u32>(fibers_.size());
    end_wait(0, threads, State::WaitsForBlock);
    for (u32 first = 0; first < threads; first += kLanes) end_wait(first, first + kLanes, State::WaitsForWarp);
    ready.clear();
    for (u32 at = 0; at < threads; ++at) {
      if (fibers_[at].state == State::Ready) ready.push_back(at);
    }
    const auto has_ended = [](const Fiber& fiber) { return fiber.state == State::Ended; };
    if (!ready.empty() || std::all_of(fibers_.begin(), fibers_.end(), has_ended)) return !ready.empty();
    std::fputs("the threads of a block wait for each other for ever\n", stderr);
    std::abort();
  }

  std::vector<Fiber> fibers_;
  Place scheduler_;
  Place* left_ = nullptr;
  const std::function<void()>* body_ = nullptr;
  bool has_faulted_ = false;
};

inline Block& here() { return *Block::running(); }

inline u32 thread() { return here().thread; }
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
  static_assert(sizeof(T) <= sizeof(Block::shared));
  return *reinterpret_cast<T*>(here().shared.data());
}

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
}

inline u16 acquire(const u16& place) {
  here().yield();
  return place;
}

}  // namespace warp

/// Runs `body` in each thread of one or two blocks.
inline void run_on_test_warps(const Launch& launch, u32 threads, const std::function<void()>& body) {
  const u32 blocks = launch.end - launch.first > 4 * threads ? 2 : 1;
  for (u32 number = 0; number < blocks; ++number) {
    if (!std::make_unique<warp::Block>(number, blocks, threads, launch.end + number)->run(body)) throw Faulted{};
  }
}

inline void meet_lanes() { warp::here().meet(0); }
/// Any answer must do.
inline u32 lanes_in_step() { return 1 + warp::here().random() % warp::Block::kLanes; }

}  // namespace poly::device
