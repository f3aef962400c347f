// How the cells of one launch are shared among the CPU's threads.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>

#include "poly/entry/table.h"
#include "poly/host/float_mode.h"
#include "poly/host/interrupt.h"
#include "poly/host/pace.h"
#include "poly/host/thread_pool.h"
#include "poly/host/transcript.h"

namespace poly::detail {

/// The nanoseconds that a cell of the kernel took lately, or zero. It is only a hint, so kernels may share a place.
inline std::atomic<float>& cell_cost_of(const Kernel& kernel) {
  constexpr std::size_t kPlaces = 1021;
  static std::array<std::atomic<float>, kPlaces> costs{};
  return costs[reinterpret_cast<std::uintptr_t>(&kernel) % kPlaces];
}

/// Takes as many threads as the kernel's last launches suggest. If that is one, it watches the clock, and calls for
/// help as soon as the cells turn out to be costly.
class CpuLaunch final : ThreadPool::Job {
 public:
  CpuLaunch(const Kernel& kernel, const device::Launch& launch, Call call)
      : kernel_(kernel), launch_(launch), call_(call), pool_(ThreadPool::instance()) {}

  /// Throws the fault of one cell, if any faulted.
  void run() {
    std::atomic<float>& remembered = cell_cost_of(kernel_);
    const float expected = remembered.load(std::memory_order_relaxed);
    cell_cost_ = expected;
    guarded([&](device::Launch& part) { run_alone(part); });
    if (seats_ > 1) {
      deal_out();
      pool_.run(*this, seats_);
    }
    // It falls slowly, since too few threads cost more than too many.
    if (own_cells_ != 0 && launch_.pass == device::Pass::Run)
      remembered.store(std::max(measured_cost(), expected / 2), std::memory_order_relaxed);
    if (interruption_) std::rethrow_exception(interruption_);
    if (failure_) std::rethrow_exception(failure_);
  }

  /// After `run`, for a kernel that reduces or appends. It throws likewise.
  void finish_joins() {
    guarded([&](device::Launch& whole) {
      whole.pass = device::Pass::Fold;
      kernel_.run_on_cpu(whole, call_);
    });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Nanoseconds = std::chrono::duration<float, std::nano>;

  /// In nanoseconds. Less work than this doesn't repay calling for help, one more thread, or taking a chunk.
  static constexpr float kWorkToShare = 5000;
  static constexpr float kWorkPerThread = 500;
  static constexpr float kWorkPerChunk = 1500;
  static constexpr std::size_t kChunksAlone = 4;
  static constexpr std::size_t kChunksPerShare = 32;
  static constexpr std::size_t kMaxShares = 128;

  /// The cells that a thread starts with. They are the same in each launch, and so may still be in its cache.
  struct alignas(kCacheLine) Share {
    std::atomic<device::usize> next;
    device::usize end;
  };

  /// So that vector loops have no remainders, and threads don't write to one cache line.
  static device::usize rounded(device::usize cells) { return cells < 512 ? cells : cells / 64 * 64; }

  float measured_cost() const { return Nanoseconds(own_time_).count() / static_cast<float>(own_cells_); }

  std::size_t wanted_seats() const {
    const device::usize left = launch_.end - first_left_;
    const auto most = static_cast<std::size_t>(std::min<device::usize>(left, pool_.size()));
    if (cell_cost_ == 0) return most;
    const float work = cell_cost_ * static_cast<float>(left);
    return work < kWorkToShare ? 1
                               : static_cast<std::size_t>(std::min(work / kWorkPerThread, static_cast<float>(most)));
  }

  /// Stops early if it has reserved the pool. While another launch has that, this one advances by itself.
  void run_alone(device::Launch& part) {
    Pace pace(is_interruptible_, start_);
    while (first_left_ < launch_.end && !interruption_) {
      const std::size_t wanted = wanted_seats();
      if (wanted > 1 && pool_.try_reserve()) {
        seats_ = wanted;
        return;
      }
      const device::usize chunks = wanted > 1 ? wanted * kChunksPerShare : kChunksAlone;
      const device::usize chunk = rounded((launch_.end - 1) / chunks + 1);
      part.first = first_left_;
      first_left_ = part.end = std::min(part.first + pace.limit(chunk), launch_.end);
      kernel_.run_on_cpu(part, call_);
      own_cells_ = first_left_;
      const Clock::time_point now = Clock::now();
      own_time_ = now - start_;
      // A few cheap cells take less time than the call that runs them.
      if (own_cells_ >= chunk || own_time_ > Nanoseconds(kWorkToShare)) cell_cost_ = measured_cost();
      if (is_interruptible_) keep_pace(pace, part, now, true);
    }
  }

  void deal_out() {
    share_count_ = std::min(seats_, kMaxShares);
    const device::usize length = rounded((launch_.end - first_left_) / share_count_);
    for (std::size_t i = 0; i < share_count_; ++i) {
      shares_[i].next.store(first_left_ + i * length, std::memory_order_relaxed);
      shares_[i].end = i + 1 == share_count_ ? launch_.end : first_left_ + (i + 1) * length;
    }
    const float least = cell_cost_ == 0 ? 0 : std::min(kWorkPerChunk / cell_cost_, static_cast<float>(length));
    chunk_ = rounded(std::max(length / kChunksPerShare, static_cast<device::usize>(least)) + 1);
  }

  /// A thread that has finished its own share takes chunks from the others', which evens out unequal costs.
  void work(std::size_t seat) noexcept override {
    const Clock::time_point start = seat == 0 || is_interruptible_ ? Clock::now() : Clock::time_point{};
    Pace pace(is_interruptible_, start);
    guarded([&](device::Launch& part) {
      for (std::size_t i = 0; i < share_count_; ++i) {
        Share& share = shares_[(seat + i) % share_count_];
        while (take_chunk(share, pace.limit(chunk_), part)) {
          kernel_.run_on_cpu(part, call_);
          if (seat == 0) own_cells_ += part.end - part.first;
          if (is_interruptible_) keep_pace(pace, part, Clock::now(), seat == 0);
        }
      }
    });
    if (seat == 0) own_time_ += Clock::now() - start;
  }

  bool take_chunk(Share& share, device::usize chunk, device::Launch& part) const {
    constexpr auto kRelaxed = std::memory_order_relaxed;
    if (share.next.load(kRelaxed) >= share.end || must_stop_.load(kRelaxed)) return false;
    part.first = share.next.fetch_add(chunk, kRelaxed);
    part.end = std::min(part.first + chunk, share.end);
    return part.first < part.end;
  }

  void keep_pace(Pace& pace, const device::Launch& part, Clock::time_point now, bool is_own_thread) {
    pace.note(part.end - part.first, now);
    if (!is_own_thread) return;
    try {
      timer_.check_if_due(now);
    } catch (...) {
      interruption_ = std::current_exception();
      must_stop_ = true;
    }
  }

  /// Readies this thread for cells, and keeps the launch's first fault.
  template <class Action>
  void guarded(const Action& run_cells) {
    const DefaultFloatMode float_mode;
    Transcript transcript(*kernel_.tables);
    device::Launch part = launch_;
    part.messages = static_cast<device::Listener*>(&transcript);
    try {
      run_cells(part);
    } catch (const device::Faulted&) {
      fail(transcript.fault());
    } catch (const std::exception& thrown) {
      fail(Error(std::string("a function that the kernel calls threw an exception: ") + thrown.what()));
    }
  }

  template <class Failure>
  void fail(const Failure& failure) {
    if (!must_stop_.exchange(true)) failure_ = std::make_exception_ptr(failure);
  }

  const Kernel& kernel_;
  const device::Launch launch_;
  const Call call_;
  ThreadPool& pool_;
  std::size_t seats_ = 1;
  std::size_t share_count_ = 0;
  device::usize chunk_ = 0;
  const bool is_interruptible_ = InterruptScope::is_active();
  std::atomic<bool> must_stop_{false};
  std::exception_ptr failure_;

  // Only the launching thread uses these.
  alignas(kCacheLine) Clock::time_point start_ = Clock::now();
  InterruptTimer timer_{start_};
  std::exception_ptr interruption_;
  Clock::duration own_time_{};
  device::usize own_cells_ = 0;
  device::usize first_left_ = 0;
  float cell_cost_ = 0;

  std::array<Share, kMaxShares> shares_;
};

}  // namespace poly::detail
