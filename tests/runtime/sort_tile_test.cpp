// The order that a block gives its tile, on emulated warps.
#include "poly/device/sort_tile.h"

#include <array>

#include "hint_fixture.h"
#include "poly/device/sort_launch.h"

namespace {

using namespace poly::device;
using Words = std::array<u64, 2>;

constexpr u32 kThreads = 64;
constexpr u32 kCells = 2048;

/// The cell in each place.
std::vector<u32> tile_order(const std::vector<Words>& keys) {
  Launch launch{};
  launch.end = keys.size();
  launch.cells_per_block = kCells;
  std::vector<u32> order(keys.size());
  std::make_unique<warp::Block>(0, 1, kThreads, 1)->run([&] {
    u32 place = warp::thread();
    const auto key_of = [&](usize cell) { return keys.at(cell); };
    sort_tile<Layout::General, kThreads, kCells, 2>(launch, key_of, [&](usize cell) {
      order.at(place) = static_cast<u32>(cell);
      place += kThreads;
    });
  });
  EXPECT_TRUE(has_each_once(order));
  return order;
}

TEST(SortTile, PutsNearKeysTogether) {
  const std::vector<Words (*)(std::mt19937_64&)> spreads = {
      [](std::mt19937_64& random) { return Words{random(), random()}; },
      [](std::mt19937_64& random) { return Words{random() % 12, 0}; },
      [](std::mt19937_64& random) { return Words{random() % 3, random()}; },
      [](std::mt19937_64& random) { return Words{0, random() % 8 == 0 ? ~u64{0} : random() % 1000}; },
  };
  for (const auto spread : spreads) {
    const std::vector<Words> keys = drawn<Words>(kCells - 5, spread);
    EXPECT_LT(share_far_apart(keys, tile_order(keys), 100), 0.05);
  }
}

TEST(SortTile, LeavesCellsThatAreTogetherAlready) {
  std::vector<Words> keys(kCells);
  EXPECT_EQ(tile_order(keys), ramp<u32>(kCells));
  for (u32 cell = 0; cell < kCells; ++cell) keys[cell] = {7, kCells - cell};
  EXPECT_EQ(tile_order(keys), ramp<u32>(kCells));
}

TEST(LaunchOrder, InterleavingGivesEachPlaceOnce) {
  for (const u32 cells : {16'383U, 32'768U, 100'001U}) {
    std::vector<u32> places = ramp<u32>(cells);
    for (u32& place : places) place = LaunchOrder::interleaved(place, cells);
    EXPECT_TRUE(has_each_once(places));
    EXPECT_EQ(places[256] != 256, cells >= 32'768);
  }
}

}  // namespace
