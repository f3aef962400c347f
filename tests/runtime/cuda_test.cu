// Poly inside a CUDA program: the user's memory, streams and contexts.
#include <cuda.h>

#include <cstdint>
#include <thread>

#include "cuda_fixture.h"
#include "poly/entry/cuda.h"

namespace {

using namespace kernels_poly;
using poly::Buffer;

TEST_F(Cuda, TheUsersMemoryAndStream) {
  float* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, 8 * sizeof(float)), cudaSuccess);
  const poly::Span<float> span(device, memory, 8);
  fill<<<1, 4, 0, stream>>>(memory, 3);
  scale.run(device.stream(stream), 4, span.subspan(0, 4), 2, span.subspan(4));
  fill<<<1, 5, 0, stream>>>(memory, 1);
  EXPECT_EQ(span.to_host(), (std::vector<float>{1, 1, 1, 1, 1, 6, 6, 6}));
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
}

TEST_F(Cuda, PinnedAndManagedMemory) {
  float* pinned = nullptr;
  float* managed = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, sizeof(float)), cudaSuccess);
  ASSERT_EQ(cudaMallocManaged(&managed, sizeof(float)), cudaSuccess);
  *pinned = 4;
  scale.run(device, 1, poly::Span<float>(device, pinned, 1), 2, poly::Span<float>(device, managed, 1));
  device.synchronize();
  EXPECT_EQ(*managed, 8);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
  EXPECT_EQ(cudaFree(managed), cudaSuccess);
}

TEST_F(Cuda, ABufferOutlivesTheStreamThatWroteIt) {
  Buffer<std::int32_t> values(device, 3);
  physics::step.run(device.stream(stream), 3, values, 4);
  ASSERT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  stream = nullptr;
  EXPECT_EQ(values.to_host(), std::vector<std::int32_t>(3, 4));
}

TEST_F(Cuda, AThreadsContextIsLeftAsItWas) {
  std::thread([this] {
    Buffer<std::int32_t> values(device, 3);
    physics::step.run(device.stream(cudaStreamPerThread), 3, values, 4);
    EXPECT_EQ(values.to_host(device.stream(cudaStreamPerThread)), std::vector<std::int32_t>(3, 4));
    void* context = nullptr;
    poly::detail::cuda().get_context(&context);
    EXPECT_EQ(context, nullptr);
  }).join();
}

TEST_F(Cuda, ToHostWaitsForEachStreamThatWrote) {
  const poly::Stream first = device.create_stream();
  const poly::Stream second = device.create_stream();
  Buffer<float> output(device, 2);
  delay(first.handle());
  copy(first, table.element(0), output.element(0));
  copy(second, table.element(1), output.element(1));
  EXPECT_EQ(output.to_host(), table.to_host());
  delay(other);
  fill<<<1, 2, 0, other>>>(output.data(), 3);
  EXPECT_EQ(output.to_host(), std::vector<float>(2, 3));
}

TEST_F(Cuda, AWriteFollowsALaunchThatReadsTheScalarAsAnElement) {
  const poly::Stream own = device.create_stream();
  poly::Scalar<float> value(device, 1);
  Buffer<float> output(device, 1);
  delay(own.handle());
  copy(own, value, output);
  value.write(2);
  EXPECT_EQ(output.to_host()[0], 1);
  EXPECT_EQ(value.to_host(), 2);
}

TEST_F(Cuda, ALaunchOnAnyStreamFollowsAWriteThatNamedNone) {
  poly::Scalar<std::uint32_t> count(device, 1);
  Buffer<std::uint32_t> before(device, 1);
  Buffer<std::uint32_t> after(device, 1);
  guarded.run(device, 1, count, before);
  delay(nullptr);
  guarded.run(device, 1, count, before);
  count.write(2);
  guarded.run(device.stream(other), 1, count, after);
  EXPECT_EQ(before.to_host()[0], 1U);
  EXPECT_EQ(after.to_host()[0], 11U);
}

class Contexts : public Cuda {
 protected:
  void expect_order_on(void* handle) {
    Buffer<float> output(device, 1);
    float* shared = nullptr;
    ASSERT_EQ(cudaHostAlloc(&shared, sizeof(float), cudaHostAllocPortable), cudaSuccess);
    const auto on = static_cast<cudaStream_t>(handle);
    fill<<<1, 1, 0, on>>>(shared, 1);
    delay(on);
    fill<<<1, 1, 0, on>>>(shared, 2);
    copy(device.stream(on), poly::Span<float>(device, shared, 1), output);
    fill<<<1, 1, 0, on>>>(shared, 3);
    EXPECT_EQ(output.to_host()[0], 2);
    spoil(device.stream(on), output);
    EXPECT_TRUE(fault_of(device.stream(on)));
    EXPECT_EQ(cudaFreeHost(shared), cudaSuccess);
  }

  void expect_order_in(CUcontext context) {
    const poly::detail::CurrentContext current(context);
    cudaStream_t own = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking), cudaSuccess);
    for (cudaStream_t each : {own, cudaStream_t{}}) expect_order_on(each);
    EXPECT_EQ(cudaStreamDestroy(own), cudaSuccess);
  }
};

TEST_F(Contexts, AnotherOrdersItsLaunches) {
  CUcontext context = nullptr;
  poly::detail::DriverCall<CUcontext*, unsigned, int>("cuCtxCreate_v2")(&context, 0, device.ordinal());
  poly::detail::cuda().pop_context(nullptr);
  expect_order_in(context);
  poly::detail::DriverCall<CUcontext>("cuCtxDestroy_v2")(context);
}

#if CUDA_VERSION >= 12040
TEST_F(Contexts, AGreenOneOrdersItsLaunches) {
  using poly::detail::DriverCall;
  CUdevResource all{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  DriverCall<int, CUdevResource*, int>("cuDeviceGetDevResource")(device.ordinal(), &all, CU_DEV_RESOURCE_TYPE_SM);
  DriverCall<CUdevResourceDesc*, CUdevResource*, unsigned>("cuDevResourceGenerateDesc")(&description, &all, 1);
  DriverCall<CUgreenCtx*, CUdevResourceDesc, int, unsigned>("cuGreenCtxCreate")(&green, description, device.ordinal(),
                                                                                CU_GREEN_CTX_DEFAULT_STREAM);
  DriverCall<CUcontext*, CUgreenCtx>("cuCtxFromGreenCtx")(&context, green);
  expect_order_in(context);
  DriverCall<CUgreenCtx>("cuGreenCtxDestroy")(green);
}
#endif

template <int kWords>
__global__ void hoard(poly::device::Launch launch) {
  volatile unsigned words[kWords];
  words[launch.end % kWords] = 1;
  static_cast<void>(words[launch.width % kWords] + 0);
}

class Locals : public Cuda {
 protected:
  template <int kWords>
  void launch_hoard() const {
    static const poly::device::Tables kNoMessages{};
    const auto launch = [](poly::Grid grid, poly::Call call) {
      return poly::entry::launch(grid, call, hoard<kWords>, hoard<kWords>);
    };
    static const poly::Kernel kKernel = [&] {
      poly::Kernel kernel{};
      kernel.name = "hoard";
      kernel.block = kernel.cells_per_block = 32;
      kernel.tables = &kNoMessages;
      kernel.launch_on_cuda = launch;
      return kernel;
    }();
    poly::detail::run(device, 1, kKernel);
  }

  static std::size_t stack_limit() {
    std::size_t bytes = 0;
    EXPECT_EQ(cudaDeviceGetLimit(&bytes, cudaLimitStackSize), cudaSuccess);
    return bytes;
  }
};

TEST_F(Locals, TheirRoomIsGivenBackUnlessTheUserHasSetTheLimit) {
  const std::size_t first = stack_limit();
  launch_hoard<6000>();
  EXPECT_GT(stack_limit(), first);
  device.synchronize();
  EXPECT_EQ(stack_limit(), first);

  launch_hoard<6000>();
  ASSERT_EQ(cudaDeviceSetLimit(cudaLimitStackSize, 4096), cudaSuccess);
  device.synchronize();
  EXPECT_EQ(stack_limit(), 4096U);
  ASSERT_EQ(cudaDeviceSetLimit(cudaLimitStackSize, first), cudaSuccess);
}

TEST_F(Locals, ThatNeedMoreMemoryThanIsFreeAreNamed) {
  constexpr int kWords = 120'000;
  cudaDeviceProp card{};
  ASSERT_EQ(cudaGetDeviceProperties(&card, device.ordinal()), cudaSuccess);
  const std::size_t needed = sizeof(unsigned) * kWords * card.multiProcessorCount * card.maxThreadsPerMultiProcessor;
  const Buffer<char> rest(device, card.totalGlobalMem > needed ? card.totalGlobalMem - needed : 0);
  const std::string message = error_of([&] { launch_hoard<kWords>(); });
  EXPECT_EQ(message.find("kernel `hoard` failed to launch: out of memory: a cell has 480000 bytes of locals"), 0U)
      << message;
}

}  // namespace
