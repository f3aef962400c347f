// What a GPU's blocks do with strided arguments and with structs, on emulated warps.
#include "poly/device/walk.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "poly/device/lines.h"
#include "poly/poly.h"

namespace {

using namespace poly::device;
using Shape = std::vector<std::size_t>;

/// A view of its own items, whose axes are in a random order, and now and then padded, stepped or reversed.
template <class Item>
struct RandomView {
  Shape shape;
  std::vector<std::ptrdiff_t> strides;
  std::size_t offset = 0;
  std::vector<Item> items;

  RandomView(const Shape& extents, bool may_broadcast, std::mt19937& random) : shape(extents), strides(shape.size()) {
    Shape order(shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (random() % 3 != 0) std::shuffle(order.begin(), order.end(), random);
    std::size_t length = 1;
    offset = random() % 4 == 0 ? 1 : 0;
    for (const std::size_t axis : order) {
      const unsigned twist = random() % 16;
      if (twist == 0 && may_broadcast) continue;
      length = twist == 1 ? length * 2 : twist == 2 ? length + 4 : length;
      strides[axis] = static_cast<std::ptrdiff_t>(twist == 3 ? 0 - length : length);
      if (twist == 3) offset += (shape[axis] - 1) * length;
      length *= shape[axis];
    }
    items.resize(length + 1);
    for (Item& item : items) item = static_cast<Item>(random());
  }

  /// By its number in NumPy's order.
  Item& at(std::size_t number) {
    std::size_t index = offset;
    for (std::size_t axis = shape.size(); axis-- > 0; number /= shape[axis])
      index += number % shape[axis] * strides[axis];
    return items[index];
  }

  template <class T>
  poly::Argument argument() {
    return poly::View<T>::strided(poly::Span<Item>(poly::Device::cpu(), items.data(), items.size()), shape, strides,
                                  offset);
  }
};

struct Seen {
  int patches = 0;
  int vectors = 0;
  int gaps = 0;
};

/// Runs `out += 3 * in + cell` over elements of `kLength` items.
template <class Item, u32 kLength, u32 kBlock, u32 kCells, bool kHolds = true>
void check_walk(Shape shape, std::mt19937& random, Seen& seen) {
  using Element = Array<Item, kLength>;
  const std::size_t cells = std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
  shape.push_back(kLength);
  RandomView<Item> in(shape, true, random);
  RandomView<Item> out(shape, false, random);
  const std::size_t end = random() % 8 == 0 ? random() % cells + 1 : cells;
  RandomView<Item> expected = out;
  for (std::size_t i = 0; i < end * kLength; ++i) expected.at(i) += static_cast<Item>(3 * in.at(i) + i / kLength);

  const poly::Param params[] = {{"in", poly::ParamKind::Cell, sizeof(Element), alignof(Element)},
                                {"out", poly::ParamKind::CellMut, sizeof(Element), alignof(Element)}};
  poly::Kernel kernel{};
  kernel.name = "test";
  kernel.block = kBlock;
  kernel.walking = {kCells, true, kHolds ? 3U : 1U};
  using Host = std::array<Item, kLength>;
  std::array arguments = {in.template argument<const Host>(), out.template argument<Host>()};
  const std::size_t rank = shape.size() - 1;
  const poly::Space space(shape[rank - 1], shape[rank - 2], cells / shape[rank - 1] / shape[rank - 2]);
  poly::detail::WalkedArgument* walked = nullptr;
  for (std::size_t i = 2; i-- > 0;) {
    arguments[i].bind(kernel, params[i], poly::Device::cpu(), space, cells);
    walked = arguments[i].add_walked(walked, i);
  }
  poly::detail::Walker walker(kernel, walked, cells, end != cells);
  if (walker.prepare(kernel, /*is_on_gpu=*/true) != 0) return;
  seen.patches += walker.patches() != 0;
  seen.vectors += walked->next->slot.reach == Reach::Vector;
  seen.gaps += walker.walk().gap_shift != 0;

  Launch launch{};
  launch.end = end;
  launch.walk = &walker.walk();
  const auto run = [](usize cell, const Element* from, Element* to) {
    for (u32 i = 0; i < kLength; ++i) (*to)[i] += static_cast<Item>(3 * (*from)[i] + cell);
  };
  const auto blocks = static_cast<u32>(walker.patches() != 0 ? walker.patches() : (end - 1) / (kBlock * kCells) + 1);
  run_test_grid(launch, blocks, kBlock, [&](const Launch& own) {
    run_walk<kBlock, kCells>(
        own, run, in_registers(static_cast<const Element*>(*walked->data), walked->slot),
        walking::Walked<Element, kHolds>{static_cast<Element*>(*walked->next->data), &walked->next->slot});
  });
  ASSERT_EQ(out.items, expected.items);
}

Shape random_shape(std::mt19937& random) {
  constexpr std::size_t kExtents[] = {1, 2, 3, 4, 5, 8, 16, 17, 32, 37, 64};
  while (true) {
    Shape shape(2 + random() % 4);
    for (std::size_t& extent : shape) extent = kExtents[random() % std::size(kExtents)];
    if (std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()) <= 2500) return shape;
  }
}

TEST(Walks, GiveEachCellItsOwnElementsOnce) {
  std::mt19937 random(1);
  Seen seen;
  for (int round = 0; round < 150 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    check_walk<u32, 1, 32, 4>(random_shape(random), random, seen);
    check_walk<u8, 1, 32, 16>(random_shape(random), random, seen);
    check_walk<u16, 1, 48, 3>(random_shape(random), random, seen);
    check_walk<u16, 2, 64, 2, false>(random_shape(random), random, seen);
    check_walk<u32, 3, 64, 1>(random_shape(random), random, seen);
    check_walk<u32, 4, 32, 1>(random_shape(random), random, seen);
  }
  EXPECT_GT(std::min({seen.patches, seen.vectors, seen.gaps}), 20);
}

TEST(Walks, GiveAThreadSeveralRoundsOfALargePatch) {
  std::mt19937 random(2);
  Seen seen;
  while (seen.patches == 0 && !HasFailure()) check_walk<u8, 1, 64, 16>({1030, 1040}, random, seen);
}

/// Runs `own += other; copy = own`, with all three in lines.
template <class Item, u32 kLength>
void check_lines(u32 cells, bool is_aligned) {
  using Element = Array<Item, kLength>;
  constexpr u32 kBlock = 64;
  std::vector<Item> other((cells + 1) * kLength);
  std::iota(other.begin(), other.end(), 1);
  std::vector<Item> own(other.rbegin(), other.rend());
  std::vector<Item> copy = own;
  std::vector<Item> expected = own;
  const u32 skipped = is_aligned ? 0 : kLength;
  for (u32 i = skipped; i < skipped + cells * kLength; ++i) expected[i] += other[i];

  Launch launch{};
  launch.end = cells;
  launch.is_packable = is_aligned;
  const auto run = [](const Element* from, Element* to, Element* again) {
    for (u32 i = 0; i < kLength; ++i) (*again)[i] = (*to)[i] += (*from)[i];
  };
  const auto start = [&](std::vector<Item>& items) { return reinterpret_cast<Element*>(items.data() + skipped); };
  run_test_grid(launch, (cells - 1) / kBlock + 1, kBlock, [&](const Launch& each) {
    const u32 cell = warp::block() * kBlock + warp::thread();
    if (cell >= cells) return;
    run_in_lines<Layout::Compact>(each, cell, run,
                                  in_lines<0, kBlock, true, false, const Element>(start(other), Unstrided()),
                                  in_lines<1, kBlock, true, true>(start(own), Unstrided()),
                                  in_lines<2, kBlock, false, true>(start(copy), Unstrided()));
  });
  EXPECT_EQ(own, expected);
  EXPECT_EQ(copy, expected);
}

TEST(Lines, MoveEachStructOnce) {
  for (const u32 cells : {1, 32, 95, 200}) {
    for (const bool is_aligned : {true, false}) {
      check_lines<u8, 3>(cells, is_aligned);
      check_lines<u32, 11>(cells, is_aligned);
      check_lines<u64, 8>(cells, is_aligned);
    }
  }
}

}  // namespace
