// The scratch memory of sorted launches, under streams, threads and graphs.
#include <cuda_runtime.h>

#include <array>
#include <chrono>
#include <thread>

#include "hint_fixture.h"

namespace {

using namespace hints_poly;
using poly::Buffer;
using std::uint32_t;
using std::uint64_t;

constexpr std::size_t kMany = 3'000'001;

class SortScratch : public OnDevice {
 protected:
  void SetUp() override {
    if (!device.is_cuda()) GTEST_SKIP() << "needs a GPU";
    ASSERT_EQ(cudaSetDevice(device.ordinal()), cudaSuccess);
    for (cudaStream_t& stream : streams)
      ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    keys = Buffer<uint64_t>(device, drawn<uint64_t>(kMany, [](std::mt19937_64& random) { return random(); }));
    visits = Buffer<uint32_t>(device, kMany);
  }

  void TearDown() override {
    for (cudaStream_t stream : streams) {
      if (stream != nullptr) EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    }
    OnDevice::TearDown();
  }

  void visit_on(cudaStream_t stream) { visit.run(device.stream(stream), kMany, keys, visits); }

  void expect_visits(uint32_t count) const {
    device.synchronize();
    EXPECT_TRUE(visits.to_host() == std::vector<uint32_t>(kMany, count));
  }

  template <class Launches>
  cudaGraph_t captured(const Launches& launches) {
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal), cudaSuccess);
    launches();
    EXPECT_EQ(cudaStreamEndCapture(streams[0], &graph), cudaSuccess);
    return graph;
  }

  static cudaGraphExec_t instance_of(cudaGraph_t graph) {
    cudaGraphExec_t instance = nullptr;
    EXPECT_EQ(cudaGraphInstantiateWithFlags(&instance, graph, 0), cudaSuccess);
    return instance;
  }

  void replay_once(cudaGraph_t graph) {
    cudaGraphExec_t instance = instance_of(graph);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
    EXPECT_EQ(cudaGraphLaunch(instance, streams[0]), cudaSuccess);
    EXPECT_EQ(cudaGraphExecDestroy(instance), cudaSuccess);
    device.synchronize();
  }

  static std::size_t free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return free;
  }

  std::array<cudaStream_t, 6> streams{};
  Buffer<uint64_t> keys{device, 0};
  Buffer<uint32_t> visits{device, 0};
};

TEST_F(SortScratch, ThreadsAndStreamsEachHaveTheirOwn) {
  std::vector<std::thread> threads;
  for (std::size_t first = 0; first < 4; ++first) {
    threads.emplace_back([this, first] {
      for (std::size_t i = 0; i < 12; ++i) visit_on(streams[(first + i) % streams.size()]);
    });
  }
  for (std::thread& thread : threads) thread.join();
  expect_visits(48);
}

TEST_F(SortScratch, ALaunchLeavesAnotherThreadsCaptureAlone) {
  replay_once(captured([&] {
    visit_on(streams[0]);
    std::thread([&] { visit_on(streams[1]); }).join();
    visit_on(streams[0]);
  }));
  expect_visits(3);
}

TEST_F(SortScratch, EachReplaySortsTheKeysOfItsTime) {
  constexpr std::size_t kCount = 300'000;
  Buffer<double> reals(device, kCount);
  Buffer<uint32_t> turns(device, 1);
  Buffer<uint32_t> turn(device, kCount);
  cudaGraph_t graph = captured([&] {
    EXPECT_EQ(cudaMemsetAsync(turns.data(), 0, sizeof(uint32_t), streams[0]), cudaSuccess);
    EXPECT_EQ(cudaMemsetAsync(turn.data(), 0, kCount * sizeof(uint32_t), streams[0]), cudaSuccess);
    turns_by_real.run(device.stream(streams[0]), kCount, reals, turns, turn);
  });
  cudaGraphExec_t instance = instance_of(graph);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  for (const uint64_t range : {1'000'000'007ULL, 1ULL, 99'991ULL}) {
    const auto values = drawn<double>(kCount, [&](std::mt19937_64& random) { return random() % range; });
    reals.copy_from(values);
    visit_on(streams[1]);
    device.synchronize();
    EXPECT_EQ(cudaGraphLaunch(instance, streams[0]), cudaSuccess);
    EXPECT_LT(share_far_apart(values, order_of(turn.to_host()), 512), 0.1);
  }
  EXPECT_EQ(cudaGraphExecDestroy(instance), cudaSuccess);
}

TEST_F(SortScratch, CopiesOfAGraphCanRunAtOnce) {
  cudaGraph_t graph = captured([&] {
    visit_on(streams[0]);
    visit_on(streams[0]);
  });
  cudaGraph_t copy = nullptr;
  ASSERT_EQ(cudaGraphClone(&copy, graph), cudaSuccess);
  const std::array instances = {instance_of(graph), instance_of(graph), instance_of(copy)};
  for (cudaGraph_t each : {graph, copy}) EXPECT_EQ(cudaGraphDestroy(each), cudaSuccess);
  // They overlap in many ways, since each round has longer pauses.
  uint32_t replays = 0;
  for (std::size_t round = 0; round < 100; ++round) {
    for (std::size_t i = 0; i <= round % 3; ++i, ++replays) {
      EXPECT_EQ(cudaGraphLaunch(instances[i], streams[i]), cudaSuccess);
      for (const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(4 * round);
           std::chrono::steady_clock::now() < end;) {
      }
    }
    if (round % 2 == 0) device.synchronize();
  }
  expect_visits(2 * replays);
  for (cudaGraphExec_t instance : instances) EXPECT_EQ(cudaGraphExecDestroy(instance), cudaSuccess);
}

TEST_F(SortScratch, NoneIsLost) {
  const auto use_some = [&] {
    visit_on(streams[1]);
    replay_once(captured([&] { visit_on(streams[0]); }));
  };
  use_some();
  const std::size_t before = free_bytes();
  for (int i = 0; i < 40; ++i) use_some();
  // CUDA takes a moment to say that a graph is gone, so the last few may still have theirs.
  EXPECT_LT(before, free_bytes() + 8 * 8 * kMany);
  expect_visits(82);
}

TEST_F(SortScratch, ALaunchDoesWithoutWhereMemoryIsShort) {
  visit_on(streams[0]);
  // A buffer that doesn't fit makes the runtime give up what it has kept.
  device.synchronize();
  EXPECT_THROW(Buffer<std::uint8_t>(device, std::size_t{1} << 45), poly::Error);
  std::vector<void*> hoard;
  void* spare = nullptr;
  ASSERT_EQ(cudaMalloc(&spare, 8 << 20), cudaSuccess);
  for (std::size_t size = free_bytes(); size >= 1 << 20; size /= 2) {
    for (void* block = nullptr; cudaMalloc(&block, size) == cudaSuccess;) hoard.push_back(block);
  }
  static_cast<void>(cudaGetLastError());
  EXPECT_EQ(cudaFree(spare), cudaSuccess);
  visit_on(streams[0]);
  replay_once(captured([&] { visit_on(streams[0]); }));
  for (void* block : hoard) EXPECT_EQ(cudaFree(block), cudaSuccess);
  expect_visits(3);
}

}  // namespace
