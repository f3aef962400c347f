// Whether strided arguments share memory. Ranges of addresses would refuse a matrix's two halves, or its odd and even
// columns, so this solves the equation that a shared byte satisfies.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "poly/device/strides.h"

namespace poly::detail {

inline constexpr std::size_t kMaxSteps = device::kMaxAxes + device::kMaxPartAxes;

/// Finds whether `step[0] * n[0] + step[1] * n[1] + …` can lie in a range, for `0 <= n[i] <= most[i]`.
class SumSearch {
 public:
  /// Takes the terms of two footprints.
  void add(std::uint64_t step, std::uint64_t most) {
    if (step == 0 || most == 0) return;
    std::size_t at = 0;
    while (at < count_ && terms_[at].step > step) ++at;
    if (at < count_ && terms_[at].step == step) {
      terms_[at].most += most;
      return;
    }
    for (std::size_t i = count_++; i > at; --i) terms_[i] = terms_[i - 1];
    terms_[at] = {step, most};
  }

  /// The problem is hard in general. Strides so tangled that the search gives up count as reaching the range.
  bool may_reach(std::uint64_t low, std::uint64_t high) { return search(0, low, high); }

 private:
  struct Term {
    std::uint64_t step;
    std::uint64_t most;
  };

  bool search(std::size_t first, std::uint64_t low, std::uint64_t high) {
    if (low == 0 || budget_ == 0) return true;
    if (first == count_) return false;
    --budget_;

    const Term term = terms_[first];
    std::uint64_t divisor = term.step;
    std::uint64_t rest = 0;
    for (std::size_t i = first + 1; i < count_; ++i) {
      divisor = std::gcd(divisor, terms_[i].step);
      rest += terms_[i].step * terms_[i].most;
    }
    if (high / divisor * divisor < low) return false;

    const std::uint64_t least = low > rest ? (low - rest - 1) / term.step + 1 : 0;
    for (std::uint64_t n = least; n <= term.most && n * term.step <= high; ++n) {
      const std::uint64_t used = n * term.step;
      if (search(first + 1, low > used ? low - used : 0, high - used)) return true;
    }
    return false;
  }

  std::array<Term, 2 * kMaxSteps> terms_{};  ///< The largest step first, as it leaves the fewest choices.
  std::size_t count_ = 0;
  std::uint32_t budget_ = 1 << 20;
};

/// The bytes that an argument's elements take.
struct Footprint {
  std::uint64_t start = 0;                        ///< The lowest address.
  std::uint64_t element_size = 0;                 ///< Zero if there are no bytes.
  std::array<std::uint64_t, kMaxSteps> steps{};   ///< In bytes, and all upwards.
  std::array<std::uint64_t, kMaxSteps> counts{};  ///< Of steps: one fewer than of elements.
  std::size_t rank = 0;

  void add(std::uint64_t step, std::uint64_t count) {
    steps[rank] = step;
    counts[rank++] = count;
  }

  std::uint64_t last() const {
    return std::inner_product(steps.begin(), steps.begin() + rank, counts.begin(), start + element_size - 1);
  }
};

inline bool may_overlap(const Footprint& a, const Footprint& b) {
  if (a.element_size == 0 || b.element_size == 0 || a.last() < b.start || b.last() < a.start) return false;
  // Steps up from the start of `a` and down from the end of `b` must meet, give or take the bytes within elements.
  SumSearch search;
  for (const Footprint* each : {&a, &b}) {
    for (std::size_t axis = 0; axis < each->rank; ++axis) search.add(each->steps[axis], each->counts[axis]);
  }
  const std::uint64_t distance = b.last() - a.start;
  const std::uint64_t slack = a.element_size + b.element_size - 2;
  return search.may_reach(distance > slack ? distance - slack : 0, distance);
}

/// Whether two cells have a byte in common.
inline bool may_overlap_itself(const Footprint& footprint) {
  if (footprint.element_size == 0) return false;
  // They differ first along `axis`, by at least one step; along later axes, by any number of steps either way.
  for (std::size_t axis = 0; axis < footprint.rank; ++axis) {
    if (footprint.counts[axis] == 0) continue;
    SumSearch search;
    search.add(footprint.steps[axis], footprint.counts[axis] - 1);
    std::uint64_t reach = 0;
    for (std::size_t later = axis + 1; later < footprint.rank; ++later) {
      search.add(footprint.steps[later], 2 * footprint.counts[later]);
      reach += footprint.steps[later] * footprint.counts[later];
    }
    const std::uint64_t slack = footprint.element_size - 1;
    if (reach + slack < footprint.steps[axis]) continue;
    const std::uint64_t high = reach + slack - footprint.steps[axis];
    if (search.may_reach(high > 2 * slack ? high - 2 * slack : 0, high)) return true;
  }
  return false;
}

}  // namespace poly::detail
