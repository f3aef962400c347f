#include <array>
#include <cstddef>
#include <cstdint>

#include "fixture.h"
#include "records.poly.h"

namespace {

using namespace records_poly;
using poly::Buffer;
using Records = OnDevice;
using Size = Option_Tuple_f32_u8;

TEST_F(Records, EnumsAndStructsCrossBothWays) {
  Buffer<Shape> shapes(device, {Shape::Ball({5, {0, 0}}), Shape::Slab(3, 4.5), Shape::Floor()});
  Buffer<Size> sizes(device, 3);
  grow.run(device, 3, shapes, Ball(2, {7, 8}), Sign::Minus, sizes);

  const std::vector<Shape> grown = shapes.to_host();
  EXPECT_EQ(grown[0].as_ball(), Ball(3, {7, 8}));
  EXPECT_EQ(grown[1].as_slab().height, 4.5);
  EXPECT_EQ(grown[2].tag, Shape::Tag::Floor);
  EXPECT_EQ(sizes.to_host(), (std::vector<Size>{Size::Some({3, 0}), Size::Some({4.5, 3}), Size::None()}));
  EXPECT_EQ(error_of([&] { grown[2].as_ball(); }), "the value is not `Shape::Ball`");
}

TEST_F(Records, FieldsOfNoSizeKeepTheirAlignment) {
  static_assert(sizeof(Sparse) == 16 && offsetof(Sparse, second) == 8);
  Buffer<Sparse> values(device, {Sparse(1, 2, true), Sparse(3, 4, false)});
  swap_fields.run(device, 2, values);
  EXPECT_EQ(values.to_host(), (std::vector<Sparse>{{2, 1, false}, {4, 3, true}}));
}

TEST_F(Records, NeedNoMoreThanTheirOwnAlignment) {
  using Four = std::array<std::uint32_t, 4>;
  const auto at = [&](Buffer<std::uint32_t>& words, std::size_t offset) {
    return poly::Span<Four>(device, reinterpret_cast<Four*>(words.data() + offset), 2);
  };
  for (const std::uint32_t offset : {0, 1, 2, 4}) {
    for (const bool moves_table : {false, true}) {
      Buffer<std::uint32_t> table(device, std::vector<std::uint32_t>(12, 100));
      Buffer<std::uint32_t> own(device, ramp<std::uint32_t>(12));
      const std::uint32_t first = moves_table ? 0 : offset;
      turn_and_add.run(device, 2, at(table, offset - first), at(own, first));
      EXPECT_EQ(at(own, first).to_host()[1], (Four{first + 105, first + 106, first + 107, first + 104}));
    }
  }
}

TEST_F(Records, AnEnumsetsMembersWidenAndNarrow) {
  const Buffer<MouseSight> seen(device, {MouseSight::Wall(), MouseSight::Mouse(4)});
  Buffer<Sight> widened(device, 2);
  Buffer<HawkSight> by_hawk(device, 2);
  share.run(device, 2, seen, widened, by_hawk);
  EXPECT_EQ(widened.to_host(), (std::vector<Sight>{Sight::Wall(), MouseSight::Mouse(4)}));
  EXPECT_EQ(by_hawk.to_host(), (std::vector<HawkSight>{HawkSight::Hawk(9), HawkSight::Mouse(4)}));
  EXPECT_EQ(HawkSight::narrow(Sight::Mouse(4)), HawkSight::Mouse(4));
  EXPECT_FALSE(HawkSight::narrow(Sight::Wall()));
}

}  // namespace
