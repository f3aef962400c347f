// The CPU's thread pool. Each test that depends on its size runs in a child process, which gets a pool of its own.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "fixture.h"

namespace {

using poly::device::usize;

/// A kernel whose cells are a function of the test's.
class HostKernel : poly::Kernel {
 public:
  explicit HostKernel(std::function<void(usize)> cell) : Kernel{}, cell_(std::move(cell)) {
    static const poly::device::Tables kNoMessages{};
    tables = &kNoMessages;
    run_on_cpu = [](const poly::device::Launch& launch, poly::Call call) {
      for (usize i = launch.first; i < launch.end; ++i) static_cast<HostKernel*>(call.slots[kOwnSlot])->cell_(i);
    };
  }

  void run(std::size_t cells) {
    std::array<void*, kOwnSlot + 1> slots{};
    slots[kOwnSlot] = this;
    poly::launch(poly::Device::cpu(), cells, *this, nullptr, slots.data());
  }

 private:
  static constexpr std::size_t kOwnSlot = poly::slots_for(0);  // Past those that a launch fills.

  std::function<void(usize)> cell_;
};

bool runs_each_cell_once(std::size_t most_cells) {
  std::vector<int> runs(most_cells);
  HostKernel kernel([&](usize cell) { ++runs[cell]; });
  for (std::size_t cells = 1; cells <= most_cells; cells += 1 + cells / 7) {
    kernel.run(cells);
    if (static_cast<std::size_t>(std::count(runs.begin(), runs.begin() + static_cast<std::ptrdiff_t>(cells), 1)) !=
        cells)
      return false;
    if (cells < most_cells && runs[cells] != 0) return false;
    std::fill_n(runs.begin(), cells, 0);
  }
  return true;
}

TEST(Threads, EachCellRunsOnce) { EXPECT_TRUE(runs_each_cell_once(300000)); }

TEST(Threads, LaunchesFromSeveralThreadsAllFinish) {
  std::atomic<int> right{0};
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread([&] { right += runs_each_cell_once(100000) ? 1 : 0; });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(right, 4);
}

TEST(Threads, EachCellRunsOnceInALaunchThatCanBeInterrupted) {
  const poly::detail::InterruptScope scope([] {});
  EXPECT_TRUE(runs_each_cell_once(300000));
}

TEST(Threads, AnInterruptEndsALaunchOfCellsThatWereCheap) {
  constexpr std::size_t kCells = 10'000'000;
  bool is_slow = false;
  std::atomic<std::size_t> slow_cells{0};
  HostKernel kernel([&](usize /*cell*/) {
    if (is_slow && ++slow_cells <= kCells / 1000) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  });
  kernel.run(1000);
  is_slow = true;
  const poly::detail::InterruptScope scope([] { throw std::domain_error("stop"); });
  EXPECT_THROW(kernel.run(kCells), std::domain_error);
  EXPECT_LT(slow_cells, kCells / 1000);
}

TEST(Threads, ADeputyPassesOnWhatItsCallThrows) {
  poly::detail::Deputy deputy;
  EXPECT_THROW(deputy.run([] { throw std::domain_error("failed"); }), std::domain_error);
  int calls = 0;
  for (int i = 0; i < 100; ++i) deputy.run([&] { ++calls; });
  EXPECT_EQ(calls, 100);
}

TEST(Threads, AnInterruptLeavesADeputyToFinishItsCall) {
  std::promise<void> release;
  const auto ended = std::make_shared<std::promise<void>>();
  const auto call = [released = release.get_future().share(), ended] {
    released.wait();
    ended->set_value();
  };
  const poly::detail::InterruptScope scope([] { throw std::domain_error("stop"); });
  EXPECT_THROW(poly::detail::Deputy().run(call), std::domain_error);
  release.set_value();
  ended->get_future().wait();
}

// ThreadSanitizer can't follow a child that starts threads.
#ifndef __SANITIZE_THREAD__

/// Whether `check` holds in a child process with that `POLY_THREADS`.
bool holds_with_threads(const char* threads, const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    setenv("POLY_THREADS", threads, 1);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// How many threads take part in a launch of slow cells, after `cheap_launches` of the same kernel.
std::size_t threads_of_slow_launch(int cheap_launches) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  bool is_slow = false;
  HostKernel kernel([&](usize /*cell*/) {
    if (!is_slow) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const std::lock_guard<std::mutex> lock(mutex);
    seen.insert(std::this_thread::get_id());
  });
  for (int i = 0; i < cheap_launches; ++i) kernel.run(200);
  is_slow = true;
  kernel.run(200);
  return seen.size();
}

TEST(Threads, AForkedChildGetsItsOwnPool) {
  ASSERT_TRUE(runs_each_cell_once(100000));
  for (const char* threads : {"1", "3", "200"}) {
    EXPECT_TRUE(holds_with_threads(threads, [] { return runs_each_cell_once(300000); })) << threads;
  }
}

TEST(Threads, TheVariableSetsTheirNumber) {
  EXPECT_TRUE(holds_with_threads("1", [] { return threads_of_slow_launch(0) == 1; }));
  EXPECT_TRUE(holds_with_threads("3", [] { return threads_of_slow_launch(0) == 3; }));
}

// How many help depends on what the cheap launches seemed to cost, which a busy machine changes.
TEST(Threads, AKernelThatWasCheapStillGetsHelp) {
  EXPECT_TRUE(holds_with_threads("3", [] { return threads_of_slow_launch(100) > 1; }));
}

TEST(Threads, AWrongNumberIsRefused) {
  for (const char* threads : {"0", "-1", "two", "2x", "4097", "99999999999999999999"}) {
    const std::string wanted = "POLY_THREADS is `" + std::string(threads) + "`, but it takes a number from 1 to 4096";
    EXPECT_TRUE(holds_with_threads(threads, [&] { return error_of([] { runs_each_cell_once(1); }) == wanted; }))
        << threads;
  }
}

#endif

}  // namespace
