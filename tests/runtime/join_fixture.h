#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <vector>

#include "fixture.h"
#include "joins.poly.h"

/// What the kernels that call `tally` give.
struct Tallies {
  std::uint32_t mixed = 0;
  float total = 0;
  std::vector<std::uint32_t> odd;
  std::vector<std::uint16_t> digits;

  bool operator==(const Tallies& other) const {
    return mixed == other.mixed && total == other.total && odd == other.odd && digits == other.digits;
  }

  friend std::ostream& operator<<(std::ostream& out, const Tallies& tallies) {
    return out << tallies.mixed << ", " << std::hexfloat << tallies.total << ", " << tallies.odd.size() << " odd, "
               << tallies.digits.size() << " digits";
  }
};

/// The tree, as the language defines it.
template <class T, class Op>
T join_tree(const T* values, std::size_t count, const Op& op) {
  if (count <= 1) return count == 0 ? T() : values[0];
  std::size_t left = 1;
  while (2 * left < count) left *= 2;
  return op(join_tree(values, left, op), join_tree(values + left, count - left, op));
}

inline Tallies expected_tallies(const std::vector<std::uint32_t>& seeds) {
  Tallies all;
  std::vector<std::uint32_t> mixed;
  std::vector<float> totals;
  for (const std::uint32_t seed : seeds) {
    float total = 0;
    for (std::uint32_t left = seed % 1000, round = 0; round < seed % 23; left /= 10, ++round) {
      if (left % 4 != 0) all.digits.push_back(static_cast<std::uint16_t>(left % 10));
      total += 0.1F;
    }
    if (seed % 2 == 1) all.odd.push_back(seed);
    mixed.push_back(seed << 2U | 1U);
    totals.push_back(seed % 2 == 1 ? total + 1.0F / static_cast<float>(seed) : total);
  }
  all.mixed =
      join_tree(mixed.data(), mixed.size(), [](std::uint32_t a, std::uint32_t b) { return a * 31 + b * 17 + 5; });
  all.total = join_tree(totals.data(), totals.size(), [](float a, float b) { return a + b; });
  return all;
}

/// None of them causes a fault.
inline std::vector<std::uint32_t> join_seeds(std::size_t cells) {
  std::vector<std::uint32_t> seeds = ramp<std::uint32_t>(cells);
  for (std::uint32_t& seed : seeds) seed = ((seed + 1) * 0x9e3779b9U >> 7U) + 100;
  return seeds;
}

/// They start as what no launch leaves.
struct TallyBuffers {
  TallyBuffers(poly::Device device, std::size_t cells)
      : mixed(device, 2),
        total(device, -1),
        odd(device, cells),
        odd_count(device, 99999999),
        digits(device, 3 * cells),
        digit_count(device, 99999999) {}

  Tallies to_host() const {
    Tallies found = {mixed.to_host(), total.to_host(), odd.to_host(), digits.to_host()};
    found.odd.resize(odd_count.to_host());
    found.digits.resize(digit_count.to_host());
    return found;
  }

  poly::Scalar<std::uint32_t> mixed;
  poly::Scalar<float> total;
  poly::Buffer<std::uint32_t> odd;
  poly::Scalar<std::uint64_t> odd_count;
  poly::Buffer<std::uint16_t> digits;
  poly::Scalar<std::uint64_t> digit_count;
};

struct JoinPlan {
  template <const auto& kKernel>
  static void launch(const poly::Stream& stream, const poly::Cells& cells, poly::View<const std::uint32_t> seeds,
                     TallyBuffers& out) {
    kKernel.run(stream, cells, seeds, out.mixed, out.total, {out.odd, out.odd_count}, {out.digits, out.digit_count});
  }

  friend std::ostream& operator<<(std::ostream& out, const JoinPlan& plan) { return out << plan.name; }

  const char* name;
  decltype(&launch<joins_poly::packed>) run;
};

class JoinPlans : public OnDevice, public testing::WithParamInterface<JoinPlan> {
 protected:
  Tallies tallies_of(const std::vector<std::uint32_t>& seeds) const {
    TallyBuffers out(device, seeds.size());
    GetParam().run(device, seeds.size(), poly::Buffer<std::uint32_t>(device, seeds), out);
    return out.to_host();
  }
};
