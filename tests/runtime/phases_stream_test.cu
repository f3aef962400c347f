// Cut kernels on several streams at once, and in graphs.
#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <vector>

#include "phases_fixture.h"

namespace {

using poly::Buffer;

/// Each round adds to what the last one left.
TEST_P(Phases, AGraphIsReplayedWhileOtherStreamsLaunch) {
  if (!device.is_cuda()) GTEST_SKIP() << "needs a GPU";
  constexpr int kRounds = 3;
  const std::vector<std::uint64_t> start = seeds_for(many());
  const Buffer<std::uint64_t> seeds(device, start);
  Buffer<std::uint64_t> expected(device, start);
  for (int round = 0; round < kRounds; ++round) kInOrder.walk(device, many(), seeds, table, expected);

  ASSERT_EQ(cudaSetDevice(device.ordinal()), cudaSuccess);
  std::array<cudaStream_t, 6> streams = {};
  std::vector<Buffer<std::uint64_t>> outputs;
  for (cudaStream_t& stream : streams) {
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    outputs.emplace_back(device, start);
  }
  device.synchronize();
  const auto launch = [&](std::size_t i) {
    GetParam().walk(device.stream(streams[i]), many(), seeds, table, outputs[i]);
  };

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replayable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal), cudaSuccess);
  launch(0);
  ASSERT_EQ(cudaStreamEndCapture(streams[0], &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&replayable, graph, 0), cudaSuccess);
  for (int round = 0; round < kRounds; ++round) {
    ASSERT_EQ(cudaGraphLaunch(replayable, streams[0]), cudaSuccess);
    for (std::size_t i = 1; i < streams.size(); ++i) launch(i);
  }
  for (std::size_t i = 0; i < streams.size(); ++i) {
    EXPECT_TRUE(outputs[i].to_host(device.stream(streams[i])) == expected.to_host()) << "stream " << i;
    EXPECT_EQ(cudaStreamDestroy(streams[i]), cudaSuccess);
  }
  EXPECT_EQ(cudaGraphExecDestroy(replayable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}

}  // namespace
