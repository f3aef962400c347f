// Sends photons through a slab, and checks the shares that it reflects and transmits against van de Hulst's tables.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <vector>

#include "transport.poly.h"

namespace {

using transport_poly::Fate;

constexpr std::size_t kPhotons = std::size_t{1} << 22;

/// Whether the share of photons with that fate is within four standard errors of what is expected.
bool check(const char* name, const std::vector<Fate>& fates, Fate fate, double expected) {
  const double share = static_cast<double>(std::count(fates.begin(), fates.end(), fate)) / kPhotons;
  const double standard_error = std::sqrt(expected * (1 - expected) / kPhotons);
  const bool agrees = std::abs(share - expected) < 4 * standard_error;
  std::printf("%-11s %.5f +- %.5f, in the tables %.5f%s\n", name, share, standard_error, expected,
              agrees ? "" : " WRONG");
  return agrees;
}

}  // namespace

int main() try {
  const poly::Device device = poly::Device::best();
  const transport_poly::Slab slab{/*thickness=*/2, /*albedo=*/0.9F, /*anisotropy=*/0.75F};
  poly::Buffer<Fate> results(device, kPhotons);
  transport_poly::follow.run(device, poly::Space(kPhotons), slab, /*seed=*/1, results);

  const std::vector<Fate> fates = results.to_host();
  std::printf("%zu photons on %s (%s)\n", kPhotons, device.name().c_str(), device.model().c_str());
  // H. C. van de Hulst, Multiple Light Scattering, volume 2 (1980), table 35.
  bool all_agree = check("reflected", fates, Fate::Reflected, 0.09739);
  all_agree &= check("transmitted", fates, Fate::Transmitted, 0.66096);
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
