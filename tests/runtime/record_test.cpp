#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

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

TEST_F(Records, EachReprHasRustsLayout) {
  static_assert(sizeof(Edge) == sizeof(int) && sizeof(Ticks) == 2);
  static_assert(sizeof(Step) == 8 && offsetof(Step, payload.jump.to) == 4 && offsetof(Step, payload.wait._0) == 2);
  Buffer<Step> steps(device, {Step::Jump(3, 70'000), Step::Wait(4), Step::Stop()});
  advance.run(device, 3, steps, Edge::Tile, Ticks(600));
  const std::vector<Step> after = steps.to_host();
  EXPECT_EQ(after, (std::vector<Step>{Step::Jump(4, 70'005), Step::Stop(), Step::Wait(600)}));
  EXPECT_EQ(after[2].tag, Step::Tag::Wait);
  EXPECT_EQ(after[2].as_wait(), 600);
}

TEST_F(Records, AlignPadsATypeAndIsChecked) {
  static_assert(sizeof(Gauge) == 16 && offsetof(Gauge, payload) == 2);
  static_assert(alignof(Tank) == 32 && offsetof(Tank, gauge) == 16);
  Buffer<Tank> tanks(device, {Tank{1, Gauge::Level(5)}, Tank{2, Gauge::Unread()}});
  const Tank full{0, Gauge::Level(900)};
  top_up.run(device, 2, full, tanks);
  EXPECT_EQ(tanks.to_host(), (std::vector<Tank>{{1, Gauge::Level(5)}, {2, Gauge::Level(900)}}));
  auto* const astray = reinterpret_cast<Tank*>(reinterpret_cast<char*>(tanks.data()) + 16);
  EXPECT_THROW(top_up.run(device, 1, full, poly::Span<Tank>(device, astray, 1)), poly::Error);
}

template <class Kernel, class = void>
constexpr bool kHasSafeRun = false;
template <class Kernel>
constexpr bool kHasSafeRun<Kernel, std::void_t<decltype(&Kernel::run)>> = true;

TEST_F(Records, AnUnsafeKernelRunsOnlyUnchecked) {
  static_assert(kHasSafeRun<advance_kernel> && !kHasSafeRun<peek_kernel>);
  const Buffer<std::uint32_t> table(device, ramp<std::uint32_t>(4));
  Buffer<std::uint32_t> out(device, 1);
  peek.run_unchecked(device, 1, table, 3, out);
  EXPECT_EQ(out.to_host()[0], 3U);
}

/// `At(8)`, under any tag.
template <class Member>
Member with_tag(Hit::Tag tag) {
  Member member = Member::At(8);
  member.tag = static_cast<typename Member::Tag>(tag);
  return member;
}

TEST_F(Records, AMemberWithAnotherMembersTagFaultsWhereverItIsUsed) {
  using Held = Option_Array_Near_1;
  constexpr std::uint32_t kWays = 12;
  for (const Hit::Tag tag : {Hit::Tag::At, Hit::Tag::Within}) {
    const Buffer<Near> near(device, std::vector{with_tag<Near>(tag)});
    const Buffer<Held> held(device, std::vector{Held::Some({with_tag<Near>(tag)})});
    const Buffer<Exact> exact(device, std::vector{with_tag<Exact>(tag)});
    for (std::uint32_t way = 0; way <= kWays; ++way) {
      Buffer<std::uint32_t> out(device, std::vector{0U});
      const std::string error = error_of([&] {
        way == kWays ? sort_by_member.run(device, 1, near, out)
                     : use_member.run(device, 1, way, near, held, exact, out);
        EXPECT_EQ(out.to_host()[0], 1U) << way;
      });
      EXPECT_NE(error.find(tag == Hit::Tag::At ? "no error" : "invalid enum tag 2"), std::string::npos) << way << error;
    }
  }
}

}  // namespace
