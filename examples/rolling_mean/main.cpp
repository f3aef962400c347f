// Runs the rolling mean of rolling.poly on a noisy signal, checks every element, and then shows what a fault is like.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <random>
#include <vector>

#include "rolling.poly.h"

namespace {

constexpr std::size_t kLength = 1 << 18;
constexpr std::size_t kRadius = 10;
constexpr float kThreshold = 5.0F;
constexpr std::uint32_t kSeed = 2024;

std::vector<float> noisy_wave() {
  std::mt19937 random(kSeed);
  std::normal_distribution<float> noise(0.0F, 2.0F);
  std::vector<float> signal(kLength);
  for (std::size_t i = 0; i < kLength; ++i) signal[i] = 4.0F + std::sin(static_cast<float>(i) / 100) + noise(random);
  return signal;
}

/// The kernel's `Dice::power`.
double power_at(std::size_t at) {
  std::uint32_t hash = kSeed ^ (static_cast<std::uint32_t>(at) * 0x9E3779B9U);
  for (const std::uint32_t multiplier : {0x85EBCA6BU, 0xC2B2AE35U}) hash = (hash ^ (hash >> 15)) * multiplier;
  return 1.0 + (hash >> 8) / 16777216.0;
}

template <class Term>
double window_mean(const std::vector<float>& signal, std::size_t at, const Term& term) {
  const std::size_t begin = at - std::min(at, kRadius);
  const std::size_t end = std::min(signal.size(), at + kRadius + 1);
  double sum = 0;
  for (std::size_t i = begin; i < end; ++i) sum += term(signal[i]);
  return sum / static_cast<double>(end - begin);
}

bool is_close(float got, double wanted) { return std::abs(got - wanted) <= 1e-5 * (1 + std::abs(wanted)); }

std::size_t count_wrong(const std::vector<float>& signal, const std::vector<float>& means,
                        const std::vector<float>& powered) {
  std::size_t wrong = 0;
  for (std::size_t at = 0; at < signal.size(); ++at) {
    const double power = power_at(at);
    const auto raise = [power](double x) { return std::pow(std::abs(x), power); };
    const double mean = window_mean(signal, at, [](double x) { return x; });
    const double second = signal[at] > kThreshold ? window_mean(signal, at, raise) : 0.0;
    if (!is_close(means[at], mean) || !is_close(powered[at], second)) ++wrong;
  }
  return wrong;
}

/// Asks for an element past the end.
bool shows_a_fault(poly::Device device, const poly::Buffer<float>& data) {
  const poly::Buffer<std::size_t> at(device, {0, data.size(), 2});
  poly::Buffer<float> mean(device, at.size());
  poly::Buffer<float> powered(device, at.size());
  try {
    // On the CPU, `run` throws. On a GPU it returns at once, and the wait does.
    rolling_poly::rolling_at.run(device, poly::Space(at.size()), at, data, kSeed, mean, powered);
    device.synchronize();
  } catch (const poly::Fault& fault) {
    std::printf("A wrong index, on purpose, comes back as: %s\n", fault.what());
    return fault.cell() == 1;
  }
  return false;
}

}  // namespace

int main() try {
  const poly::Device device = poly::Device::best();
  const std::vector<float> signal = noisy_wave();

  const poly::Buffer<float> data(device, signal);
  poly::Buffer<float> mean(device, kLength);
  poly::Buffer<float> powered(device, kLength);
  rolling_poly::rolling.run(device, poly::Space(kLength), data, kSeed, mean, powered);
  const std::size_t wrong = count_wrong(signal, mean.to_host(), powered.to_host());

  const auto loud = std::count_if(signal.begin(), signal.end(), [](float x) { return x > kThreshold; });
  std::printf("Rolling mean of %zu elements, %td of them above the threshold, on %s (%s): %zu wrong\n", kLength, loud,
              device.name().c_str(), device.model().c_str(), wrong);
  return wrong == 0 && shows_a_fault(device, data) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
