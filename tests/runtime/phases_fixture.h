#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "fixture.h"
#include "in_order.poly.h"
#include "pooled.poly.h"
#include "refilled.poly.h"

/// Those of phases.poly, under one schedule.
struct Kernels {
  using Launch = void (*)(const poly::Stream&, const poly::Space&, poly::View<const std::uint64_t> seeds,
                          poly::Span<const std::uint64_t> table, poly::View<std::uint64_t> out);

  template <const auto& kKernel>
  static constexpr Launch kLaunch = [](const poly::Stream& stream, const poly::Space& space, auto... arguments) {
    kKernel.run(stream, space, arguments...);
  };

  template <const auto& kKernel>
  static void launch_rows(const poly::Stream& stream, std::size_t cells, poly::Span<std::uint64_t> rows,
                          poly::Span<std::uint32_t> visits) {
    kKernel.run(stream, cells, {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 13}, 14, 15, rows, visits);
  }

  template <const auto& kKernel>
  static void launch_ragged(const poly::Stream& stream, const poly::Space& space, poly::Rows<std::uint64_t> rows) {
    kKernel.run(stream, space, rows);
  }

  friend std::ostream& operator<<(std::ostream& out, const Kernels& kernels) { return out << kernels.name; }

  std::string name;
  Launch walk, to_parameters, to_locals, empty_slices, bulky, limits, exits, sieves, preludes, faults_merged,
      faults_split;
  decltype(&launch_rows<in_order_poly::step>) step;
  void (*ragged)(const poly::Stream&, const poly::Space&, poly::Rows<std::uint64_t>);
};

#define KERNELS_OF(stem)                                                                       \
  Kernels {                                                                                    \
    #stem, Kernels::kLaunch<stem##_poly::walk>, Kernels::kLaunch<stem##_poly::to_parameters>,  \
        Kernels::kLaunch<stem##_poly::to_locals>, Kernels::kLaunch<stem##_poly::empty_slices>, \
        Kernels::kLaunch<stem##_poly::bulky>, Kernels::kLaunch<stem##_poly::limits>,           \
        Kernels::kLaunch<stem##_poly::exits>, Kernels::kLaunch<stem##_poly::sieves>,           \
        Kernels::kLaunch<stem##_poly::preludes>, Kernels::kLaunch<stem##_poly::faults_merged>, \
        Kernels::kLaunch<stem##_poly::faults_split>, Kernels::launch_rows<stem##_poly::step>,  \
        Kernels::launch_ragged<stem##_poly::ragged>                                            \
  }

inline const Kernels kInOrder = KERNELS_OF(in_order);

class Phases : public OnDevice, public testing::WithParamInterface<Kernels> {
 protected:
  /// None of them makes a cell fault.
  static std::vector<std::uint64_t> seeds_for(std::size_t cells) {
    std::vector<std::uint64_t> seeds = ramp<std::uint64_t>(cells);
    for (std::uint64_t& seed : seeds) seed = seed * 0x9e3779b97f4a7c15 >> 11;
    return seeds;
  }

  /// Enough cells for each lane to be refilled.
  std::size_t many() const { return device.is_cuda() ? 400001 : 1501; }

  std::vector<std::uint64_t> results_of(Kernels::Launch launch, const std::vector<std::uint64_t>& seeds) const {
    const poly::Buffer<std::uint64_t> input(device, seeds);
    poly::Buffer<std::uint64_t> out(device, seeds);
    launch(device, seeds.size(), input, table, out);
    device.synchronize();
    return out.to_host();
  }

  void expect_agreement(Kernels::Launch Kernels::* kernel, std::size_t cells) const {
    const std::vector<std::uint64_t> seeds = seeds_for(cells);
    EXPECT_TRUE(results_of(GetParam().*kernel, seeds) == results_of(kInOrder.*kernel, seeds)) << cells << " cells";
  }

  /// From the line on, since each schedule has its own copy of the file.
  std::string fault_in(Kernels::Launch launch, const std::vector<std::uint64_t>& seeds) const {
    const std::string text = fault_text([&] { results_of(launch, seeds); });
    return text.substr(text.find(':') + 1);
  }

  const poly::Buffer<std::uint64_t> table{device, seeds_for(1000)};
};
