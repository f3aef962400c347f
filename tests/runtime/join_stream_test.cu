// Reductions and appending on several streams at once, in graphs, and after another launch's fault.
#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "join_fixture.h"

namespace {

TEST_P(JoinPlans, AGraphIsReplayedWhileOtherStreamsJoin) {
  if (!device.is_cuda()) GTEST_SKIP() << "needs a GPU";
  const std::vector<std::uint32_t> seeds = join_seeds(400001);
  const poly::Buffer<std::uint32_t> input(device, seeds);
  poly::Scalar<std::uint64_t> limit(device, seeds.size());
  ASSERT_EQ(cudaSetDevice(device.ordinal()), cudaSuccess);
  std::array<cudaStream_t, 5> streams = {};
  std::deque<TallyBuffers> outputs;
  for (cudaStream_t& stream : streams) {
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    outputs.emplace_back(device, seeds.size());
  }
  device.synchronize();

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replayable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal), cudaSuccess);
  GetParam().run(device.stream(streams[0]), poly::limit(seeds.size(), limit), input, outputs[0]);
  ASSERT_EQ(cudaStreamEndCapture(streams[0], &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&replayable, graph, 0), cudaSuccess);
  for (const std::size_t cells : {seeds.size(), std::size_t{0}, std::size_t{70001}}) {
    limit.write(cells);
    device.synchronize();
    for (int round = 0; round < 3; ++round) {
      ASSERT_EQ(cudaGraphLaunch(replayable, streams[0]), cudaSuccess);
      for (std::size_t i = 1; i < streams.size(); ++i) {
        GetParam().run(device.stream(streams[i]), seeds.size(), input, outputs[i]);
      }
    }
    device.synchronize();
    EXPECT_EQ(outputs[0].to_host(), expected_tallies(join_seeds(cells)));
  }
  for (std::size_t i = 1; i < streams.size(); ++i) EXPECT_EQ(outputs[i].to_host(), expected_tallies(seeds));
  for (cudaStream_t stream : streams) EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  EXPECT_EQ(cudaGraphExecDestroy(replayable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}

/// In a graph, so that all three are under way before the host hears of a fault. Only the first of those is recorded.
TEST_P(JoinPlans, OneFaultNeitherStopsNorHangsTheLaunchesAfterIt) {
  if (!device.is_cuda()) GTEST_SKIP() << "needs a GPU";
  const std::vector<std::uint32_t> seeds = join_seeds(100000);
  const poly::Buffer<std::uint32_t> good(device, seeds);
  std::vector<std::uint32_t> spoilt = seeds;
  std::fill_n(spoilt.begin(), 5000, ~0U);
  const poly::Buffer<std::uint32_t> bad(device, spoilt);
  TallyBuffers lost(device, seeds.size());
  TallyBuffers out(device, seeds.size());

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replayable = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  GetParam().run(device.stream(stream), seeds.size(), bad, lost);
  GetParam().run(device.stream(stream), seeds.size(), good, out);
  GetParam().run(device.stream(stream), seeds.size(), bad, lost);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&replayable, graph, 0), cudaSuccess);
  EXPECT_TRUE(fault_of(device, [&] { cudaGraphLaunch(replayable, stream); }));
  EXPECT_EQ(out.to_host(), expected_tallies(seeds));
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  EXPECT_EQ(cudaGraphExecDestroy(replayable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}

}  // namespace
