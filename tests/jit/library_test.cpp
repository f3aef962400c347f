// The JIT as a library, on the device that POLY_DEVICE names.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "base/system/files.h"
#include "base/system/stop.h"
#include "driver/jit/background.h"
#include "driver/jit/program.h"
#include "poly/poly.h"

namespace polyc::jit {
namespace {

class Jit : public testing::Test {
 protected:
  Jit() { setenv("POLY_CACHE_DIR", cache_.path().c_str(), 1); }

  TemporaryFolder cache_{testing::TempDir(), "polyc-cache-"};
  poly::Device device_ = best_device() < 0 ? poly::Device::cpu() : poly::Device::cuda(best_device());
};

Program adder(int amount, const CompileOptions& options = {}) {
  return Program::from_text(
      "add.poly", "#[kernel] fn add(x: &i32, y: &mut i32) { *y = *x + " + std::to_string(amount) + "; }", options);
}

std::size_t index_of(const Program& program, const std::string& name) {
  return std::ranges::find(program.overloads(), name, &Overload::overload_name) - program.overloads().begin();
}

TEST_F(Jit, DescribesKernelsWithAndWithoutTheCache) {
  for (int round = 0; round < 2; ++round) {
    const Program program = Program::load("kernels.poly");
    EXPECT_EQ(program.overloads().at(index_of(program, "scale")).doc, "Multiplies each element.");
    EXPECT_EQ(program.overloads().at(index_of(program, "copy<bf16>")).params[0].type.kind, DataType::Kind::BrainFloat);

    const Parameter& shape = program.overloads().at(index_of(program, "area")).params[0];
    EXPECT_EQ(shape.kind, ParamKind::Cell);
    EXPECT_EQ(shape.type.size, 12);
    EXPECT_EQ(shape.type.payload_offset, 4);
    EXPECT_EQ(shape.type.cases.at(2).fields.at(1).name, "height");
    EXPECT_EQ(shape.type.cases.at(2).fields.at(1).offset, 8);
  }
}

TEST_F(Jit, PlansArePartOfTheKey) {
  for (const std::uint32_t block : {64U, 128U}) {
    EXPECT_EQ(adder(1, {.plans = {{"add", {.block = block}}}}).kernel(0).block, block);
    EXPECT_EQ(adder(1, {.defaults = {.block = block}}).kernel(0).block, block);
  }
}

TEST_F(Jit, ThrowsTheWholeDiagnostic) {
  try {
    Program::from_text("bad.poly", "fn f() -> u8 { true }");
    FAIL();
  } catch (const CompileError& error) {
    EXPECT_EQ(std::string(error.what()).rfind("bad.poly:1:16: error[", 0), 0) << error.what();
  }
}

TEST_F(Jit, CompilesAndLaunchesInManyThreads) {
  std::array<std::vector<int>, 6> results;
  std::vector<std::jthread> threads;
  for (int i = 0; i < 6; ++i) {
    threads.emplace_back([&, i] {
      const poly::Stream stream = device_.create_stream();
      const poly::Buffer<int> x(device_, {10, 20});
      poly::Buffer<int> y(device_, 2);
      poly::detail::run(stream, 2, adder(i / 2).kernel(0), x.span(), y.span());
      results[i] = y.to_host(stream);
    });
  }
  threads.clear();
  for (int i = 0; i < 6; ++i) EXPECT_EQ(results[i], (std::vector{10 + i / 2, 20 + i / 2}));
}

TEST_F(Jit, CompilesEachLayoutWhenItIsFirstLaunched) {
  const poly::Kernel& kernel = adder(7).kernel(0);
  const poly::Buffer<int> x(device_, {1, 2, 3});
  poly::Buffer<int> y(device_, 3);
  poly::detail::run(device_, 3, kernel, x.span(), y.span());
  EXPECT_EQ(y.to_host(), (std::vector{8, 9, 10}));
  poly::detail::run(device_, 3, kernel, poly::View(x).reversed(poly::Axis::X), y.span());
  EXPECT_EQ(y.to_host(), (std::vector{10, 9, 8}));
  EXPECT_THROW(poly::detail::run(device_, 3, kernel, y.span(), y.span()), poly::Error);
}

TEST_F(Jit, CountsRegistersWithNoGpu) {
  if (!has_nvrtc()) GTEST_SKIP() << "there is no NVRTC";
  const Program program = Program::load("kernels.poly");
  for (int round = 0; round < 2; ++round) {
    const Resources small = program.resources(index_of(program, "scale"), 90);
    EXPECT_GT(small.registers, 0);
    EXPECT_EQ(small.local_bytes + small.spill_store_bytes + small.shared_bytes, 0);
    EXPECT_GE(program.resources(index_of(program, "tally"), 80, poly::device::Layout::General).local_bytes, 1024);
  }
}

TEST_F(Jit, NvrtcCompilesEveryKernel) {
  if (!has_nvrtc()) GTEST_SKIP() << "there is no NVRTC";
  const Program program = Program::load("kernels.poly");
  for (std::size_t i = 0; i < program.overloads().size(); ++i) EXPECT_GT(program.resources(i, 90).registers, 0);
}

template <typename... Args>
void call_driver(const char* name, Args... args) {
  void* const function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  ASSERT_EQ(reinterpret_cast<int (*)(Args...)>(function)(args...), 0) << name;
}

TEST_F(Jit, LoadsDuringACapture) {
  if (!device_.is_cuda()) GTEST_SKIP() << "it needs a GPU";
  void* context = nullptr;
  call_driver("cuDevicePrimaryCtxRetain", &context, device_.ordinal());
  const poly::detail::CurrentContext current(context);
  const poly::Stream stream = device_.create_stream();
  const poly::Buffer<int> x(device_, {1, 2});
  poly::Buffer<int> y(device_, 2);

  void* graph = nullptr;
  call_driver("cuStreamBeginCapture_v2", stream.handle(), /*global mode*/ 0);
  poly::detail::run(stream, 2, adder(99).kernel(0), x.span(), y.span());
  call_driver("cuStreamEndCapture", stream.handle(), &graph);
  EXPECT_EQ(y.to_host(stream), (std::vector{0, 0}));

  void* runnable = nullptr;
  call_driver("cuGraphInstantiateWithFlags", &runnable, graph, 0ULL);
  call_driver("cuGraphLaunch", runnable, stream.handle());
  EXPECT_EQ(y.to_host(stream), (std::vector{100, 101}));
}

TEST(JitDeathTest, AStepThatNobodyAwaitsIsStoppedBeforeAnyHandlerOfExitRuns) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_during_a_step = [] {
    static std::atomic<bool> is_running = false;
    begin_unawaited([] {
      std::atexit([] { std::_Exit(is_running ? 1 : 0); });
      is_running = true;
      while (!StopScope::token().stop_requested()) std::this_thread::yield();
      is_running = false;
    });
    while (!is_running) std::this_thread::yield();
    std::exit(2);
  };
  EXPECT_EXIT(exit_during_a_step(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace polyc::jit
