// The search for overlaps, against marking every byte.
#include "poly/host/overlap.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

namespace {

using poly::detail::Footprint;

Footprint random_footprint(std::mt19937& random) {
  Footprint footprint{random() % 60, 1 + random() % 4};
  const std::uint64_t unit = random() % 2 == 0 ? footprint.element_size : 1;
  for (std::size_t axis = 0; axis < 3; ++axis) footprint.add(unit * (random() % 14), random() % 4);
  return footprint;
}

std::vector<int> uses_of_each_byte(const Footprint& f) {
  std::vector<int> uses(600);
  for (std::uint64_t x = 0; x <= f.counts[0]; ++x) {
    for (std::uint64_t y = 0; y <= f.counts[1]; ++y) {
      for (std::uint64_t z = 0; z <= f.counts[2]; ++z) {
        const std::uint64_t element = f.start + x * f.steps[0] + y * f.steps[1] + z * f.steps[2];
        for (std::uint64_t byte = 0; byte < f.element_size; ++byte) ++uses.at(element + byte);
      }
    }
  }
  return uses;
}

TEST(Overlap, IsExactForSmallViews) {
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    const Footprint a = random_footprint(random);
    const Footprint b = random_footprint(random);
    const std::vector<int> in_a = uses_of_each_byte(a);
    const std::vector<int> in_b = uses_of_each_byte(b);
    const bool apart = std::equal(in_a.begin(), in_a.end(), in_b.begin(), [](int m, int n) { return m * n == 0; });
    ASSERT_EQ(may_overlap(a, b), !apart) << round;
    ASSERT_EQ(may_overlap_itself(a), *std::max_element(in_a.begin(), in_a.end()) > 1) << round;
  }
}

TEST(Overlap, TellsApartTheHalvesAndColumnsOfAHugeMatrix) {
  constexpr std::uint64_t kSide = std::uint64_t{1} << 24;
  const auto columns = [](std::uint64_t first, std::uint64_t step) {
    return Footprint{4 * first, 4, {4 * step, 4 * kSide}, {kSide / 2 - 1, kSide - 1}, 2};
  };
  EXPECT_FALSE(may_overlap(columns(0, 1), columns(kSide / 2, 1)));
  EXPECT_TRUE(may_overlap(columns(1, 1), columns(kSide / 2, 1)));
  EXPECT_FALSE(may_overlap(columns(0, 2), columns(1, 2)));
  EXPECT_FALSE(may_overlap_itself(columns(0, 2)));
  EXPECT_TRUE(may_overlap_itself(columns(0, 4)));
}

}  // namespace
