#pragma once

#include <pthread.h>
#ifdef __linux__
#include <sched.h>
#endif

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "poly/entry/table.h"
#include "poly/host/error.h"
#include "poly/host/made_once.h"
#include "poly/host/waiter.h"

namespace poly::detail {

/// Keeps what different threads write apart. Some processors fetch lines of 64 bytes in pairs.
inline constexpr std::size_t kCacheLine = 128;

/// Workers that help with one job at a time. A job's owner works on it too, and never waits for a worker to start.
/// The workers never end, and so a pool that has run a job must never be destroyed.
class ThreadPool {
 public:
  static constexpr std::size_t kMaxSize = 4096;

  class Job {
   public:
    /// Takes parts of the job until none is left. The owner has seat 0, and each worker always has the same one.
    virtual void work(std::size_t seat) noexcept = 0;

   protected:
    ~Job() = default;
  };

  /// The size counts a job's owner.
  explicit ThreadPool(std::size_t size) : seats_(size) {}

  /// The process's own. The child of a `fork` has none of its parent's threads, so it gets a new one.
  POLY_EXPORT static ThreadPool& instance() {
    static std::atomic<ThreadPool*> current{nullptr};
    return made_once(current, [] {
      auto pool = std::make_unique<ThreadPool>(wanted_size());
      pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
      return pool;
    });
  }

  std::size_t size() const { return seats_.size(); }

  /// Fails while another thread has the pool. Success must be followed by `run`.
  bool try_reserve() { return !is_reserved_.exchange(true, std::memory_order_acquire); }

  /// Offers the job to the first `seats`, and leaves the other workers as they are. Then frees the pool.
  void run(Job& job, std::size_t seats) {
    if (!has_workers_) start_workers();
    job_ = &job;
    offer_ = ++jobs_ * kJobStep + seats;
    wake_next(0, seats);
    job.work(0);
    offer_ = 0;
    std::size_t awaited = 1;
    seats_[0].waiter.wait_until([&] {
      while (awaited < seats && !seats_[awaited].is_helping) ++awaited;
      return awaited >= seats;
    });
    is_reserved_.store(false, std::memory_order_release);
  }

 private:
  static constexpr std::uint64_t kJobStep = 2 * kMaxSize;

  struct Seat {
    alignas(kCacheLine) Waiter waiter;
    /// The workers would have to take turns at one count of helpers, which costs a short job a tenth of its time.
    alignas(kCacheLine) std::atomic<bool> is_helping{false};
  };

  static std::size_t wanted_size() {
    const char* const setting = std::getenv("POLY_THREADS");
    if (setting == nullptr || *setting == '\0') return std::min(count_cores(), kMaxSize);
    const std::string_view text = setting;
    std::size_t size = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, size).ptr == end && size >= 1 && size <= kMaxSize) return size;
    throw Error("POLY_THREADS is `" + std::string(text) + "`, but it takes a number from 1 to " +
                std::to_string(kMaxSize));
  }

  static std::size_t count_cores() {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<std::size_t>(CPU_COUNT(&allowed));
#endif
    return std::max(1U, std::thread::hardware_concurrency());
  }

  void start_workers() {
    has_workers_ = true;
    try {
      for (std::size_t seat = 1; seat < size(); ++seat) std::thread([this, seat] { serve(seat); }).detach();
    } catch (const std::exception&) {
      return;  // Fewer threads do the same work.
    }
  }

  /// To wake a thread takes microseconds, so each that is awake wakes only a few.
  void wake_next(std::size_t seat, std::size_t seats) {
    constexpr std::size_t kFanOut = 4;
    const std::size_t first = kFanOut * seat + 1;
    for (std::size_t next = first; next < std::min(first + kFanOut, seats); ++next) seats_[next].waiter.wake();
  }

  [[noreturn]] void serve(std::size_t seat) {
    std::uint64_t offer = 0;
    while (true) {
      const std::uint64_t last = offer;
      seats_[seat].waiter.wait_until([&] {
        offer = offer_;
        return offer != last && seat < offer % kJobStep;
      });
      wake_next(seat, offer % kJobStep);
      // Either the owner sees this helper and waits for it, or the helper sees that the offer is withdrawn.
      seats_[seat].is_helping = true;
      if (offer_ == offer) job_->work(seat);
      seats_[seat].is_helping = false;
      seats_[0].waiter.wake();
    }
  }

  std::vector<Seat> seats_;
  /// The job's number times `kJobStep`, plus the seats that it wants. Zero between jobs.
  alignas(kCacheLine) std::atomic<std::uint64_t> offer_{0};
  Job* job_ = nullptr;
  alignas(kCacheLine) std::atomic<bool> is_reserved_{false};
  std::uint64_t jobs_ = 0;
  bool has_workers_ = false;
};

}  // namespace poly::detail
