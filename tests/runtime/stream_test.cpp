#include <cstdint>
#include <thread>
#include <utility>

#include "allocations.h"
#include "fixture.h"
#include "kernels.poly.h"

namespace {

using namespace kernels_poly;
using poly::Buffer;
using Streams = OnDevice;

TEST_F(Streams, ThreadsThatShareOneGetOnlyTheirOwnFaults) {
  const Buffer<float> table(device, ramp<float>(3));
  const auto work = [&](std::uint32_t index) {
    const Buffer<std::uint32_t> at(device, {index});
    Buffer<float> output(device, 1);
    const std::string wanted = "index " + std::to_string(index) + " is out of bounds";
    for (int i = 0; i < 50; ++i) {
      const std::string text = error_of([&] {
        gather.run(device, 1, at, table, output);
        EXPECT_EQ(output.to_host()[0], static_cast<float>(index));
      });
      EXPECT_NE(text.find(index < table.size() ? "no error" : wanted), std::string::npos) << text;
    }
  };
  std::thread threads[] = {std::thread(work, 2), std::thread(work, 5), std::thread(work, 6)};
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Streams, ManyThreadsLaunchAtOnce) {
  constexpr int kThreads = 6;
  constexpr int kLaunches = 50;
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([this, t] {
      const poly::Stream stream = t % 2 == 0 ? device.create_stream() : device.stream();
      Buffer<std::int32_t> values(device, 5000);
      for (int i = 0; i < kLaunches; ++i) physics::step.run(stream, values.size(), values, t);
      EXPECT_EQ(values.to_host(), std::vector<std::int32_t>(5000, t * kLaunches));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Streams, ManyThreadsFaultAndCountAtOnce) {
  const Buffer<std::uint32_t> values(device, ramp<std::uint32_t>(3000));
  const Buffer<float> table(device, 2000);
  Buffer<std::uint32_t> counts(device, 3);
  Buffer<double> total(device, 1);
  const auto work = [&] {
    const poly::Stream stream = device.create_stream();
    Buffer<float> output(device, values.size());
    for (int i = 0; i < 10; ++i) {
      histogram.run(stream, values.size(), values, counts, total);
      EXPECT_TRUE(fault_of(stream, [&] { gather.run(stream, values.size(), values, table, output); }));
    }
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(counts.to_host(), std::vector<std::uint32_t>(3, 20000));
}

/// A race on purpose, which shows that ThreadSanitizer sees inside kernels.
TEST_F(Streams, DISABLED_TwoThreadsWriteOneElement) {
  Buffer<std::int32_t> value(device, 1);
  const auto work = [&] { physics::step.run(device, 1, value, 1); };
  std::thread other(work);
  work();
  other.join();
}

TEST_F(Streams, ALaunchAllocatesNothing) {
  Buffer<float> values(device, 20000);
  const poly::View<float> all(values);
  const auto launch = [&] {
    scale.run(device, 10000, all.sliced(poly::Axis::X, 0, 20000, 2), 2, all.sliced(poly::Axis::X, 1, 20000, 2));
  };
  launch();
  const std::size_t before = count_allocations();
  launch();
  EXPECT_EQ(count_allocations(), before);
}

TEST_F(Streams, ABufferMoves) {
  Buffer<float> first(device, {1, 2});
  const poly::Span<float> span = first;
  Buffer<float> second(device, 7);
  second = std::move(first);
  scale.run(device, 1, span.element(0), 9, span.element(1));
  EXPECT_EQ(second.to_host(), (std::vector<float>{1, 9}));
}

}  // namespace
