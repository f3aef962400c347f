#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <vector>

#include "fixture.h"
#include "kernels.poly.h"

static __global__ void fill(float* values, float value) { values[threadIdx.x] = value; }

static __global__ void dawdle() {
  for (const long long start = clock64(); clock64() - start < 300'000'000;) continue;
}

class Cuda : public OnDevice {
 protected:
  void SetUp() override {
    if (!device.is_cuda()) GTEST_SKIP() << "needs a GPU";
    ASSERT_EQ(cudaSetDevice(device.ordinal()), cudaSuccess);
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    ASSERT_EQ(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaSuccess);
    // To load a kernel may wait for the device, which would hide a missing wait.
    poly::Buffer<float> unused(device, 1);
    copy(device, table.element(0), unused);
    kernels_poly::gather.run(device, 1, poly::Buffer<std::uint32_t>(device, 1), table, unused);
    device.synchronize();
  }

  void TearDown() override {
    for (cudaStream_t each : {stream, other}) {
      if (each != nullptr) EXPECT_EQ(cudaStreamDestroy(each), cudaSuccess);
    }
    destroy_graph();
    OnDevice::TearDown();
  }

  /// Keeps what comes next on a stream from starting before the host has gone on.
  static void delay(void* on) { dawdle<<<1, 1, 0, static_cast<cudaStream_t>(on)>>>(); }

  static void order(void* earlier, void* later) {
    cudaEvent_t event = nullptr;
    ASSERT_EQ(cudaEventCreate(&event), cudaSuccess);
    ASSERT_EQ(cudaEventRecord(event, static_cast<cudaStream_t>(earlier)), cudaSuccess);
    ASSERT_EQ(cudaStreamWaitEvent(static_cast<cudaStream_t>(later), event), cudaSuccess);
    ASSERT_EQ(cudaEventDestroy(event), cudaSuccess);
  }

  static void copy(const poly::Stream& on, poly::Span<const float> from, poly::Span<float> to) {
    kernels_poly::scale.run(on, to.size(), from, 1, to);
  }

  void spoil(const poly::Stream& on, poly::Span<float> output) const {
    kernels_poly::gather.run(on, 1, too_far, table, output);
  }

  template <class Launches>
  void capture(const Launches& launches) {
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    launches();
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&replayable, graph, 0), cudaSuccess);
    ASSERT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  }

  void replay() { replay(stream); }
  void replay(cudaStream_t on) { ASSERT_EQ(cudaGraphLaunch(replayable, on), cudaSuccess); }

  void destroy_graph() {
    if (replayable != nullptr) EXPECT_EQ(cudaGraphExecDestroy(replayable), cudaSuccess);
    replayable = nullptr;
  }

  const poly::Buffer<float> table{device, {7, 8}};
  const poly::Buffer<std::uint32_t> too_far{device, {5}};
  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;
  cudaGraphExec_t replayable = nullptr;
};
