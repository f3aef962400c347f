#include <algorithm>
#include <array>
#include <cstdint>

#include "fixture.h"
#include "schedules.poly.h"

namespace {

namespace plans = schedules_poly;
using poly::Buffer;
using Words = std::vector<std::uint32_t>;

/// Around a warp, a block and a tile, and then enough for every block to get a whole tile.
constexpr std::array<std::size_t, 9> kLengths = {1, 31, 33, 255, 2047, 2048, 2049, 300001, 1200007};

Words scattered(std::size_t length, std::uint32_t bound) {
  Words values = ramp<std::uint32_t>(length);
  for (std::uint32_t& value : values) value = (value * 2654435761U >> 9) % bound;
  return values;
}

std::uint32_t bumped(bool is_small, std::uint32_t x) { return is_small ? x + 1 : 2 * x; }

class Schedules : public OnDevice {};

TEST_F(Schedules, RegroupingRunsEachCellOnceWithItsOwnPayload) {
  for (const std::size_t length : kLengths) {
    std::vector<plans::Shape> shapes;
    Words expected;
    for (const std::uint32_t n : scattered(length, 999)) {
      const auto half = static_cast<std::uint16_t>(n);
      const std::array choices = {plans::Shape::Dot(), plans::Shape::Ball(n), plans::Shape::Slab({half, 5})};
      shapes.push_back(choices[n % 3]);
      expected.push_back(std::array{2U, 6 * n, 2 * n + 10}[n % 3]);
    }
    const Buffer<plans::Shape> input(device, shapes);
    Buffer<std::uint32_t> out(device, length);
    plans::shapes.run(device, length, input, 2, out);
    ASSERT_EQ(out.to_host(), expected) << length;

    plans::shapes.run(device, length, poly::View(input).reversed(poly::Axis::X), 2,
                      poly::View(out).reversed(poly::Axis::X));
    for (std::uint32_t& value : expected) value *= 2;
    ASSERT_EQ(out.to_host(), expected) << length;
  }
}

TEST_F(Schedules, RegroupingFollowsHelpersAndEarlyReturns) {
  const poly::Space space(1001, 503);
  const Words values = scattered(space.size(), 1000);
  Words expected;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    const std::uint32_t value = values[cell];
    const bool returns_early = cell % space.width() == cell / space.width();
    expected.push_back(returns_early ? 1000 : (value % 3 == 0 ? 7 : bumped(value < 500, value)));
  }
  const Buffer<std::uint32_t> input(device, values);
  Buffer<std::uint32_t> out(device, space.size());
  plans::grid.run(device, space, input, out);
  EXPECT_EQ(out.to_host(), expected);
}

TEST_F(Schedules, AFaultOnTheWayToTheSelectorIsTheKernelsOwn) {
  const Buffer<std::uint32_t> input(device, scattered(5000 * 3 - 1, 1000));
  Buffer<std::uint32_t> out(device, std::size_t{5000} * 3);
  const std::string message = fault_text([&] { plans::grid.run(device, {5000, 3}, input, out); });
  EXPECT_NE(message.find("index 14999 is out of bounds for length 14999"), std::string::npos) << message;
}

TEST_F(Schedules, AKeyThatGuessesAddsNoFault) {
  const Buffer<std::uint32_t> table(device, {5, 50});
  const Buffer<std::uint32_t> indices(device, {0, 4000000000, 1, 2});
  Buffer<std::uint32_t> out(device, 4);
  plans::indirect.run(device, 4, indices, table, out);
  EXPECT_EQ(out.to_host(), (Words{6, 0, 100, 0}));
}

TEST_F(Schedules, AKeyTakesNoOtherCasesPayloadForAnIndex) {
  Words ids = scattered(4096, 1000);
  ids[77] = 4000000000;
  const Buffer<std::uint32_t> input(device, ids);
  Buffer<std::uint32_t> out(device, ids.size());
  const std::string message = fault_text([&] { plans::hashed.run(device, ids.size(), input, out); });
  EXPECT_NE(message.find("no slot (cell 77"), std::string::npos) << message;
}

TEST_F(Schedules, AWarpRunsCellsOfOneVariant) {
  if (!device.is_cuda()) GTEST_SKIP() << "only a GPU regroups";
  constexpr std::size_t kTile = 1024;
  constexpr std::size_t kCells = kTile << 13;
  const Buffer<std::uint32_t> values(device, ramp<std::uint32_t>(kCells));
  Buffer<std::uint32_t> next(device, 2);
  Buffer<std::uint32_t> slots(device, kCells);
  plans::queue.run(device, kCells, values, next, slots);
  EXPECT_EQ(next.to_host(), (Words{kCells, kCells / 2}));

  // One warp runs a tile, which has the first 32 cells. So the last even one of those comes before the first odd one.
  const Words order = slots.subspan(0, 32).to_host();
  EXPECT_LT(order[30], order[1]);
}

TEST_F(Schedules, PackedCellsMayBeUnalignedOrOddInNumber) {
  using Triple = std::array<std::uint16_t, 3>;
  for (const std::size_t length : {1, 2047, 2048, 70001}) {
    for (const std::size_t offset : {0, 1, 16}) {
      const Words values = scattered(offset + length + 1, 255);
      std::vector<std::uint8_t> bytes(values.size());
      std::transform(values.begin(), values.end(), bytes.begin(), [](std::uint32_t value) { return value + 1; });
      std::vector<Triple> triples(values.size(), {1, 2, 3});
      std::vector<std::uint64_t> seen(values.size(), 9);
      const Buffer<std::uint8_t> input(device, bytes);
      Buffer<Triple> triples_there(device, triples);
      Buffer<std::uint64_t> seen_there(device, seen);
      plans::packed.run(device, length, input.subspan(offset, length), triples_there.subspan(offset, length),
                        seen_there.subspan(offset, length));

      for (std::size_t cell = 0; cell < length; ++cell) {
        triples[offset + cell][1] += 100 / bytes[offset + cell];
        if (bytes[offset + cell] % 2 == 0) seen[offset + cell] += cell;
      }
      ASSERT_EQ(triples_there.to_host(), triples) << length << " from " << offset;
      ASSERT_EQ(seen_there.to_host(), seen) << length << " from " << offset;
    }
  }
}

TEST_F(Schedules, APackedFaultNamesItsOwnCell) {
  std::vector<std::uint8_t> bytes(4096, 1);
  bytes[1003] = 0;
  const Buffer<std::uint8_t> input(device, bytes);
  Buffer<std::array<std::uint16_t, 3>> triples(device, bytes.size());
  Buffer<std::uint64_t> seen(device, bytes.size());
  const std::string message = fault_text([&] { plans::packed.run(device, bytes.size(), input, triples, seen); });
  EXPECT_NE(message.find("(cell 1003)"), std::string::npos) << message;
}

TEST_F(Schedules, AHugeSpaceIsRegrouped) {
  if (!device.is_cuda()) GTEST_SKIP() << "takes 16 GiB";
  constexpr std::size_t kCells = (std::size_t{1} << 32) + 5;
  const Buffer<plans::Shape> ball(device, {plans::Shape::Ball(7)});
  Buffer<std::uint32_t> out(device, kCells);
  plans::shapes.run(device, kCells, poly::View(ball).broadcast(kCells), 2, out);
  EXPECT_EQ(out.subspan(0, 3000).to_host(), Words(3000, 42));
  EXPECT_EQ(out.subspan(kCells - 3000).to_host(), Words(3000, 42));
}

}  // namespace
