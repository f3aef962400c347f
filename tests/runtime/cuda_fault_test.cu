// Which call raises a fault that happens on a GPU, after `run` has returned.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <thread>

#include "cuda_fixture.h"
#include "messages.poly.h"

namespace {

using namespace kernels_poly;
using poly::Buffer;

using CudaFaults = Cuda;

TEST_F(CudaFaults, EachKindOfCallRaisesOneThatHasHappenedAndDoesNothingElse) {
  poly::Scalar<float> bad(device);
  Buffer<float> output(device, 1);
  const std::function<void()> calls[] = {
      [&] { copy(device, table.element(0), output); },
      [&] { copy(device.create_stream(), bad, output); },
      [&] { output.copy_from(std::vector<float>{1}); },
      [&] { output.to_host(); },
      [&] { bad.to_host(); },
      [&] { bad.write(1); },
      [&] { bad.write(device, 1); },
      [&] { device.stream().synchronize(); },
      [&] { device.synchronize(); },
  };
  for (const auto& call : calls) {
    spoil(device, bad);
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_THROW(call(), poly::Fault) << &call - calls;
    EXPECT_EQ(output.to_host()[0], 0);
    EXPECT_EQ(bad.to_host(), 0);
  }
}

TEST_F(CudaFaults, AStreamKeepsItsFirst) {
  Buffer<float> output(device, 1);
  delay(nullptr);
  spoil(device, output);
  gather.run(device, 1, too_far, table.element(0), output);
  const std::optional<poly::Fault> fault = fault_of(device);
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->message(), "index 5 is out of bounds for length 2");
}

TEST_F(CudaFaults, UnrelatedStreamsKeepTheirOwn) {
  const poly::Stream first = device.create_stream();
  const poly::Stream second = device.create_stream();
  Buffer<float> bad(device, 1);
  Buffer<float> good(device, 2);
  spoil(first, bad);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  copy(second, table, good);
  EXPECT_EQ(good.to_host()[0], 7);
  EXPECT_FALSE(fault_of(device.stream()));
  EXPECT_THROW(bad.to_host(), poly::Fault);
  EXPECT_FALSE(fault_of(first));
}

TEST_F(CudaFaults, OneOutlivesItsStream) {
  Buffer<float> bad(device, 1);
  spoil(device.create_stream(), bad);
  EXPECT_FALSE(fault_of(device.create_stream()));
  EXPECT_THROW(bad.to_host(), poly::Fault);
  spoil(device.create_stream(), bad);
  EXPECT_THROW(device.synchronize(), poly::Fault);
}

TEST_F(CudaFaults, OneComesThroughAChainOfStreams) {
  const poly::Stream streams[] = {device.create_stream(), device.create_stream(), device.create_stream()};
  Buffer<float> stages[] = {{device, 1}, {device, 1}, {device, 1}};
  delay(streams[0].handle());
  spoil(streams[0], stages[0]);
  for (int i = 1; i < 3; ++i) {
    order(streams[i - 1].handle(), streams[i].handle());
    std::thread([&] { copy(streams[i], stages[i - 1], stages[i]); }).join();
  }
  std::thread([&] { EXPECT_THROW(stages[2].to_host(), poly::Fault); }).join();
  EXPECT_TRUE(fault_of(streams[0])) << "its own thread hears of it too";
}

TEST_F(CudaFaults, OneComesFromEitherStreamThatWritesABuffer) {
  const poly::Stream slow = device.create_stream();
  const poly::Stream quick = device.create_stream();
  Buffer<float> halves(device, 2);
  delay(slow.handle());
  spoil(slow, halves.element(0));
  // Where launches take turns, as under a sanitizer, the fault has happened by the time of the copy.
  const auto read_after_quick = [&] {
    copy(quick, table.element(0), halves.element(1));
    quick.synchronize();
    halves.to_host();
  };
  EXPECT_THROW(read_after_quick(), poly::Fault);
}

TEST_F(CudaFaults, OneThatAnotherThreadsWaitThrowsReachesItsOwnThreadToo) {
  const poly::Stream own = device.create_stream();
  Buffer<float> bad(device, 1);
  spoil(own, bad);
  std::thread([&] { EXPECT_TRUE(fault_of(device)); }).join();
  EXPECT_THROW(bad.to_host(), poly::Fault);
}

TEST_F(CudaFaults, OneComesThroughTheUsersOwnCopy) {
  Buffer<float> bad(device, 1);
  Buffer<float> relay(device, 1);
  Buffer<float> output(device, 1);
  delay(stream);
  spoil(device.stream(stream), bad);
  order(stream, other);
  ASSERT_EQ(cudaMemcpyAsync(relay.data(), bad.data(), sizeof(float), cudaMemcpyDefault, other), cudaSuccess);
  copy(device.stream(other), relay, output);
  EXPECT_THROW(output.to_host(), poly::Fault);
}

TEST_F(CudaFaults, ANewStreamHasNoneOfAnOldOneWithItsHandle) {
  Buffer<float> bad(device, 1);
  std::thread([&] { spoil(device.stream(other), bad); }).join();
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  ASSERT_EQ(cudaStreamDestroy(other), cudaSuccess);
  ASSERT_EQ(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaSuccess);
  EXPECT_FALSE(fault_of(device.stream(other)));
  EXPECT_TRUE(fault_of(device));
}

TEST_F(CudaFaults, EachThreadsDefaultStreamKeepsItsOwn) {
  Buffer<float> bad(device, 1);
  std::thread([&] { spoil(device.stream(cudaStreamPerThread), bad); }).join();
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  std::thread([&] { EXPECT_FALSE(fault_of(device.stream(cudaStreamPerThread))); }).join();
  EXPECT_TRUE(fault_of(device));
}

TEST_F(CudaFaults, OneIsKeptAmongMoreStreamsThanHaveRecords) {
  Buffer<float> bad(device, 1);
  Buffer<float> good(device, 2);
  spoil(device.stream(stream), bad);
  for (int i = 0; i < 600; ++i) {
    ASSERT_EQ(cudaStreamDestroy(other), cudaSuccess);
    ASSERT_EQ(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaSuccess);
    copy(device.stream(other), table, good);
  }
  EXPECT_EQ(good.to_host()[0], 7);
  EXPECT_THROW(bad.to_host(), poly::Fault);
}

TEST_F(CudaFaults, AnInterruptedWaitLosesNone) {
  Buffer<float> bad(device, 1);
  for (cudaStream_t on : {cudaStream_t{}, stream}) {
    for (int i = 0; i < 4; ++i) delay(on);
    spoil(device.stream(on), bad);
    {
      const poly::detail::InterruptScope scope([] { throw std::domain_error("stop"); });
      EXPECT_THROW(device.stream(on).synchronize(), std::domain_error);
      EXPECT_THROW(device.synchronize(), std::domain_error);
    }
    EXPECT_TRUE(fault_of(device));
  }
}

TEST_F(CudaFaults, OneIsNotAForkedChilds) {
  Buffer<float> bad(device, 1);
  spoil(device, bad);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    device.synchronize();
    const bool is_refused = error_of([&] { bad.to_host(); }).find("after a fork") != std::string::npos;
    std::exit(is_refused && poly::Device::cuda_count() == 0 ? 0 : 3);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(fault_of(device));
}

/// Each runs its statement in a new process.
class CudaExit : public Cuda {
 protected:
  CudaExit() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  void spoil_later_and_exit(int status) {
    delay(stream);
    spoil(device.stream(stream), output);
    std::exit(status);
  }

  Buffer<float> output{device, 1};
};

TEST_F(CudaExit, AFaultThatNobodyHeardOfMakesItFail) {
  EXPECT_EXIT(spoil_later_and_exit(0), testing::ExitedWithCode(1), "kernels.poly:.*index 5 is out of bounds");
  EXPECT_EXIT(spoil_later_and_exit(7), testing::ExitedWithCode(7), "index 5 is out of bounds");
}

TEST_F(CudaExit, PrintsTheLastLines) {
  const auto print_and_exit = [&] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    delay(stream);
    messages_poly::report.run(device.stream(stream), 1, table.element(0));
    std::exit(0);
  };
  EXPECT_EXIT(print_and_exit(), testing::ExitedWithCode(0), "cell 0 has 7.00");
}

TEST_F(CudaExit, AResetOfTheDeviceHidesNoFaultAndMakesNone) {
  const auto reset_and_exit = [&](bool faults) {
    faults ? spoil(device, output) : copy(device, table.element(0), output);
    std::exit(cudaDeviceSynchronize() == cudaSuccess && cudaDeviceReset() == cudaSuccess ? 0 : 3);
  };
  EXPECT_EXIT(reset_and_exit(false), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(reset_and_exit(true), testing::ExitedWithCode(1), "a kernel faulted");
}

TEST_F(CudaExit, AFailingProgramDoesNotWaitForEver) {
  const auto hang_and_exit = [&] {
    copy(device.stream(stream), table.element(0), output);
    poly::detail::DriverCall<void*, float*, unsigned, unsigned>("cuStreamWaitValue32_v2")(stream, output.data(), 1, 1);
    std::exit(7);
  };
  EXPECT_EXIT(hang_and_exit(), testing::ExitedWithCode(7), "");
}

}  // namespace
