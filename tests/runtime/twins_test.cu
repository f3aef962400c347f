// Kernels that have two forms, between which the runtime chooses.
#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "fixture.h"
#include "twins.poly.h"

namespace {

__global__ void spin_for(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

/// A kernel whose forms take as long as they are told to. The runtime remembers one by its address.
template <int kNumber>
struct Spinner {
  static inline std::array<long long, 2> cycles;
  static inline std::string forms;  ///< A letter for each launch.

  template <int kForm>
  static poly::Kernel table(const poly::Kernel* twin) {
    static const poly::device::Tables tables{};
    poly::Kernel kernel{};
    kernel.name = "spinner";
    kernel.block = kernel.cells_per_block = 32;
    kernel.tables = &tables;
    kernel.twin = twin;
    kernel.launch_on_cuda = [](poly::Grid grid, poly::Call /*call*/) -> const char* {
      if (grid.blocks == 0) return nullptr;
      forms += "Po"[kForm];
      spin_for<<<1, 1, 0, static_cast<cudaStream_t>(grid.stream)>>>(cycles[kForm]);
      return nullptr;
    };
    return kernel;
  }

  static void launch(const poly::Stream& on) {
    static const poly::Kernel twin = table<1>(nullptr);
    static const poly::Kernel kernel = table<0>(&twin);
    poly::detail::run(on, 1000, kernel);
  }

  /// Other work on the GPU can put that off.
  static bool settles_on(char form, const poly::Device& device) {
    forms.clear();
    while (forms.size() < 1000 && forms.find(std::string(8, form)) == std::string::npos) {
      launch(device);
      device.synchronize();
    }
    return forms.size() < 1000;
  }
};

class Twins : public OnDevice {
 protected:
  static constexpr std::size_t kMany = 600001;
  static constexpr long long kSlow = 40'000'000;

  void SetUp() override {
    if (!device.is_cuda()) GTEST_SKIP() << "needs a GPU";
    ASSERT_EQ(cudaSetDevice(device.ordinal()), cudaSuccess);
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  }

  void TearDown() override {
    unsetenv("POLY_TWIN");
    if (stream != nullptr) EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    OnDevice::TearDown();
  }

  poly::Buffer<std::uint32_t> seeds_for(std::size_t cells) const {
    std::vector<std::uint32_t> seeds = ramp<std::uint32_t>(cells);
    for (std::uint32_t& seed : seeds) seed *= 0x9e3779b9;
    return {device, seeds};
  }

  /// The function of the one node that `launch` must add to a graph.
  template <class Launch>
  void* captured_function(const Launch& launch) {
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    launch();
    EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    std::array<cudaGraphNode_t, 2> nodes{};
    std::size_t count = nodes.size();
    EXPECT_EQ(cudaGraphGetNodes(graph, nodes.data(), &count), cudaSuccess);
    EXPECT_EQ(count, 1U);
    cudaKernelNodeParams params{};
    EXPECT_EQ(cudaGraphKernelNodeGetParams(nodes[0], &params), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
    return params.func;
  }

  /// Each launch adds to what the last one left, so one that is lost or repeated shows.
  template <class Kernel, class InOrder>
  void expect_agreement_on_many_streams(const Kernel& kernel, const InOrder& in_order, std::size_t cells) {
    constexpr int kRounds = 6;
    const poly::Buffer<std::uint32_t> seeds = seeds_for(cells);
    poly::Buffer<float> sums(device, cells);
    for (int round = 0; round < kRounds; ++round) in_order.run(device, cells, seeds, table, sums);
    const std::vector<float> expected = sums.to_host();

    std::array<std::thread, 4> threads;
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        const poly::Stream own = device.stream(cudaStreamPerThread);
        poly::Buffer<float> out(device, cells);
        for (int round = 0; round < kRounds; ++round) kernel.run(own, cells, seeds, table, out);
        EXPECT_TRUE(out.to_host(own) == expected);
      });
    }
    for (std::thread& thread : threads) thread.join();
  }

  void* function_of_walk(std::size_t cells) {
    const poly::Buffer<std::uint32_t> seeds = seeds_for(cells);
    poly::Buffer<float> out(device, cells);
    return captured_function([&] { twins_poly::walk.run(device.stream(stream), cells, seeds, table, out); });
  }

  const poly::Buffer<float> table{device, ramp<float>(256)};
  cudaStream_t stream = nullptr;
};

TEST_F(Twins, TheFasterFormIsKeptUntilItBecomesTheSlower) {
  using Kernel = Spinner<0>;
  Kernel::cycles = {kSlow / 4, 0};
  EXPECT_TRUE(Kernel::settles_on('o', device));
  EXPECT_EQ(Kernel::forms.substr(0, 2), "Po");
  Kernel::cycles = {0, kSlow};
  for (int i = 0; i < 400 && Kernel::forms.back() == 'o'; ++i) {
    Kernel::launch(device);
    device.synchronize();
  }
  EXPECT_TRUE(Kernel::settles_on('P', device));
}

TEST_F(Twins, ACaptureTakesTheBestFormSoFarAndTriesNothing) {
  using Kernel = Spinner<1>;
  Kernel::cycles = {kSlow, 0};
  const auto launch = [&] { Kernel::launch(device.stream(stream)); };
  launch();
  captured_function(launch);
  captured_function(launch);
  for (int i = 0; i < 3; ++i) launch();
  ASSERT_EQ(Kernel::forms.substr(0, 4), "PPPo");
  ASSERT_TRUE(Kernel::settles_on('o', device));
  captured_function(launch);
  EXPECT_EQ(Kernel::forms.back(), 'o');
}

TEST_F(Twins, BothFormsGiveTheResultsOfRunningInOrder) {
  for (const std::size_t cells : {std::size_t{1001}, kMany}) {
    expect_agreement_on_many_streams(twins_poly::walk, twins_poly::walk_in_order, cells);
    expect_agreement_on_many_streams(twins_poly::choose, twins_poly::choose_in_order, cells);
  }
}

/// Each size is one that no other test launches.
TEST_F(Twins, ASmallLaunchStartsInOrderUnlessAFormIsPinned) {
  void* const in_order = function_of_walk(4);
  void* const planned = function_of_walk(4 * kMany);
  EXPECT_NE(in_order, planned);
  setenv("POLY_TWIN", "never", 1);
  EXPECT_EQ(function_of_walk(16), planned);
  setenv("POLY_TWIN", "always", 1);
  EXPECT_EQ(function_of_walk(8 * kMany), in_order);
  setenv("POLY_TWIN", "fastest", 1);
  poly::Buffer<float> out(device, 64);
  EXPECT_EQ(error_of([&] { twins_poly::walk.run(device, 64, seeds_for(64), table, out); }),
            "POLY_TWIN is `fastest`, but must be `never` or `always`");
}

TEST_F(Twins, AFaultIsTheSameInEitherForm) {
  std::vector<std::uint32_t> seeds(kMany / 2, 1);
  seeds[777] = 0xff000000;
  const poly::Buffer<std::uint32_t> on_device(device, seeds);
  const poly::Buffer<float> short_table(device, 1);
  poly::Buffer<float> out(device, seeds.size());
  const auto launch = [&] { twins_poly::walk.run(device, seeds.size(), on_device, short_table, out); };
  const std::string first = fault_text(launch);
  EXPECT_NE(first.find("777"), std::string::npos) << first;
  for (int i = 0; i < 4; ++i) EXPECT_EQ(fault_text(launch), first);
}

}  // namespace
