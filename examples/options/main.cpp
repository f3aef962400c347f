// Prices a book of options by simulation, and checks each price against its closed form.
//   [mpirun -n RANKS] options [FILE]
// The ranks share the paths. FILE gets every payoff, path after path, as raw floats: the same for any number of ranks.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "options.poly.h"
#include "ranks.h"

namespace {

using options_poly::Contract;

constexpr std::size_t kPaths = 1 << 17;
constexpr std::uint64_t kSeed = 7;
constexpr std::uint32_t kSteps = 12;
constexpr double kSpot = 100;
constexpr double kRate = 0.05;
constexpr double kVolatility = 0.2;  // Over the contracts' life of one year.
constexpr double kVariance = kVolatility * kVolatility;
constexpr double kDrift = kRate - kVariance / 2;

double normal_below(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

/// The value today of a call on a price whose logarithm is normal.
double lognormal_call(double mean, double variance, double strike) {
  const double d = (mean - std::log(strike)) / std::sqrt(variance);
  const double above = std::exp(mean + variance / 2) * normal_below(d + std::sqrt(variance));
  return std::exp(-kRate) * (above - strike * normal_below(d));
}

double call(double spot, double strike) { return lognormal_call(std::log(spot) + kDrift, kVariance, strike); }
double put(double strike) { return call(kSpot, strike) - kSpot + strike * std::exp(-kRate); }

double digital(double strike) {
  return std::exp(-kRate) * normal_below((std::log(kSpot / strike) + kDrift) / kVolatility);
}

double geometric_asian(double strike) {
  const double n = kSteps;
  return lognormal_call(std::log(kSpot) + kDrift * (n + 1) / (2 * n), kVariance * (n + 1) * (2 * n + 1) / (6 * n * n),
                        strike);
}

/// A call, less its mirror image in the barrier.
double down_and_out(double strike, double barrier) {
  return call(kSpot, strike) -
         std::pow(barrier / kSpot, 2 * kDrift / kVariance) * call(barrier * barrier / kSpot, strike);
}

struct Entry {
  const char* name;
  Contract contract;
  double exact;
};

/// Prints the mean of one column of `values`, and says whether it is within four standard errors of the closed form.
bool report(const Entry& entry, const std::vector<float>& values, std::size_t column, std::size_t columns) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = column; i < values.size(); i += columns) {
    sum += values[i];
    squares += static_cast<double>(values[i]) * values[i];
  }
  const double mean = sum / kPaths;
  const double error = std::sqrt((squares / kPaths - mean * mean) / kPaths);
  const bool agrees = std::abs(mean - entry.exact) < 4 * error && error < 0.01 * entry.exact;
  std::printf("%-22s %8.4f +- %.4f, closed form %8.4f%s\n", entry.name, mean, error, entry.exact,
              agrees ? "" : " WRONG");
  return agrees;
}

void save(const std::vector<float>& values, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size() * sizeof(float)));
  if (!file.flush()) throw std::runtime_error("can't write " + path);
}

bool price(const Ranks& ranks, const char* payoffs_file) {
  const std::vector<Entry> entries = {
      {"call at 100", Contract::Call(100), call(kSpot, 100)},
      {"put at 105", Contract::Put(105), put(105)},
      {"digital at 110", Contract::Digital(110), digital(110)},
      {"Asian at 100", Contract::Asian(100), geometric_asian(100)},
      {"call at 100, out at 90", Contract::DownAndOut({100, 90}), down_and_out(100, 90)},
  };
  std::vector<Contract> contracts;
  contracts.reserve(entries.size());
  for (const Entry& entry : entries) contracts.push_back(entry.contract);

  const poly::Device device = ranks.device();
  const Share paths = ranks.share_of(ranks.rank(), kPaths);
  std::printf("rank %d of %d: %zu paths from %zu on %s (%s)\n", ranks.rank(), ranks.size(), paths.count, paths.first,
              device.name().c_str(), device.model().c_str());
  std::fflush(stdout);

  const options_poly::Market market(kSpot, kRate, kVolatility, 1, kSteps);
  const poly::Buffer<Contract> book(device, contracts);
  poly::Buffer<float> value(device, book.size() * paths.count);
  options_poly::simulate.run(device, poly::Space(book.size(), paths.count), market, kSeed, paths.first, book, value);
  const std::vector<float> values = ranks.gather(value.to_host(), kPaths, book.size());
  if (ranks.rank() != 0) return true;

  if (payoffs_file != nullptr) save(values, payoffs_file);
  bool all_agree = true;
  for (std::size_t i = 0; i < entries.size(); ++i) all_agree &= report(entries[i], values, i, entries.size());
  return all_agree;
}

}  // namespace

int main(int argc, char** argv) {
  const Ranks ranks;
  try {
    return price(ranks, argc > 1 ? argv[1] : nullptr) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    ranks.abort();
    return 1;
  }
}
