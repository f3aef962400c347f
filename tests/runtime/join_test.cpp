// Reductions and appending. With `POLY_TEST_WARPS`, the CPU does what a GPU would, on emulated warps.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "join_fixture.h"

#ifdef POLY_TEST_WARPS
#define JOIN_SUITE JoinsOnWarps
constexpr bool kEmulatesJoins = true;
#else
#define JOIN_SUITE Joins
constexpr bool kEmulatesJoins = false;
#endif

namespace {

class JOIN_SUITE : public OnDevice {
 protected:
  std::pair<float, float> extremes_of(const std::vector<float>& values) const {
    poly::Scalar<float> least(device, 7);
    poly::Scalar<float> greatest(device, 7);
    joins_poly::extremes.run(device, values.size(), poly::Buffer<float>(device, values), least, greatest);
    return {least.to_host(), greatest.to_host()};
  }

  std::size_t many() const { return device.is_cuda() ? 9000001 : (kEmulatesJoins ? 9001 : 300001); }
};

TEST_P(JoinPlans, GiveTheTreeAndTheOrderOfTheCells) {
  std::vector<std::size_t> lengths = {0, 1, 2, 3, 33, 64, 65, 256, 257, 1031};
  if (device.is_cuda() || !kEmulatesJoins) lengths.insert(lengths.end(), {2048, 4099, 70001, 300001});
  if (device.is_cuda()) lengths.insert(lengths.end(), {1 << 20, 1500007});
  for (const std::size_t length : lengths) {
    const std::vector<std::uint32_t> seeds = join_seeds(length);
    EXPECT_EQ(tallies_of(seeds), expected_tallies(seeds)) << length << " cells";
  }
}

TEST_P(JoinPlans, FollowTheCellsOfAStridedView) {
  std::vector<std::uint32_t> seeds = join_seeds(std::size_t{37} * 11);
  const poly::Buffer<std::uint32_t> input(device, seeds);
  TallyBuffers out(device, seeds.size());
  const poly::Space space(37, 11);
  GetParam().run(device, space,
                 poly::View<const std::uint32_t>(input, space).reversed(poly::Axis::X).reversed(poly::Axis::Y), out);
  std::reverse(seeds.begin(), seeds.end());
  EXPECT_EQ(out.to_host(), expected_tallies(seeds));
}

TEST_P(JoinPlans, JoinOnlyTheCellsBelowALimit) {
  for (const std::size_t cells : {std::size_t{40}, std::size_t{device.is_cuda() ? 700001U : 700U}}) {
    const std::vector<std::uint32_t> seeds = join_seeds(cells);
    const poly::Buffer<std::uint32_t> input(device, seeds);
    for (const std::size_t limit : {std::size_t{0}, std::size_t{1}, cells / 2, cells / 256 * 256}) {
      TallyBuffers out(device, cells);
      GetParam().run(device, poly::limit(cells, poly::Scalar<std::uint64_t>(device, limit)), input, out);
      EXPECT_EQ(out.to_host(), expected_tallies(join_seeds(limit))) << limit << " of " << cells;
    }
  }
}

/// The operator would report any value that a faulting cell left out.
TEST_P(JoinPlans, AFaultEndsTheLaunchAndSpoilsNoOther) {
  const std::size_t cells = device.is_cuda() ? 1000000 : 700;
  for (const std::size_t spoilt : {std::size_t{1}, std::size_t{300}, cells}) {
    std::vector<std::uint32_t> seeds = join_seeds(cells);
    std::fill_n(seeds.begin() + (spoilt == cells ? 0 : 255), spoilt, ~0U);
    EXPECT_EQ(fault_text([&] { tallies_of(seeds); }).substr(0, 21), "joins.poly:12: spoilt");
  }
  std::vector<std::uint32_t> seeds = join_seeds(cells);
  EXPECT_EQ(tallies_of(seeds), expected_tallies(seeds));
  seeds[301] = 77 / 4;
  EXPECT_EQ(fault_text([&] { tallies_of(seeds); }), "joins.poly:6: unlucky (cell 301)");
}

TEST_P(JoinPlans, TooLittleRoomIsAFault) {
  const std::vector<std::uint32_t> seeds = join_seeds(device.is_cuda() ? 100000 : 600);
  const poly::Buffer<std::uint32_t> input(device, seeds);
  const Tallies expected = expected_tallies(seeds);
  const std::size_t needed = expected.odd.size();
  TallyBuffers out(device, seeds.size());
  out.odd = poly::Buffer<std::uint32_t>(device, needed - 1);
  const std::string text = fault_text([&] { GetParam().run(device, seeds.size(), input, out); });
  EXPECT_NE(text.find("`odd` has room for " + std::to_string(needed - 1) + " items, but the cells appended " +
                      std::to_string(needed)),
            std::string::npos)
      << text;
  out.odd = poly::Buffer<std::uint32_t>(device, needed);
  GetParam().run(device, seeds.size(), input, out);
  EXPECT_EQ(out.to_host(), expected);
}

#define JOIN_PLAN(kernel) \
  JoinPlan { #kernel, JoinPlan::launch<joins_poly::kernel> }
INSTANTIATE_TEST_SUITE_P(JOIN_SUITE, JoinPlans,
                         testing::Values(JOIN_PLAN(one_cell), JOIN_PLAN(packed), JOIN_PLAN(odd_block),
                                         JOIN_PLAN(regrouped), JOIN_PLAN(refilled), JOIN_PLAN(pooled),
                                         JOIN_PLAN(sorted), JOIN_PLAN(spread)),
                         testing::PrintToStringParamName());

TEST_F(JOIN_SUITE, ExtremesPassOnANanAndOrderTheZeros) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  EXPECT_EQ(extremes_of({}), std::pair(kInfinity, -kInfinity));
  std::vector<float> values = ramp<float>(many());
  values[4100] = -3;
  EXPECT_EQ(extremes_of(values), std::pair(-3.0F, values.back()));
  for (const std::size_t place : {std::size_t{0}, values.size() - 1}) {
    std::vector<float> blown = values;
    blown[place] = std::nanf("");
    const auto [least, greatest] = extremes_of(blown);
    EXPECT_TRUE(std::isnan(least) && std::isnan(greatest)) << place;
  }
  for (const float zero : {0.0F, -0.0F}) {
    std::vector<float> zeros(100, zero);
    zeros[77] = -zero;
    const auto [least, greatest] = extremes_of(zeros);
    EXPECT_TRUE(std::signbit(least) && !std::signbit(greatest));
  }
}

TEST_F(JOIN_SUITE, ExtremesFollowTheSignsOfTheirTypes) {
  std::vector<std::int64_t> values(many(), -5);
  values[777] = -(std::int64_t{1} << 40);
  values[4321] = -2;
  poly::Scalar<std::int64_t> least(device);
  poly::Scalar<std::uint32_t> greatest(device);
  poly::Scalar<double> real(device);
  for (const std::int64_t last : {-3, 6}) {
    values.back() = last;
    joins_poly::wide_extremes.run(device, values.size(), poly::Buffer(device, values), least, greatest, real);
    EXPECT_EQ(least.to_host(), values[777]);
    EXPECT_EQ(greatest.to_host(), ~1U);
    EXPECT_EQ(real.to_host(), last < 0 ? -2 : 6);
  }
}

TEST_F(JOIN_SUITE, NothingIsWrittenPastTheCountOrTheRoom) {
  std::vector<float> values = ramp<float>(many());
  for (std::size_t i = 0; i < values.size(); i += 3) values[i] = -1;
  const poly::Buffer<float> input(device, values);
  const std::vector<float> untouched(values.size(), -2);
  poly::Buffer<float> kept(device, untouched);
  poly::Scalar<std::uint64_t> count(device, 0);

  constexpr std::size_t kRoom = 5000;
  EXPECT_TRUE(fault_of(
      device, [&] { joins_poly::keep_positive.run(device, values.size(), input, {kept.subspan(0, kRoom), count}); }));
  const std::vector<float> after = kept.to_host();
  EXPECT_TRUE(std::equal(after.begin() + kRoom, after.end(), untouched.begin()));

  joins_poly::keep_positive.run(device, values.size(), input, {kept, count});
  const auto end = std::remove(values.begin(), values.end(), -1);
  EXPECT_EQ(count.to_host(), static_cast<std::size_t>(end - values.begin()));
  std::fill(end, values.end(), -2);
  EXPECT_TRUE(kept.to_host() == values);
}

TEST_F(JOIN_SUITE, ArraysAndStructsAreJoinedPartByPart) {
  poly::Scalar<joins_poly::Bounds> bounds(device, {});
  poly::Scalar<std::array<std::uint32_t, 70>> bins(device, {});
  poly::Scalar<joins_poly::Clock> time(device, {});
  const std::uint32_t height = device.is_cuda() ? 10001 : 5;
  joins_poly::parts.run(device, {70, height}, bounds, bins, time);
  EXPECT_EQ(bounds.to_host().corner, (std::array{69.0, 0.0}));
  EXPECT_EQ(bounds.to_host().level, -1);
  EXPECT_TRUE(bounds.to_host().is_seen);
  std::array<std::uint32_t, 70> expected{};
  std::fill(expected.begin() + 1, expected.end(), height);
  EXPECT_EQ(bins.to_host(), expected);
  EXPECT_EQ(time.to_host().hour, 69 * height * 5 % 12);

  joins_poly::parts.run(device, 1, bounds, bins, time);
  EXPECT_EQ(bounds.to_host().level, -128);
  EXPECT_FALSE(bounds.to_host().is_seen);
}

}  // namespace
