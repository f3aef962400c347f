// Cut kernels: on a GPU where there is one, and otherwise on emulated warps.
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "phases_fixture.h"
#include "poly/entry/test_warps.h"

namespace {

using poly::Buffer;

TEST_P(Phases, EachCellRunsOnceWhateverTheirNumber) {
  std::vector<std::size_t> lengths = {1, 31, 33, 64, 65, 223, 225, 257, 1000};
  // Around what fills a card once, and then enough for several waves of blocks.
  if (device.is_cuda()) lengths.insert(lengths.end(), {70001, 135169, 300001, 1200007, 9000001});
  for (const std::size_t length : lengths) expect_agreement(&Kernels::walk, length);
}

TEST_P(Phases, EmulatedLanesAreRefilledAndTheirCellsPause) {
  if (device.is_cuda()) GTEST_SKIP() << "only the emulator counts";
  const poly::device::warp::Tally before = poly::device::warp::tally;
  expect_agreement(&Kernels::walk, 1000);
  const poly::device::warp::Tally after = poly::device::warp::tally;
  EXPECT_GT(after.refills - before.refills, 500U);
  EXPECT_GT(after.pauses - before.pauses, 500U);
  EXPECT_EQ(after.moves - before.moves > 500, GetParam().name == "pooled");
}

TEST_P(Phases, StridedArgumentsAreFoundAgainInEachStep) {
  const poly::Space space = device.is_cuda() ? poly::Space(1001, 503) : poly::Space(37, 19);
  const Buffer<std::uint64_t> seeds(device, seeds_for(space.size()));
  const auto results = [&](const Kernels& kernels) {
    Buffer<std::uint64_t> out(device, space.size());
    const poly::View<std::uint64_t> columns(out, {space.height(), space.width()});
    const poly::View<const std::uint64_t> rows(seeds, space);
    kernels.walk(device, space, rows.reversed(poly::Axis::X), table, columns.transposed());
    return out.to_host();
  };
  EXPECT_TRUE(results(GetParam()) == results(kInOrder));
}

TEST_P(Phases, ReferencesToParametersSurvive) { expect_agreement(&Kernels::to_parameters, many()); }
TEST_P(Phases, ReferencesToLocalsSurvive) { expect_agreement(&Kernels::to_locals, many()); }
TEST_P(Phases, AnEmptySliceStaysEmpty) { expect_agreement(&Kernels::empty_slices, many()); }
TEST_P(Phases, LargeAndNarrowValuesSurvive) { expect_agreement(&Kernels::bulky, many()); }
TEST_P(Phases, RangesEndAtTheLimitsOfTheirTypes) { expect_agreement(&Kernels::limits, many()); }
TEST_P(Phases, JumpsLeaveSeveralLoops) { expect_agreement(&Kernels::exits, many()); }
TEST_P(Phases, ASiftedLoopRunsTheSameRoundsInOrder) { expect_agreement(&Kernels::sieves, many()); }

TEST_P(Phases, WorkThatIsPutOffSeesTheSameValues) {
  for (const std::size_t cells : {std::size_t{700}, 3 * many()}) expect_agreement(&Kernels::preludes, cells);
}

TEST_P(Phases, EachCellHasItsOwnRowAndItsOwnCopyOfAValue) {
  const auto results = [&](const Kernels& kernels) {
    Buffer<std::uint64_t> rows(device, seeds_for(many() * 3));
    Buffer<std::uint32_t> visits(device, 1);
    kernels.step(device, many(), rows, visits);
    EXPECT_EQ(visits.to_host()[0], many());
    return rows.to_host();
  };
  EXPECT_TRUE(results(GetParam()) == results(kInOrder));
}

TEST_P(Phases, RowsMayBeRagged) {
  std::vector<std::uint32_t> ends = {0};
  for (const std::uint64_t seed : seeds_for(many()))
    ends.push_back(ends.back() + static_cast<std::uint32_t>(seed % 23));
  const Buffer<std::uint32_t> offsets(device, ends);
  const auto results = [&](const Kernels& kernels) {
    Buffer<std::uint64_t> values(device, seeds_for(ends.back()));
    kernels.ragged(device, many(), {values, offsets});
    return values.to_host();
  };
  EXPECT_TRUE(results(GetParam()) == results(kInOrder));
  EXPECT_FALSE(results(GetParam()) == seeds_for(ends.back()));
}

/// The other cells of its warp and block go on to their end, and then the next launch works.
TEST_P(Phases, AFaultKeepsItsLineCellAndVariant) {
  constexpr std::uint64_t kPlaces = 8;
  for (const auto kernel : {&Kernels::faults_merged, &Kernels::faults_split}) {
    for (std::uint64_t place = 1; place <= kPlaces; ++place) {
      // The first lanes of a pool's warps each watch a queue. The seeds give each variant of both functions.
      for (const auto& [cell, seed] : {std::pair<std::size_t, std::uint64_t>(0, 18), {1, 1}, {130, 10}, {299, 9}}) {
        std::vector<std::uint64_t> seeds = seeds_for(device.is_cuda() ? many() : 300);
        seeds[cell] = (place << 56) / 18 * 18 + 18 + seed;
        const std::string text = fault_in(GetParam().*kernel, seeds);
        EXPECT_EQ(text, fault_in(kInOrder.*kernel, seeds));
        EXPECT_NE(text.find("(cell " + std::to_string(cell)), std::string::npos) << place << ": " << text;
        EXPECT_EQ(text.find("variant") != std::string::npos, place != kPlaces) << text;
      }
    }
    expect_agreement(kernel, many());
  }
}

TEST_P(Phases, ALaunchEndsHoweverManyCellsFault) {
  for (const std::size_t period : {1, 2, 32, 33}) {
    std::vector<std::uint64_t> seeds = seeds_for(many());
    for (std::size_t cell = 0; cell < seeds.size(); cell += period) seeds[cell] |= (1 + cell % 4) << 56;
    EXPECT_NE(fault_in(GetParam().faults_split, seeds), "no fault");
  }
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Cut, Phases, testing::Values(KERNELS_OF(refilled), KERNELS_OF(pooled)),
                         [](const auto& plan) { return plan.param.name; });
