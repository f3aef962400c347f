#include <cstdint>
#include <random>

#include "fixture.h"
#include "kernels.poly.h"

namespace {

using kernels_poly::add;
using kernels_poly::scale;
using poly::Axis;
using poly::Buffer;
using poly::Space;
using poly::View;

class Views : public OnDevice {
 protected:
  std::vector<float> elements_of(const View<const float>& view) {
    Buffer<float> output(device, view.shape().size());
    scale.run(device, view.shape(), view, 1, output);
    return output.to_host();
  }

  Buffer<float> six{device, ramp<float>(6)};
  View<float> matrix{six, Space(3, 2)};
};

TEST_F(Views, TransposeSliceReverseAndBroadcast) {
  EXPECT_EQ(elements_of(matrix), (std::vector<float>{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(elements_of(matrix.transposed()), (std::vector<float>{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(elements_of(matrix.sliced(Axis::X, 0, 3, 2)), (std::vector<float>{0, 2, 3, 5}));
  EXPECT_EQ(elements_of(matrix.reversed(Axis::Y).sliced(Axis::X, 1, 3)), (std::vector<float>{4, 5, 1, 2}));
  EXPECT_EQ(elements_of(matrix.sliced(Axis::X, 1, 2).broadcast({2, 2})), (std::vector<float>{1, 1, 4, 4}));
  EXPECT_TRUE(elements_of(matrix.sliced(Axis::Y, 2, 2)).empty());
}

TEST_F(Views, TakeMoreAxesInNumPysOrder) {
  const Buffer<float> all(device, ramp<float>(16));
  const auto view = View<const float>::strided(all, {2, 2, 2, 2}, {1, 2, 4, 8});
  EXPECT_EQ(view.shape(), Space(2, 2, 4));
  EXPECT_EQ(elements_of(view), (std::vector<float>{0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15}));
  EXPECT_EQ(elements_of(view.sliced(Axis::X, 1, 2).transposed()), (std::vector<float>{8, 12, 10, 14, 9, 13, 11, 15}));
  EXPECT_THROW(view.reversed(Axis::Z), poly::Error);
  EXPECT_THROW(elements_of(View<const float>::strided(all, {2, 2, 2, 2}, {1, 2, 4, 8}, 1)), poly::Error);
}

TEST_F(Views, RowsMayHaveAPitchInBytes) {
  const poly::Span<std::byte> bytes(device, reinterpret_cast<std::byte*>(six.data()), 24);
  EXPECT_EQ(elements_of(View<float>::strided(bytes, {2, 2}, {12, 4}, 4)), (std::vector<float>{1, 2, 4, 5}));
  EXPECT_THROW(elements_of(View<float>::strided(bytes, {2, 2}, {10, 4})), poly::Error);
  EXPECT_THROW(elements_of(View<float>::strided(bytes, {2, 2}, {20, 4})), poly::Error);
}

TEST_F(Views, AStructureOfArraysGivesEachCellItsArray) {
  using Place = std::array<std::size_t, 8>;
  Buffer<Place> wanted(device, 6);
  kernels_poly::locate.run(device, Space(3, 2), wanted);
  Buffer<std::size_t> planes(device, 48);
  kernels_poly::locate.run(device, Space(3, 2), View<Place>::strided(planes, {2, 3, 8}, {3, 1, 6}));
  const std::vector<Place> places = wanted.to_host();
  const std::vector<std::size_t> found = planes.to_host();
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_EQ(found[i], places[i % 6][i / 6]);
  EXPECT_THROW(View<Place>::strided(planes, {2, 3, 7}, {3, 1, 6}), poly::Error);
}

TEST_F(Views, InterleavedViewsOfOneBufferDoNotOverlap) {
  const View<float> all(six);
  scale.run(device, 3, all.sliced(Axis::X, 1, 6, 2), 10, all.sliced(Axis::X, 0, 6, 2));
  EXPECT_EQ(six.to_host(), (std::vector<float>{10, 1, 30, 3, 50, 5}));
}

TEST_F(Views, RandomStridesPickTheRightElements) {
  std::mt19937 random(4);
  constexpr std::ptrdiff_t kMiddle = 500;
  const Buffer<std::int32_t> numbers(device, ramp<std::int32_t>(2 * kMiddle));
  const Buffer<std::int32_t> zero(device, 1);
  for (int round = 0; round < 100; ++round) {
    const Space space(1 + random() % 9, 1 + random() % 5, 1 + random() % 4);
    poly::Strides strides{};
    for (std::ptrdiff_t& stride : strides) stride = static_cast<std::ptrdiff_t>(random() % 41) - 20;
    Buffer<std::int32_t> sums(device, space.size());
    add.run(device, space, View(numbers, space, strides, kMiddle), View(zero).broadcast(space),
            View(sums, space).reversed(Axis::X));

    const std::vector<std::int32_t> result = sums.to_host();
    const auto width = static_cast<std::ptrdiff_t>(space.width());
    const auto height = static_cast<std::ptrdiff_t>(space.height());
    std::ptrdiff_t i = 0;
    for (const std::int32_t value : result) {
      ASSERT_EQ(value, kMiddle + (width - 1 - i % width) * strides[0] + i / width % height * strides[1] +
                           i / width / height * strides[2]);
      ++i;
    }
  }
}

TEST_F(Views, ImpossibleViewsAreRefused) {
  EXPECT_EQ(error_of([&] { View<float>(six, Space(4, 2)); }), "a view of 4x2 can't be made of 6 elements");
  EXPECT_EQ(error_of([&] { matrix.sliced(Axis::Y, 1, 3); }), "can't slice 1..3 by 1 from an axis of 2");
  EXPECT_EQ(error_of([&] { matrix.broadcast({3, 4}); }), "can't broadcast a view of 3x2 to 3x4");
}

}  // namespace
