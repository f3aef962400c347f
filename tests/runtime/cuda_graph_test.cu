// Launches in CUDA graphs.
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "cuda_fixture.h"
#include "messages.poly.h"

namespace {

using namespace kernels_poly;
using poly::Buffer;

TEST_F(Cuda, AScalarChangesBetweenReplaysOfAGraph) {
  poly::Scalar<std::uint32_t> count(device, 1);
  Buffer<std::uint32_t> sum(device, 1);
  capture([&] { guarded.run(device.stream(stream), 1, count, sum); });
  EXPECT_EQ(sum.to_host()[0], 0U);
  replay();
  EXPECT_EQ(sum.to_host()[0], 1U);
  count.write(device.stream(stream), 3);
  replay();
  EXPECT_EQ(sum.to_host(device.stream(stream))[0], 111U);
  count.write(2);
  replay();
  EXPECT_EQ(sum.to_host()[0], 11U);
}

TEST_F(Cuda, EachReplayReadsItsLimit) {
  poly::Scalar<std::size_t> count(device);
  Buffer<std::int32_t> runs(device, 4);
  capture([&] { physics::step.run(device.stream(stream), poly::limit(4, count), runs, 1); });
  for (const std::size_t value : {3, 0, 9, 1}) {
    count.write(device.stream(stream), value);
    replay();
  }
  EXPECT_EQ(runs.to_host(), (std::vector<std::int32_t>{3, 2, 2, 1}));
}

TEST_F(Cuda, ReplaysFollowTheCountWithNoWait) {
  poly::Scalar<std::uint32_t> count(device);
  Buffer<std::uint32_t> sum(device, 1);
  Buffer<std::uint32_t> sums(device, 5);
  capture([&] { guarded.run(device.stream(stream), 1, count, sum); });
  std::uint32_t* next = sums.data();
  for (const std::uint32_t value : {2U, 0U, 4U, 5U, UINT32_MAX}) {
    count.write(device.stream(stream), value);
    replay();
    ASSERT_EQ(cudaMemcpyAsync(next++, sum.data(), sizeof *next, cudaMemcpyDeviceToDevice, stream), cudaSuccess);
  }
  EXPECT_EQ(sums.to_host(device.stream(stream)), (std::vector<std::uint32_t>{11, 0, 1111, 1111, 1111}));
}

TEST_F(Cuda, ACaptureKeepsAScalarsValueAndSurvivesANewBuffer) {
  poly::Scalar<std::uint32_t> count(device);
  std::optional<Buffer<std::uint32_t>> sum;
  capture([&] {
    sum.emplace(device, 1);
    count.write(device.stream(stream), 3);
    guarded.run(device.stream(stream), 1, count, *sum);
  });
  count.write(device.stream(stream), 1);
  replay();
  EXPECT_EQ(sum->to_host(device.stream(stream))[0], 111U);
}

TEST_F(Cuda, MemoryThatAGraphAllocates) {
  Buffer<float> output(device, 4);
  capture([&] {
    float* memory = nullptr;
    ASSERT_EQ(cudaMallocAsync(&memory, 4 * sizeof(float), stream), cudaSuccess);
    fill<<<1, 4, 0, stream>>>(memory, 3);
    EXPECT_NO_THROW(scale.run(device.stream(stream), 4, poly::Span<float>(device, memory, 4), 2, output));
    ASSERT_EQ(cudaFreeAsync(memory, stream), cudaSuccess);
  });
  replay();
  EXPECT_EQ(output.to_host(device.stream(stream)), std::vector<float>(4, 6));
}

TEST_F(Cuda, EachReplayOfAGraphCanFault) {
  const Buffer<std::uint32_t> at(device, {5});
  const Buffer<float> table(device, 2);
  Buffer<float> output(device, 1);
  capture([&] { gather.run(device.stream(stream), 1, at, table, output); });
  for (int i = 0; i < 2; ++i) {
    EXPECT_FALSE(fault_of(device.stream(stream)));
    replay();
    EXPECT_TRUE(fault_of(device.stream(stream)));
  }
}

TEST_F(Cuda, ToHostWaitsForAReplayOnAnyStream) {
  const poly::Stream own = device.create_stream();
  const cudaStream_t borrowed = std::exchange(stream, static_cast<cudaStream_t>(own.handle()));
  Buffer<float> output(device, 2);
  capture([&] { copy(own, table, output); });
  stream = borrowed;
  delay(other);
  replay(other);
  EXPECT_EQ(output.to_host(), table.to_host());
}

TEST_F(Cuda, AReplaysFaultComesOnAnyStreamAndThread) {
  Buffer<float> output(device, 1);
  Buffer<float> later(device, 1);
  capture([&] { spoil(device.stream(stream), output); });
  replay(other);
  EXPECT_TRUE(fault_of(device.stream(other)));
  std::thread([&] {
    replay(other);
    EXPECT_TRUE(fault_of(device.stream(other)));
    replay(other);
    EXPECT_THROW(output.to_host(), poly::Fault);
  }).join();
  replay(other);
  destroy_graph();
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_THROW(copy(device.create_stream(), output, later), poly::Fault);
}

TEST_F(Cuda, LinesComeInOrderFromReplaysAndLaunches) {
  capture([&] { messages_poly::report.run(device.stream(stream), 1, table.element(0)); });
  testing::internal::CaptureStdout();
  replay(other);
  messages_poly::report.run(device.stream(other), 1, table.element(1));
  replay(other);
  device.stream(other).synchronize();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "cell 0 has 7.00\ncell 0 has 8.00\ncell 0 has 7.00\n");
}

TEST_F(Cuda, AGraphKeepsItsBuffersAndScalarsUntilItIsGone) {
  Buffer<std::uint32_t> sum(device, 1);
  std::weak_ptr<poly::detail::Allocation> kept;
  capture([&] {
    const poly::Scalar<std::uint32_t> count(device, 3);
    kept = count.span().memory().allocation->weak_from_this();
    guarded.run(device.stream(stream), 1, count, sum);
  });
  device.synchronize();
  const poly::Scalar<std::uint32_t> successor(device, 1);
  delay(other);
  replay(other);
  destroy_graph();
  EXPECT_EQ(sum.to_host()[0], 111U);
  for (int i = 0; i < 1000 && !kept.expired(); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    device.synchronize();
  }
  EXPECT_TRUE(kept.expired());
}

TEST_F(Cuda, AnUpdatedGraphKeepsItsNewBuffers) {
  Buffer<float> output(device, 1);
  capture([&] { copy(device.stream(stream), Buffer<float>(device, {1}), output); });
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  copy(device.stream(stream), Buffer<float>(device, {2}), output);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphExecUpdateResultInfo result{};
  ASSERT_EQ(cudaGraphExecUpdate(replayable, graph, &result), cudaSuccess);
  ASSERT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const Buffer<float> successors[] = {{device, {3}}, {device, {4}}};
  replay();
  EXPECT_EQ(output.to_host()[0], 2);
}

TEST_F(Cuda, ACaptureSurvivesWaitsCopiesAndFaults) {
  Buffer<float> output(device, 2);
  Buffer<float> earlier(device, 2);
  Buffer<float> bad(device, 1);
  poly::Scalar<float> scalar(device);
  delay(other);
  copy(device.stream(other), table, earlier);
  copy(device.stream(other), table.element(0), scalar);
  spoil(device.stream(other), bad);
  capture([&] {
    copy(device.stream(stream), earlier, output);
    EXPECT_TRUE(fault_of(device));
    EXPECT_EQ(earlier.to_host(), table.to_host());
    earlier.copy_from(std::vector<float>{1, 2});
    scalar.write(3);
    EXPECT_EQ(scalar.to_host(), 3);
    std::thread([&] { device.synchronize(); }).join();
    EXPECT_EQ(error_of([&] { device.stream(stream).synchronize(); }),
              "a stream can't be waited for while it is being captured");
  });
  replay();
  EXPECT_EQ(output.to_host(), (std::vector<float>{1, 2}));
}

TEST_F(Cuda, ACaptureSurvivesABarredDefaultStream) {
  ASSERT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  poly::Scalar<float> scalar(device);
  Buffer<float> output(device, 1);
  copy(device, table.element(0), scalar);
  capture([&] {
    scalar.write(3);
    EXPECT_EQ(scalar.to_host(), 3);
    EXPECT_THROW(copy(device, scalar, output), poly::Error);
    copy(device.stream(stream), scalar, output);
  });
  replay();
  EXPECT_EQ(output.to_host()[0], 3);
}

}  // namespace
