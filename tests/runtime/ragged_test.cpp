// Rows between offsets.
#include <cstdint>
#include <vector>

#include "fixture.h"
#include "kernels.poly.h"

namespace {

class Ragged : public OnDevice {
 protected:
  using Values = std::vector<std::int32_t>;

  template <class Integer>
  Values running_sums_with(std::initializer_list<Integer> ends) {
    const poly::Buffer<Integer> offsets(device, ends);
    sums.copy_from(Values(6, -1));
    kernels_poly::running_sums.run(device, ends.size() - 1, {values, offsets}, poly::Rows(sums, offsets));
    return sums.to_host();
  }

  const poly::Buffer<std::int32_t> values{device, {1, 2, 3, 4, 5, 6}};
  poly::Buffer<std::int32_t> sums{device, 6};
};

TEST_F(Ragged, OffsetsHaveAnyOfFourTypes) {
  const Values expected = {1, 3, 3, 7, 12, 6};
  EXPECT_EQ(running_sums_with<std::int32_t>({0, 2, 2, 5, 6}), expected);
  EXPECT_EQ(running_sums_with<std::uint32_t>({0, 2, 2, 5, 6}), expected);
  EXPECT_EQ(running_sums_with<std::int64_t>({0, 2, 2, 5, 6}), expected);
  EXPECT_EQ(running_sums_with<std::size_t>({0, 2, 2, 5, 6}), expected);
}

TEST_F(Ragged, TheRowsNeedNotCoverTheValues) {
  EXPECT_EQ(running_sums_with({1, 3, 5}), (Values{-1, 2, 5, 4, 9, -1}));
  EXPECT_EQ(running_sums_with({6}), Values(6, -1));
}

TEST_F(Ragged, OneArgumentMayBeRaggedAndAnotherEven) {
  const poly::Buffer<int> offsets(device, {0, 1, 4});
  kernels_poly::running_sums.run(device, 2, {values, offsets}, sums);
  EXPECT_EQ(sums.to_host(), (Values{1, 0, 0, 2, 5, 9}));
}

TEST_F(Ragged, WrongOffsetsAreAFault) {
  const auto fault_with = [&](const auto& offsets) {
    return fault_text([&] { kernels_poly::running_sums.run(device, 2, {values, offsets}, sums); });
  };
  const std::string start = "kernels.poly:23: the offsets of `values`: range ";
  EXPECT_EQ(fault_with(poly::Buffer<int>(device, {0, 3, 2})), start + "3..2 starts after its end (cell 1)");
  EXPECT_EQ(fault_with(poly::Buffer<int>(device, {-1, 1, 2})), start + "-1..1 is out of bounds for length 6 (cell 0)");
  EXPECT_EQ(fault_with(poly::Buffer<std::int64_t>(device, {0, 1, 0x100000002})),
            start + "1..4294967298 is out of bounds for length 6 (cell 1)");
}

TEST_F(Ragged, NoCellRunsIfRowsThatAreWrittenOverlap) {
  EXPECT_EQ(fault_text([&] { running_sums_with({0, 3, 0, 3}); }),
            "kernels.poly:23: the offsets of `sums`: range 3..0 starts after its end (cell 1)");
  EXPECT_EQ(sums.to_host(), Values(6, -1));
  EXPECT_EQ(running_sums_with({0, 6}), (Values{1, 3, 6, 10, 15, 21}));
}

TEST_F(Ragged, OffsetsAreCheckedAsAnyBufferIs) {
  const auto error_with = [&](poly::Span<const std::int32_t> offsets) {
    return error_of([&] { kernels_poly::running_sums.run(device, 2, {values, offsets}, sums); });
  };
  const std::string start = "kernel `running_sums`: the array of offsets of `values` ";
  EXPECT_EQ(error_with(values), start + "has length 6, but it needs one more than the space's 2 cells");
  EXPECT_EQ(error_with(sums.subspan(3)), start + "overlaps `sums`, and the kernel writes one of them");
  const auto* const odd = reinterpret_cast<const std::int32_t*>(reinterpret_cast<const char*>(values.data()) + 1);
  EXPECT_EQ(error_with({device, odd, 3}), start + "is misaligned: its elements need an alignment of 4 bytes");
  EXPECT_EQ(error_of([&] { kernels_poly::running_sums.run(device, 2, values, {sums, sums.subspan(3)}); }),
            "kernel `running_sums`: `sums` overlaps the array of offsets of `sums`, and the kernel writes one of them");
}

}  // namespace
