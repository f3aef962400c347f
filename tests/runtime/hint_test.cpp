// Kernels that sort by a hint. The CPU runs their sorts on emulated warps.
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "hint_fixture.h"

namespace {

using namespace hints_poly;
using poly::Buffer;
using Random = std::mt19937_64;
using std::uint32_t;
using std::uint64_t;

double uniform(Random& random) { return std::uniform_real_distribution<double>()(random); }

class Hints : public OnDevice {
 protected:
  template <class Kernel, class... Arguments>
  std::vector<uint32_t> order_in(const Kernel& kernel, std::size_t count, Arguments&&... arguments) const {
    Buffer<uint32_t> turns(device, 1);
    Buffer<uint32_t> turn(device, count);
    kernel.run(device, count, arguments..., turns, turn);
    return order_of(turn.to_host());
  }

  std::vector<uint32_t> order_by(const std::vector<double>& keys) const {
    return order_in(turns_by_real, keys.size(), Buffer<double>(device, keys));
  }

  /// On a GPU one cell in 32 follows another warp's.
  template <class Key>
  void expect_sorted(const std::vector<Key>& keys, const std::vector<uint32_t>& order) const {
    EXPECT_LT(share_far_apart(keys, order, 512), 0.1);
    EXPECT_GT(share_far_apart(keys, ramp<uint32_t>(keys.size()), 512), 0.15);
  }

  template <class Kernel>
  std::vector<uint64_t> walks_of(const Kernel& kernel, const std::vector<uint64_t>& seeds) const {
    Buffer<uint64_t> out(device, seeds);
    kernel.run(device, seeds.size(), Buffer<uint64_t>(device, seeds), table, out);
    return out.to_host();
  }

  template <class Check>
  static void for_each_plan(const Check& check) {
    check(by_tile);
    check(by_launch);
    check(pooled_by_launch);
  }

  static std::vector<uint64_t> seeds_for(std::size_t count) {
    return drawn<uint64_t>(count, [](Random& random) { return random() % 256'000; });
  }

  const std::size_t many = device.is_cuda() ? 300'001 : 8193;
  const Buffer<uint64_t> table{device, drawn<uint64_t>(1000, [](Random& random) { return random(); })};
};

TEST_F(Hints, NearKeysRunTogetherHoweverTheyAreSpread) {
  const std::vector<double (*)(Random&)> spreads = {
      [](Random& random) { return uniform(random) - 0.5; },
      [](Random& random) { return std::pow(10, 600 * uniform(random) - 300); },
      [](Random& random) { return random() % 50 == 0 ? -1e300 : 1e9 + uniform(random); },
      [](Random& random) { return random() % 4 != 0 ? 7 : 14 * uniform(random); },
      [](Random& random) { return static_cast<double>(random() % 3); },
  };
  for (const auto spread : spreads) {
    const std::vector<double> keys = drawn<double>(many, spread);
    expect_sorted(keys, order_by(keys));
  }
}

TEST_F(Hints, ATupleSortsByEachPartInTurn) {
  const auto firsts = drawn<std::int8_t>(many + 1, [](Random& random) { return random() % 5 - 2; });
  const auto seconds = drawn<float>(many + 1, [](Random& random) { return std::exp(20 * uniform(random)); });
  std::vector<std::pair<std::int8_t, float>> keys(firsts.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = {firsts[i], seconds[i]};
  expect_sorted(
      keys, order_in(turns_by_pair, keys.size(), Buffer<std::int8_t>(device, firsts), Buffer<float>(device, seconds)));
}

TEST_F(Hints, AKeyRunsLoopsAndLeavesMemoryAlone) {
  auto keys = drawn<std::int64_t>(many, [](Random& random) { return random() % 2'000'000 - 1'000'000; });
  Buffer<std::int64_t> seeds(device, keys);
  const std::vector<uint32_t> order = order_in(turns_by_power, many, seeds, 3U);
  for (std::int64_t& key : keys) key = key * key % 1'000'003 * key % 1'000'003;
  EXPECT_TRUE(seeds.to_host() == keys);
  expect_sorted(keys, order);
}

TEST_F(Hints, AKeyThatGuessesNeitherHangsNorFaults) {
  const auto steps = drawn<uint64_t>(many, [](Random& random) { return random() % 64 == 0 ? 0 : uint64_t{1} << 39; });
  Buffer<uint64_t> out(device, many);
  guessed.run(device, many, Buffer<uint64_t>(device, steps), Buffer<uint32_t>(device, 1), table, out);
  EXPECT_EQ(out.to_host().back(), steps.back() + 1);
}

TEST_F(Hints, EachCellRunsOnceWhateverItsKey) {
  using Limits = std::numeric_limits<double>;
  const std::vector<double> odd = {Limits::quiet_NaN(),
                                   -Limits::quiet_NaN(),
                                   Limits::infinity(),
                                   -Limits::infinity(),
                                   Limits::max(),
                                   Limits::denorm_min(),
                                   0.0,
                                   -0.0};
  for (const std::size_t count : {std::size_t{1}, std::size_t{33}, std::size_t{700}, many}) {
    order_by(drawn<double>(count, [&](Random& random) { return odd[random() % odd.size()]; }));
    order_by(std::vector<double>(count, Limits::quiet_NaN()));
    order_by(ramp<double>(count));
  }
}

TEST_F(Hints, OnlyLargeTablesHaveAWholeLaunchSorted) {
  if (!device.is_cuda()) GTEST_SKIP() << "it takes too many cells";
  const std::vector<double> keys = drawn<double>(many, uniform);
  const Buffer<double> on_device(device, keys);
  expect_sorted(keys, order_in(turns_if_large, many, on_device, Buffer<std::uint8_t>(device, 1 << 24)));
  EXPECT_GT(share_far_apart(keys, order_in(turns_if_large, many, on_device, Buffer<std::uint8_t>(device, 1)), 512),
            0.5);
}

TEST_F(Hints, NoPlanChangesAResult) {
  for (const std::size_t count : {std::size_t{1}, std::size_t{65}, std::size_t{1025}, many}) {
    const std::vector<uint64_t> seeds = seeds_for(count);
    const std::vector<uint64_t> expected = walks_of(in_order, seeds);
    for_each_plan([&](const auto& kernel) { EXPECT_TRUE(walks_of(kernel, seeds) == expected) << count << " cells"; });
  }
}

TEST_F(Hints, StridedCellsAreSortedToo) {
  const std::vector<uint64_t> seeds = seeds_for(many);
  const std::vector<uint64_t> expected = walks_of(in_order, seeds);
  const Buffer<uint64_t> backwards(device, std::vector<uint64_t>(seeds.rbegin(), seeds.rend()));
  for_each_plan([&](const auto& kernel) {
    Buffer<uint64_t> out(device, seeds);
    kernel.run(device, many, poly::View<const uint64_t>(backwards.span(), many).reversed(poly::Axis::X), table, out);
    EXPECT_TRUE(out.to_host() == expected);
  });
}

TEST_F(Hints, AFaultKeepsItsLineCellAndVariant) {
  std::vector<uint64_t> seeds = seeds_for(many);
  seeds[many / 3] = (uint64_t{1} << 40) + 1;
  const std::string expected = fault_text([&] { walks_of(in_order, seeds); });
  EXPECT_NE(expected.find("Far"), std::string::npos) << expected;
  for_each_plan([&](const auto& kernel) { EXPECT_EQ(fault_text([&] { walks_of(kernel, seeds); }), expected); });
}

}  // namespace
