// Grids, and structs of buffers. Without a GPU, their tiles, phases and teams run on emulated warps.
#include <cstddef>
#include <cstdint>
#include <random>
#include <tuple>
#include <vector>

#include "fixture.h"
#include "grids.poly.h"

namespace {

class Grids : public OnDevice {
 protected:
  using Words = std::vector<std::uint32_t>;
  using Buffer = poly::Buffer<std::uint32_t>;

  Words random_words(std::size_t count) {
    Words words(count);
    for (std::uint32_t& word : words) word = random();
    return words;
  }

  /// What `planes` leaves in the first `limit` cells. With a depth of 1, `rows` leaves the same.
  static Words stencil_of(const Words& u, const poly::Space& shape, const poly::Space& space, std::size_t limit) {
    const std::size_t width = shape.width();
    const std::size_t height = shape.height();
    const std::size_t depth = shape.depth();
    const auto at = [&](std::size_t z, std::size_t y, std::size_t x) { return u[(z * height + y) * width + x]; };
    Words out(space.size());
    for (std::size_t cell = 0; cell < limit; ++cell) {
      const std::size_t x = cell % space.width();
      const std::size_t y = cell / space.width() % space.height();
      const std::size_t z = cell / space.width() / space.height();
      out[cell] = at(std::min(z == 0 ? 0 : z - 1, depth - 1), std::min(y, height - 1), std::min(x + 2, width - 1)) +
                  3 * at((z + 1) % depth, (y + 2 * height - 2) % height, (x + width - 1) % width);
    }
    return out;
  }

  std::minstd_rand random{7};
};

TEST_F(Grids, TilesRunEachCellOnce) {
  // The last of each kind is large enough for a GPU to take columns.
  std::vector<poly::Space> spaces = {{70, 9, 14}, {3, 70, 13}, {17, 13, 20}, {2, 2, 2}, {45, 23, 1}, {4, 90, 1}};
  if (device.is_cuda()) spaces.insert(spaces.end(), {{201, 99, 123}, {2001, 1203, 1}});
  for (const poly::Space& space : spaces) {
    for (const int trial : {0, 1, 2, 3}) {
      const auto near = [&](std::size_t extent) {
        return trial < 2 || extent < 3 ? extent : extent - 2 + random() % 5;
      };
      const poly::Space shape = {near(space.width()), near(space.height()), near(space.depth())};
      const Words words = random_words(shape.size());
      const bool is_reversed = trial == 3;
      const Buffer u(device, is_reversed ? Words(words.rbegin(), words.rend()) : words);
      poly::View view(u, shape);
      if (is_reversed) view = view.reversed(poly::Axis::X).reversed(poly::Axis::Y).reversed(poly::Axis::Z);
      const std::size_t limit = trial == 1 ? space.size() * 2 / 3 : space.size();
      const poly::Scalar<std::size_t> most(device, limit);
      Buffer out(device, space.size());
      if (space.depth() == 1) {
        grids_poly::rows.run(device, poly::limit(space, most), view, out);
      } else {
        grids_poly::planes.run(device, poly::limit(space, most), view, out);
      }
      ASSERT_EQ(out.to_host(), stencil_of(words, shape, space, limit)) << space.to_string() << ", trial " << trial;
    }
  }
}

TEST_F(Grids, TheBorderKeepsItsChecks) {
  const Buffer u(device, 40 * 40);
  Buffer out(device, 40 * 40);
  const auto fault =
      fault_of(device, [&] { grids_poly::careless.run(device, {40, 40}, poly::grid_of(u, {40, 40}), out); });
  ASSERT_TRUE(fault.has_value());
  EXPECT_NE(std::string(fault->what()).find("grids.poly:19: index 40 is out of bounds for length 40 (cell 1565)"),
            std::string::npos)
      << fault->what();
}

TEST_F(Grids, WrongViewsAreRefused) {
  Buffer u(device, 12);
  Buffer out(device, 4);
  const auto error_with = [&](const poly::View<const std::uint32_t>& view, poly::Span<std::uint32_t> written) {
    return error_of([&] { grids_poly::rows.run(device, 4, view, written); });
  };
  EXPECT_EQ(error_with(u, out), "kernel `rows`: `u` has no shape, but is a grid: give it one, as with `poly::grid_of`");
  EXPECT_EQ(error_with(poly::grid_of(u, {2, 3, 2}), out), "kernel `rows`: `u` has more axes than its grid's 2");
  EXPECT_EQ(error_with({u, {4, 4}, {1, 4, 0}}, out),
            "kernel `rows`: `u` has length 12, but its shape and strides reach outside that");
  EXPECT_EQ(error_with(poly::grid_of(u, {3, 4}), u.subspan(8)),
            "kernel `rows`: `u` overlaps `out`, and the kernel writes one of them");
  EXPECT_EQ(error_with({u, {4, 2}, {1, 8, 0}}, u.subspan(4, 4)), "no error");
  EXPECT_EQ(error_of([&] { poly::grid_of(u, {5, 2}); }), "a grid of 10 elements can't be made of 12");
}

TEST_F(Grids, AStructOfBuffersLastsThroughPhases) {
  const Buffer steps(device, random_words(7));
  const Buffer field(device, random_words(12));
  const poly::Scalar<std::uint32_t> gain(device, 5);
  const Words states = random_words(3000);
  const auto results_of = [&](const auto& kernel) {
    Buffer tallies(device, 8);
    Buffer state(device, states);
    const auto tallies_at = [&](std::size_t first) {
      return grids_poly::Tallies{tallies.subspan(first, 2), poly::grid_of(tallies.subspan(first + 2, 2), {2, 1})};
    };
    const grids_poly::World near = {steps, poly::grid_of(field, {3, 4}), gain, true, tallies_at(0)};
    grids_poly::World far = {steps.subspan(2), near.field.transposed().reversed(poly::Axis::X), gain, false,
                             tallies_at(4)};
    kernel.run(device, states.size(), near, far, state);
    far.steps = tallies;
    EXPECT_NE(error_of([&] {
                kernel.run(device, states.size(), near, far, state);
              }).find("`near.tallies.counts` overlaps `far.steps`"),
              std::string::npos);
    return std::tuple(state.to_host(), tallies.to_host());
  };
  const auto [in_order, tallies] = results_of(grids_poly::walk);
  EXPECT_NE(in_order, states);
  EXPECT_EQ(tallies[0] + tallies[1] + tallies[4] + tallies[5], states.size());
  EXPECT_EQ(results_of(grids_poly::walk_pooled), std::tuple(in_order, tallies));
}

TEST_F(Grids, ACellMayExchangeItsGrids) {
  Buffer even(device, 2000);
  Buffer odd(device, 2000);
  grids_poly::alternate.run_unchecked(device, 2000, even, odd);
  const Words evens = even.to_host();
  const Words odds = odd.to_host();
  for (std::size_t x = 0; x < 2000; ++x)
    ASSERT_EQ(std::tuple(evens[x], odds[x]), std::tuple((x % 23 + 1) / 2, x % 23 / 2));
}

TEST_F(Grids, ATeamWritesThroughThemOnce) {
  const Buffer rows(device, Words(5 * 100, 3));
  Buffer counts(device, 1);
  Buffer by_place(device, 2);
  Buffer sums(device, 5);
  grids_poly::tally.run_unchecked(device, 5, rows, {counts, poly::grid_of(by_place, {2, 1})}, sums);
  EXPECT_EQ(counts.to_host(), Words{5});
  EXPECT_EQ(by_place.to_host(), (Words{0, 500}));
  EXPECT_EQ(sums.to_host(), Words(5, 300));
}

}  // namespace
