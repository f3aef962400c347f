// Flies comets on orbits from round to very narrow, and checks where each ends against Kepler's equation.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <random>
#include <vector>

#include "orbits.poly.h"

namespace {

using Comet = std::array<double, 4>;

constexpr std::size_t kComets = 20'000;
constexpr double kDuration = 10;

/// An ellipse whose long half axis is `axis`. At time 0, the comet is at its nearest to the sun.
struct Orbit {
  double axis;
  double eccentricity;

  Comet at(double time) const {
    const double rate = std::pow(axis, -1.5);
    // Solves Kepler's equation by bisection.
    double anomaly = rate * time;
    for (double reach = 1; reach > 1e-15; reach /= 2) {
      anomaly += anomaly - eccentricity * std::sin(anomaly) < rate * time ? reach : -reach;
    }
    const double short_axis = axis * std::sqrt(1 - eccentricity * eccentricity);
    const double turning = rate / (1 - eccentricity * std::cos(anomaly));
    return {axis * (std::cos(anomaly) - eccentricity), short_axis * std::sin(anomaly),
            -axis * std::sin(anomaly) * turning, short_axis * std::cos(anomaly) * turning};
  }
};

}  // namespace

int main() try {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> axes(0.5, 3);
  std::uniform_real_distribution<double> eccentricities(0, 0.95);
  std::vector<Orbit> orbits;
  std::vector<Comet> starts;
  while (orbits.size() < kComets) {
    orbits.push_back({axes(random), eccentricities(random)});
    starts.push_back(orbits.back().at(0));
  }

  const poly::Device device = poly::Device::best();
  poly::Buffer<Comet> comets(device, starts);
  poly::Buffer<std::uint32_t> steps(device, kComets);
  orbits_poly::fly.run(device, poly::Space(kComets), kDuration, /*tolerance=*/1e-10, comets, steps);

  const std::vector<Comet> ends = comets.to_host();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < kComets; ++i) {
    const Comet expected = orbits[i].at(kDuration);
    if (!(std::hypot(ends[i][0] - expected[0], ends[i][1] - expected[1]) < 1e-5)) ++wrong;
  }
  const std::vector<std::uint32_t> counts = steps.to_host();
  const auto [fewest, most] = std::minmax_element(counts.begin(), counts.end());
  std::printf("%zu comets took %u to %u steps on %s (%s): %zu ended in the wrong place\n", kComets, *fewest, *most,
              device.name().c_str(), device.model().c_str(), wrong);
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
