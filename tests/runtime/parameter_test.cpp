// Each kind of parameter, and spaces of each rank.
#include <algorithm>
#include <array>
#include <cfenv>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "fixture.h"
#include "kernels.poly.h"

namespace {

using namespace kernels_poly;
using poly::Buffer;
using Parameters = OnDevice;

TEST_F(Parameters, CellsAndValues) {
  const Buffer<float> input(device, ramp<float>(1001));
  Buffer<float> output(device, 1001);
  EXPECT_EQ(output.to_host(), std::vector<float>(1001));
  scale.run(device, poly::Space(1001), input, 0.5F, output);
  const std::vector<float> result = output.to_host();
  for (std::size_t i = 0; i < result.size(); ++i) ASSERT_EQ(result[i], static_cast<float>(i) / 2);
}

TEST_F(Parameters, ASubspanLeavesItsNeighboursAlone) {
  Buffer<float> values(device, {1, 2, 3, 4, 5, 6});
  scale.run(device, 2, values.subspan(0, 2), 10, values.subspan(2, 2));
  EXPECT_EQ(values.to_host(), (std::vector<float>{1, 2, 10, 20, 5, 6}));
}

TEST_F(Parameters, EveryCellKnowsItsPlace) {
  for (const poly::Space space : {poly::Space(1), poly::Space(777), poly::Space(1, 65), poly::Space(33, 7),
                                  poly::Space(5, 3, 11), poly::Space(64, 1, 4), poly::Space(1, 1, 70000)}) {
    Buffer<std::array<std::size_t, 8>> places(device, space.size());
    locate.run(device, space, places);
    const auto [width, height, depth] = space.extents();
    std::size_t i = 0;
    for (const auto& place : places.to_host()) {
      const std::array<std::size_t, 8> wanted = {i,     space.size(), i % width, i / width % height, i / width / height,
                                                 width, height,       depth};
      ASSERT_EQ(place, wanted) << space.to_string();
      ++i;
    }
  }
}

TEST_F(Parameters, AnEmptySpaceLaunchesNothing) {
  Buffer<std::uint64_t> marks(device, 0);  // Any cell would fault on it.
  mark_last.run(device, poly::Space(1, 0, 1), marks);
  EXPECT_TRUE(marks.to_host().empty());
}

TEST_F(Parameters, AHugeSpacePassesTheLimitOfAGrid) {
  if (!device.is_cuda()) GTEST_SKIP() << "2^36 cells take minutes on a CPU";
  const poly::Space space((std::size_t{1} << 33) + 5, 9);
  Buffer<std::uint64_t> marks(device, 3);
  mark_last.run(device, space, marks);
  EXPECT_EQ(marks.to_host(), (std::vector<std::uint64_t>{space.size() - 1, space.width() - 1, 8}));
}

TEST(Divisor, AgreesWithDivisionAtTheEdges) {
  constexpr unsigned long long kMost = (1ULL << 63) - 1;
  for (int power = 0; power <= 60; ++power) {
    for (const unsigned long long divisor : {1ULL << power, (1ULL << power) + 1, (2ULL << power) - 1}) {
      const unsigned long long last = kMost / divisor * divisor;
      for (const unsigned long long n : {0ULL, divisor - 1, divisor, last - 1, last, kMost}) {
        ASSERT_EQ(poly::detail::make_divisor(divisor).divide(n), n / divisor) << n << " / " << divisor;
      }
    }
  }
}

TEST(Divisor, AgreesWithNarrowDivisionAtTheEdges) {
  constexpr unsigned kMost = (1U << 31) - 1;
  for (int power = 0; power <= 30; ++power) {
    for (const unsigned divisor : {1U << power, (1U << power) + 1, (2U << power) - 1}) {
      const unsigned last = kMost / divisor * divisor;
      for (const unsigned n : {0U, divisor - 1, divisor, last - 1, last, kMost}) {
        ASSERT_EQ(poly::detail::make_divisor(divisor).divide(n), n / divisor) << n << " / " << divisor;
      }
    }
  }
}

TEST_F(Parameters, Rows) {
  const Buffer<std::int32_t> values(device, {1, 2, 3, 10, 20, 30});
  Buffer<std::int32_t> sums(device, 8);
  running_sums.run(device, 2, values, sums);
  EXPECT_EQ(sums.to_host(), (std::vector<std::int32_t>{1, 3, 6, 0, 10, 30, 60, 0}));
}

TEST_F(Parameters, SharedAndUncheckedSlices) {
  const Buffer<std::uint32_t> at(device, {3, 0, 2});
  const Buffer<float> table(device, {10, 11, 12, 13});
  Buffer<float> picked(device, 3);
  Buffer<float> spread(device, 5);
  gather.run(device, 3, at, table, picked);
  scatter.run_unchecked(device, 3, at, picked, spread);
  EXPECT_EQ(picked.to_host(), (std::vector<float>{13, 10, 12}));
  EXPECT_EQ(spread.to_host(), (std::vector<float>{10, 0, 12, 13, 0}));
}

TEST_F(Parameters, Atomics) {
  const Buffer<std::uint32_t> values(device, ramp<std::uint32_t>(30001));
  Buffer<std::uint32_t> counts(device, 3);
  poly::Scalar<double> total(device, 0.5);
  histogram.run(device, values.size(), values, counts, total);
  EXPECT_EQ(counts.to_host(), (std::vector<std::uint32_t>{10001, 10000, 10000}));
  EXPECT_EQ(total.to_host(), 450015000.5);
}

TEST_F(Parameters, AScalarChangesBetweenLaunches) {
  poly::Scalar<std::uint32_t> count(device, 2);
  Buffer<std::uint32_t> sums(device, 4);
  guarded.run(device, 1, count, sums.element(0));
  count.write(0);
  guarded.run(device, 1, count, sums.element(1));
  count.write(99);
  guarded.run(device, 1, count, sums.element(2));
  count.write(device, 1);
  guarded.run(device, 1, count, sums.element(3));
  EXPECT_EQ(sums.to_host(), (std::vector<std::uint32_t>{11, 0, 1111, 1}));
}

TEST_F(Parameters, OneKernelsCountGuardsTheNext) {
  const Buffer<std::uint32_t> values(device, {1, 3, 5, 2});
  Buffer<std::uint32_t> counts(device, 2);
  Buffer<double> total(device, 1);
  Buffer<std::uint32_t> sum(device, 1);
  histogram.run(device, 4, values, counts, total);
  guarded.run(device, 1, counts.element(1), sum);
  EXPECT_EQ(sum.to_host()[0], 111U);
}

template <class T>
float sum_as(poly::Device device, double a, double b) {
  Buffer<T> sum(device, 1);
  add.run(device, 1, Buffer<T>(device, {static_cast<T>(a)}), Buffer<T>(device, {static_cast<T>(b)}), sum);
  return static_cast<float>(sum.to_host()[0]);
}

TEST_F(Parameters, AGenericKernelHasAnOverloadForEachType) {
  EXPECT_EQ(sum_as<float>(device, 2048, 1.5), 2049.5F);
  EXPECT_EQ(sum_as<poly::f16>(device, 2048, 1.5), 2050.0F);
  EXPECT_EQ(sum_as<poly::bf16>(device, 2048, 1.5), 2048.0F);
  EXPECT_EQ(sum_as<std::int32_t>(device, 2048, 1.5), 2049.0F);

  const Buffer<std::size_t> term(device, {21});
  Buffer<std::size_t> sum(device, 1);
  add.run_usize(device, 1, term, term, sum);
  EXPECT_EQ(sum.to_host()[0], 42U);
}

TEST_F(Parameters, AnyByteButZeroIsTrue) {
  const Buffer<std::uint8_t> bytes(device, {0, 1, 2, 255});
  const poly::Span<const bool> flags(device, reinterpret_cast<const bool*>(bytes.data()), 4);
  Buffer<bool> output(device, std::vector<bool>{true, false, false, false});
  negate.run(device, 4, flags, true, {}, output);
  EXPECT_EQ(output.to_host(), (std::vector<bool>{false, true, true, true}));
}

TEST_F(Parameters, KernelsKeepTheirModules) {
  Buffer<std::int32_t> values(device, {1, 2});
  idle.run(device, 5);
  physics::step.run(device, 2, values, 5);
  EXPECT_EQ(values.to_host(), (std::vector<std::int32_t>{6, 7}));
}

TEST_F(Parameters, TheCallersRoundingModeNeitherCountsNorChanges) {
  const Buffer<float> one(device, std::vector<float>(5000, 1.0F));
  const Buffer<float> tiny(device, std::vector<float>(5000, 1e-30F));
  Buffer<float> sums(device, 5000);
  std::fesetround(FE_UPWARD);
  add.run(device, 5000, one, tiny, sums);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sums.to_host(), one.to_host());
}

template <class Input, class Output, class = void>
constexpr bool kScales = false;
template <class Input, class Output>
constexpr bool kScales<
    Input, Output, decltype(scale.run(poly::Device::cpu(), 1, std::declval<Input&>(), 1, std::declval<Output&>()))> =
    true;

static_assert(kScales<const Buffer<float>, Buffer<float>>);
static_assert(kScales<poly::View<float>, const poly::Span<float>>);
static_assert(!kScales<Buffer<float>, const Buffer<float>>);
static_assert(!kScales<Buffer<float>, poly::Span<const float>>);
static_assert(!kScales<Buffer<float>, poly::View<const float>>);
static_assert(!kScales<Buffer<double>, Buffer<float>>);
static_assert(!kScales<std::vector<float>, Buffer<float>>);

}  // namespace
