// Launches that a count on the device limits.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "fixture.h"
#include "kernels.poly.h"

namespace {

class Limit : public OnDevice {
 protected:
  static constexpr std::size_t kCells = 5000;

  /// How many cells run, which must be the first ones.
  template <class Integer>
  std::size_t cells_run(Integer count) const {
    poly::Buffer<std::int32_t> runs(device, kCells);
    kernels_poly::physics::step.run(device, poly::limit(kCells, poly::Scalar<Integer>(device, count)), runs, 1);
    const std::vector<std::int32_t> found = runs.to_host();
    EXPECT_TRUE(std::is_sorted(found.rbegin(), found.rend()));
    return static_cast<std::size_t>(std::count(found.begin(), found.end(), 1));
  }
};

TEST_F(Limit, OnlyTheFirstCellsRun) {
  for (const std::size_t count : {0, 1, 1023, 1024, 1025, 4999, 5000}) EXPECT_EQ(cells_run(count), count);
  EXPECT_EQ(cells_run(77U), 77U);
}

TEST_F(Limit, ACountIsBroughtWithinTheSpace) {
  EXPECT_EQ(cells_run(SIZE_MAX), kCells);
  EXPECT_EQ(cells_run(UINT32_MAX), kCells);
  EXPECT_EQ(cells_run(std::int64_t{1} << 32), kCells);
  EXPECT_EQ(cells_run(std::int64_t{-1}), 0U);
  EXPECT_EQ(cells_run(-1), 0U);
}

TEST_F(Limit, TheSpaceKeepsItsShape) {
  poly::Buffer<std::array<std::size_t, 8>> places(device, 6);
  kernels_poly::locate.run(device, poly::limit({3, 2}, poly::Scalar<int>(device, 5)), places);
  EXPECT_EQ(places.to_host()[4], (std::array<std::size_t, 8>{4, 6, 1, 1, 0, 3, 2, 1}));
  EXPECT_EQ(places.to_host()[5], (std::array<std::size_t, 8>{}));
}

TEST_F(Limit, ItIsOneIntegerThatTheLaunchDoesNotWrite) {
  poly::Buffer<std::int32_t> runs(device, 2);
  const auto error_with = [&](poly::Span<const std::int32_t> count) {
    return error_of([&] { kernels_poly::physics::step.run(device, poly::limit(2, count), runs, 1); });
  };
  EXPECT_EQ(error_with(runs), "kernel `physics::step`: the limit has length 2, but it is one integer");
  EXPECT_EQ(error_with(runs.element(1)),
            "kernel `physics::step`: `new` overlaps the limit, and the kernel writes one of them");
}

}  // namespace
