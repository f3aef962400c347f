// Launches generated kernels through their stubs. Standard input has one job after another:
//   KERNEL WIDTH HEIGHT SAMPLES, and then for each sample whether it should fault and its row of input.
// For each, a line of output has how often the route changes from cell to cell, first in the order of the space and
// then in the order in which they started; how often emulated warps refilled a lane, paused a cell and moved one; and
// then every sample's result, or a word for what went wrong.
#pragma once

#include <poly/poly.h>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#ifdef POLY_TEST_WARPS
#include <poly/entry/test_warps.h>
#endif

namespace differential {

using Words = std::vector<std::uint64_t>;

struct Sample {
  bool should_fault = false;
  std::string result = "fault";
};

struct Job {
  poly::Space space;
  std::vector<Sample> samples;
  Words inputs;  ///< A row for each sample.
};

struct Buffers {
  Buffers(const poly::Device& device, const Words& rows, const std::vector<std::uint16_t>& chosen, const Words& first)
      : inputs(device, rows),
        picks(device, chosen),
        clock(device, 1),
        visits(device, chosen.size()),
        tickets(device, chosen.size()),
        routes(device, chosen.size()),
        out(device, first),
        joined(device, 0),
        kept(device, 2 * chosen.size()),
        kept_count(device, 0) {}

  poly::Buffer<std::uint64_t> inputs;
  poly::Buffer<std::uint16_t> picks;  ///< Each cell's sample.
  poly::Buffer<std::uint32_t> clock;
  poly::Buffer<std::uint32_t> visits;
  poly::Buffer<std::uint32_t> tickets;
  poly::Buffer<std::uint8_t> routes;
  poly::Buffer<std::uint64_t> out;
  poly::Scalar<std::uint64_t> joined;
  poly::Buffer<std::uint64_t> kept;
  poly::Scalar<std::uint64_t> kept_count;
};

/// The tree of the generator's `join_cells`.
inline std::uint64_t join_cells(const std::uint64_t* values, std::size_t count) {
  if (count == 1) return values[0];
  std::size_t half = 1;
  while (2 * half < count) half *= 2;
  const std::uint64_t left = join_cells(values, half);
  return ((left << 7U | left >> 57U) ^ 1U) + join_cells(values + half, count - half) * 17;
}

inline bool are_joins_right(const Buffers& all) {
  const Words out = all.out.to_host();
  Words expected;
  for (const std::uint64_t value : out) {
    if (value % 3 != 0) expected.push_back(value);
    if (value % 3 == 2) expected.push_back(~value);
  }
  Words kept = all.kept.to_host();
  kept.resize(all.kept_count.to_host());
  return kept == expected && all.joined.to_host() == join_cells(out.data(), out.size());
}

/// False if what it reduced or appended doesn't follow from `out`.
using Launch = bool (*)(const poly::Device&, const poly::Space&, Buffers&);

template <const auto& kKernel, bool kHasJoins>
bool launch(const poly::Device& device, const poly::Space& space, Buffers& all) {
  const auto run = [&](auto&&... joined) {
    kKernel.run(device, space, all.inputs, all.picks, all.picks, all.picks, all.clock, all.visits, all.tickets,
                all.routes, all.out, joined...);
  };
  if constexpr (kHasJoins) {
    run(all.joined, poly::Counted(all.kept, all.kept_count));
  } else {
    run();
  }
  return !kHasJoins || are_joins_right(all);
}

struct Changes {
  std::size_t by_index = 0;
  std::size_t by_ticket = 0;
};

inline Changes count_changes(const std::vector<std::uint8_t>& routes, const std::vector<std::uint32_t>& tickets) {
  std::vector<std::uint8_t> in_turn(routes.size());
  for (std::size_t i = 0; i < routes.size(); ++i) in_turn[tickets[i] % routes.size()] = routes[i];
  Changes changes;
  for (std::size_t i = 1; i < routes.size(); ++i) {
    changes.by_index += routes[i] != routes[i - 1] ? 1 : 0;
    changes.by_ticket += in_turn[i] != in_turn[i - 1] ? 1 : 0;
  }
  return changes;
}

/// Each of the `chosen` samples gets one cell or more of `space`, at random. Sets their results, unless that faults.
inline Changes run_together(const poly::Device& device, Launch kernel, const poly::Space& space, Job& job,
                            const std::vector<std::uint16_t>& chosen) {
  std::vector<std::uint16_t> picks = chosen;
  std::minstd_rand random(chosen.size());
  while (picks.size() < space.size()) picks.push_back(chosen[random() % chosen.size()]);
  Words first_out(picks.size());
  std::iota(first_out.begin(), first_out.end(), 1);

  Buffers buffers(device, job.inputs, picks, first_out);
  bool has_joined = false;
  try {
    has_joined = kernel(device, space, buffers);
    device.synchronize();
  } catch (const poly::Fault&) {
    return {};
  }
  const Words out = buffers.out.to_host();
  const std::vector<std::uint32_t> visits = buffers.visits.to_host();
  Words results(job.samples.size());
  for (std::size_t i = 0; i < picks.size(); ++i) {
    std::string& said = job.samples[picks[i]].result;
    const std::uint64_t result = out[i] ^ first_out[i];
    if (i < chosen.size()) {
      results[picks[i]] = result;
      said = std::to_string(result);
    }
    if (result != results[picks[i]]) said = "several-results";
    if (!has_joined) said = "wrongly-joined";
    if (visits[i] != 1) said = visits[i] == 0 ? "a-lost-cell" : "a-repeated-cell";
  }
  return count_changes(buffers.routes.to_host(), buffers.tickets.to_host());
}

/// A fault ends a launch, so a sample that should fault has one to itself. A fault in the launch of the others counts
/// for all of them, as it may come of their running together.
inline Changes run_job(const poly::Device& device, Launch kernel, Job& job) {
  std::vector<std::uint16_t> all(job.samples.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::uint16_t> sound;
  for (const std::uint16_t sample : all) {
    if (job.samples[sample].should_fault) {
      run_together(device, kernel, poly::Space(1), job, {sample});
    } else {
      sound.push_back(sample);
    }
  }
  // This one must fault too, with threads leaving in the middle of their tiles.
  if (sound.size() < all.size()) run_together(device, kernel, job.space, job, all);
  return sound.empty() ? Changes() : run_together(device, kernel, job.space, job, sound);
}

inline void print_tally() {
#ifdef POLY_TEST_WARPS
  const auto tally = std::exchange(poly::device::warp::tally, {});
  std::cout << ' ' << tally.refills << ' ' << tally.pauses << ' ' << tally.moves;
#else
  std::cout << " 0 0 0";
#endif
}

inline void serve(const char* device_name, std::size_t row, const std::map<std::string, Launch>& kernels) {
  const poly::Device device = poly::Device::named(device_name);
  std::string name;
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t count = 0;
  while (std::cin >> name >> width >> height >> count) {
    Job job = {poly::Space(width, height), std::vector<Sample>(count), {}};
    for (Sample& sample : job.samples) {
      std::cin >> sample.should_fault;
      for (std::size_t i = 0; i < row; ++i) std::cin >> job.inputs.emplace_back();
    }
    const Changes changes = run_job(device, kernels.at(name), job);
    std::cout << changes.by_index << ' ' << changes.by_ticket;
    print_tally();
    for (const Sample& sample : job.samples) std::cout << ' ' << sample.result;
    std::cout << '\n' << std::flush;
  }
}

}  // namespace differential
