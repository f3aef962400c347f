// The parts of a search, on the device that POLY_DEVICE names. tests/cli/tune.test has whole ones.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "base/system/files.h"
#include "driver/jit/program.h"
#include "driver/tuner/builder.h"
#include "driver/tuner/busy_lanes.h"
#include "driver/tuner/candidates.h"
#include "driver/tuner/standings.h"
#include "driver/tuner/workload.h"
#include "poly/poly.h"

namespace polyc::jit {
namespace {

poly::Device test_device() { return best_device() < 0 ? poly::Device::cpu() : poly::Device::cuda(best_device()); }

/// All that any number of steps can come to.
std::vector<Plan> reachable(const SearchSpace& space) {
  std::vector<Plan> plans = space.seeds();
  std::set<std::string> seen;
  for (const Plan& plan : plans) seen.insert(to_string(plan));
  for (std::size_t i = 0; i < plans.size(); ++i) {
    for (const Plan& next : space.neighbours(plans[i])) {
      if (seen.insert(to_string(next)).second) plans.push_back(next);
    }
  }
  return plans;
}

TEST(SearchSpace, ReachesEachKindOfPlanAndNoInvalidOne) {
  const std::vector<Plan> plans = reachable({.is_on_gpu = true, .has_variants = true, .has_cell_params = true});
  for (const Plan& plan : plans) EXPECT_FALSE(flaw_of(plan)) << to_string(plan);
  for (const Plan& plan : {Plan{Schedule::Split, 0, 64, 16}, Plan{Schedule::Merged, Plan::kMaxTile, 1024, 1},
                           Plan{Schedule::Split, 0, 128, 8, Phases::Refill, 16, 0, Sort::Launch},
                           Plan{Schedule::Merged, 0, 512, 2, Phases::Pool, 256, 1024}}) {
    EXPECT_NE(std::ranges::find(plans, plan), plans.end()) << to_string(plan);
  }
}

TEST(SearchSpace, KeepsWhatIsNamed) {
  const KernelOptions asked = {.schedule = Schedule::Regroup, .tile = 1000, .block = 96, .sort = Sort::Tile};
  const std::vector<Plan> plans = reachable({asked, {Schedule::Split, 1056, 96, 1}, true, true, true});
  EXPECT_NE(std::ranges::find(plans, Plan{Schedule::Merged, 1056, 96, 1}), plans.end());
  for (const Plan& plan : plans) EXPECT_EQ(plan, (Plan{plan.bodies, 1056, 96, 1})) << to_string(plan);
}

TEST(SearchSpace, KeepsWhatIsNamedOfAPool) {
  const KernelOptions asked = {.schedule = Schedule::Pool, .block = 96, .grain = 50, .slots = 200, .sort = Sort::Tile};
  const std::vector<Plan> plans = reachable({asked, {Schedule::Split, 0, 96, 4, Phases::Pool, 50, 200}, true});
  EXPECT_EQ(plans.size(), 5U);
  for (const Plan& plan : plans) EXPECT_EQ(plan, (Plan{Schedule::Split, 0, 96, plan.cells, Phases::Pool, 50, 200}));
}

TEST(Builder, CompletesPlansAndLeavesOutThoseThatComeToTheSame) {
  const TemporaryFolder cache(testing::TempDir(), "polyc-cache-");
  setenv("POLY_CACHE_DIR", cache.path().c_str(), 1);
  const TuneRequest request = {.path = "kernels.poly",
                               .text = "#[kernel] fn halve(x: &mut u32) { while *x % 3 != 0 { *x /= 2; } }",
                               .stream = test_device(),
                               .space = poly::Space(1)};
  const KernelReport subject = {.name = "halve"};
  Builder builder(request, request.options, subject, {}, [] {});
  const std::vector<Build> builds = builder.build_new(
      std::array{Plan{.phases = Phases::Refill, .grain = 1}, Plan{.phases = Phases::Refill, .grain = 2}});
  ASSERT_EQ(builds.size(), 1U);
  EXPECT_GT(builds[0].plan.cells, 1U);
  EXPECT_TRUE(builder.build_new(std::array{builds[0].plan}).empty());
}

TEST(TimeLimit, EndsWorkAndStillHearsTheHost) {
  const auto wait_for_ever = [] {
    while (true) poly::detail::InterruptScope::check();
  };
  EXPECT_FALSE(TimeLimit(0.001).allows(wait_for_ever));
  const poly::detail::InterruptScope of_host([] { throw poly::Error("Ctrl-C"); });
  EXPECT_THROW(TimeLimit(1000).allows(wait_for_ever), poly::Error);
}

TEST(BusyLanes, AreCountedInLoopsAndArms) {
  if (!has_nvrtc()) GTEST_SKIP() << "there is no NVRTC";
  const TemporaryFolder cache(testing::TempDir(), "polyc-cache-");
  setenv("POLY_CACHE_DIR", cache.path().c_str(), 1);
  const Program program = Program::from_text("kernels.poly", R"(
      #[kernel(schedule = "merged", cells = 1)] fn some(space: &Space, every: usize, x: &mut f32) {
          if space.index() % every == 0 { for _ in 0..500 { *x = x.sin(); } }
      })",
                                             {.counts_lanes = true});
  const poly::Device device = test_device();
  if (!device.is_cuda()) {
    EXPECT_GT(program.resources(0, 90).registers, 0U);
    return;
  }
  poly::Buffer<float> x(device, 4096);
  std::size_t every = 0;
  const TuneRequest request = {
      .stream = device, .space = poly::Space(4096), .arguments = {poly::Argument::value(&every), poly::Span<float>(x)}};
  Workload workload(request, program.overloads()[0]);
  for (const std::size_t lanes : {32, 8, 1}) {
    every = 32 / lanes;
    EXPECT_NEAR(measure_busy_lanes(program.kernel(0), device, {}, workload).value_or(0), lanes / 32.0, 0.01);
  }
}

TEST(Standings, PickTheSimplestOfTheFastestThatAreSound) {
  const Plan split = {Schedule::Split};
  const Plan tiled = {Schedule::Split, 1024};
  Standings standings(true);
  standings.add({{.plan = {}, .milliseconds = 2}});
  standings.add({{.plan = {Schedule::Merged, 0, 256, 4}, .verdict = Trial::Verdict::Differs}});
  standings.add({{.plan = tiled, .milliseconds = 1}});
  EXPECT_EQ(standings.favourite(standings.finalists(1.1))->plan, tiled);
  standings.add({{.plan = split, .milliseconds = 1.005}});
  EXPECT_EQ(standings.favourite(standings.finalists(1.1))->plan, split);
  EXPECT_EQ(standings.leaders(1.1), (std::vector{tiled, split}));
  EXPECT_EQ(standings.trials().back().verdict, Trial::Verdict::Differs);
}

TEST(Standings, NeverPreferASimplerPlanThatIsSlowerThanTheUntunedOne) {
  Standings standings(true);
  standings.add({{.plan = {.phases = Phases::Refill}, .milliseconds = 1}});
  standings.add({{.plan = {}, .milliseconds = 1.005}});
  EXPECT_EQ(standings.favourite(standings.finalists(1.1)), &standings.untuned());
}

TEST(Workload, RestoresBuffersAndFindsOnlyDifferencesThatCount) {
  const TemporaryFolder cache(testing::TempDir(), "polyc-cache-");
  setenv("POLY_CACHE_DIR", cache.path().c_str(), 1);
  const Program program = Program::from_text("kernels.poly", R"(
      #[kernel] fn typed(space: &Space, bits: u32, spoilt: usize, out: &mut (u8, f32)) {
          out.0 += if space.index() == spoilt { 2 } else { 1 };
          out.1 = f32::from_bits(bits);
      }
      #[kernel] fn raw(space: &Space, bits: u32, spoilt: usize, out: &mut [u32; 2]) {
          *out = [0xABCD_EF00 | (out[0] + 1), bits];
      })");
  const poly::Device device = test_device();
  const std::vector<std::uint64_t> first(101, 7);
  poly::Buffer<std::uint64_t> out(device, first);
  std::uint32_t bits = 0x7FC0'0001;
  std::size_t spoilt = first.size();
  const TuneRequest request = {
      .stream = device,
      .space = poly::Space(first.size()),
      .arguments = {poly::Argument::value(&bits), poly::Argument::value(&spoilt), poly::Span<std::uint64_t>(out)}};
  {
    Workload workload(request, program.overloads()[0]);
    const auto first_wrong = [&](std::size_t kernel) {
      workload.run(program.kernel(kernel));
      const std::vector<Workload::Difference> found = workload.differences();
      return found.empty() ? "none" : found[0].param->name + std::to_string(found[0].element);
    };
    workload.run(program.kernel(0));
    workload.keep_as_reference();
    EXPECT_EQ(first_wrong(0), "none");
    spoilt = 100;
    EXPECT_EQ(first_wrong(0), "out100");
    spoilt = first.size();
    workload.run(program.kernel(0), 60);
    EXPECT_EQ(workload.differences().at(0).element, 60U) << "only the first cells ran";
    bits = 0xFFC0'0002;
    EXPECT_EQ(first_wrong(1), "none") << "other padding, and another NaN";
    bits = 0x7F80'0000;
    EXPECT_EQ(first_wrong(1), "out0") << "an infinity for a NaN";
  }
  EXPECT_EQ(out.to_host(), first);
}

TEST(Workload, LeavesTheGapsOfAViewAlone) {
  const TemporaryFolder cache(testing::TempDir(), "polyc-cache-");
  setenv("POLY_CACHE_DIR", cache.path().c_str(), 1);
  const Program program = Program::from_text("kernels.poly", R"(
      #[kernel] fn add(space: &Space, spoilt: usize, out: &mut u16) { *out += if space.index() == spoilt { 2 } else { 1 }; })");
  const poly::Device device = test_device();
  std::vector<std::uint16_t> values(40);
  std::iota(values.begin(), values.end(), 0);
  poly::Buffer<std::uint16_t> out(device, values);
  const poly::View<std::uint16_t> view(out, poly::Space(3, 2), {2, -10, 0}, 21);
  std::size_t spoilt = 6;
  const TuneRequest request = {
      .stream = device, .space = view.shape(), .arguments = {poly::Argument::value(&spoilt), view}};
  {
    Workload workload(request, program.overloads()[0]);
    workload.run(program.kernel(0));
    workload.keep_as_reference();
    for (const std::size_t gap : {0, 12, 18, 24, 39}) out.element(gap).copy_from(std::array{values[gap] = 99});
    workload.run(program.kernel(0));
    EXPECT_TRUE(workload.differences().empty());
    spoilt = 2;
    workload.run(program.kernel(0));
    EXPECT_EQ(workload.differences().size(), 1U);
  }
  EXPECT_EQ(out.to_host(), values);
}

}  // namespace
}  // namespace polyc::jit
