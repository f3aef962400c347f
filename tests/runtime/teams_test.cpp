// Kernels whose cells have teams of lanes: on a GPU where there is one, and otherwise on emulated warps.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "alone.poly.h"
#include "fine.poly.h"
#include "spread.poly.h"

namespace {

using Words = std::vector<std::uint32_t>;
using Launcher = void (*)(poly::Device, std::size_t, poly::Buffer<std::uint32_t>*);

struct TeamKernel {
  std::string name;
  Launcher alone;
  Launcher together;
};

void PrintTo(const TeamKernel& kernel, std::ostream* out) { *out << kernel.name; }

#define RUN(program, kernel)                                                                   \
  [](poly::Device device, std::size_t cells, poly::Buffer<std::uint32_t>* buffers) {           \
    program##_poly::kernel.run(device, cells, buffers[0], buffers[1], buffers[2], buffers[3]); \
  }
#define BOTH(kernel)                                                         \
  TeamKernel{#kernel, RUN(alone, kernel), RUN(spread, kernel)}, TeamKernel { \
    #kernel "_fine", RUN(alone, kernel), RUN(fine, kernel)                   \
  }

Words random_words(std::size_t count) {
  std::minstd_rand random(count + 1);
  Words words(count);
  for (std::uint32_t& word : words) word = random();
  return words;
}

class Teams : public testing::TestWithParam<TeamKernel> {
 protected:
  std::vector<poly::Buffer<std::uint32_t>> buffers_for(const Words& x, const Words& out) const {
    std::vector<poly::Buffer<std::uint32_t>> buffers;
    for (const Words& words : {x, Words(x.rbegin(), x.rend()), out, Words(2)}) buffers.emplace_back(device, words);
    return buffers;
  }

  auto results(Launcher run, std::size_t cells, std::size_t length) const {
    auto buffers = buffers_for(random_words(cells * length), random_words(cells));
    run(device, cells, buffers.data());
    return std::tuple(buffers[1].to_host(), buffers[2].to_host(), buffers[3].to_host());
  }

  poly::Device device = poly::Device::best();
};

/// The emulator picks a size of team at random for each launch, and so repeats each.
TEST_P(Teams, AgreeWithOneThread) {
  std::vector<std::size_t> lengths = {0, 1, 3, 16, 37, 130, 515, 2051};
  if (device.is_cuda()) lengths.insert(lengths.end(), {7, 64, 512, 1000, 4096, 8193, 20001, 131072, 300007});
  for (const std::size_t length : lengths) {
    const std::size_t cells = device.is_cuda() ? 3 + 600000 / (length + 5) : 2 + 40 / (length + 1);
    const auto expected = results(GetParam().alone, cells, length);
    for (int round = 0; round < (device.is_cuda() ? 1 : 3); ++round) {
      EXPECT_TRUE(results(GetParam().together, cells, length) == expected) << "rows of " << length;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Spread, Teams,
                         testing::Values(BOTH(passes), BOTH(effects), BOTH(tiles), BOTH(large_tile), BOTH(uneven),
                                         BOTH(variants), BOTH(gathers), BOTH(kept_references)),
                         [](const auto& kernel) { return kernel.param.name; });

TEST(TeamArguments, AreSharedWhereBorrowed) {
  const poly::Device device = poly::Device::best();
  std::array<std::uint32_t, 40> table{};
  std::iota(table.begin(), table.end(), 100);
  const poly::Buffer<std::uint32_t> x(device, Words{107, 3, 300, 12});
  poly::Buffer<std::array<std::uint32_t, 2>> out(device, 1);
  fine_poly::borrowed_arguments.run(device, 1, UINT32_MAX, table, x, out);
  EXPECT_EQ(out.to_host()[0], (std::array<std::uint32_t, 2>{3, 107}));
}

class FaultingTeams : public Teams {};

TEST_P(FaultingTeams, EndTheCellAndHangNothing) {
  constexpr std::size_t kCells = 5;
  for (const std::size_t length : {2, 40, 300, 3000}) {
    for (std::uint32_t place = 0; place < 4; ++place) {
      for (const std::size_t at : {std::size_t{0}, length / 2 - 1}) {
        Words x = random_words(kCells * length);
        x[3 * length + at] = UINT32_MAX;
        const auto fault_in = [&](Launcher run) {
          auto buffers = buffers_for(x, Words(kCells, place));
          std::string text = "no fault";
          try {
            run(device, kCells, buffers.data());
            device.synchronize();
          } catch (const poly::Fault& fault) {
            text = fault.what();
          }
          EXPECT_EQ(buffers[3].to_host()[0], 0U);
          return text.substr(text.find(':'));
        };
        const std::string text = fault_in(GetParam().together);
        EXPECT_EQ(text, fault_in(GetParam().alone));
        const bool gathers = GetParam().name[0] == 'g';
        EXPECT_NE(text.find(gathers ? "out of bounds" : "at " + std::to_string(place)), std::string::npos) << text;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Spread, FaultingTeams, testing::Values(BOTH(faults), BOTH(gathers)),
                         [](const auto& kernel) { return kernel.param.name; });

}  // namespace
