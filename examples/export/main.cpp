// Sums the losses of many samples with a Poly kernel and then, on a GPU, with the hand-written one in reduce.cu.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

#include "loss.poly.h"
#include "reduce.h"

namespace {

constexpr std::uint32_t kSamples = 60'000;

/// Each prediction is 2 too high, which the three losses make 2, 2 and 1.5.
std::vector<loss_poly::Sample> make_samples() {
  std::vector<loss_poly::Sample> samples;
  for (std::uint32_t i = 0; i < kSamples; ++i) {
    const auto x = static_cast<float>(i % 100);
    const float prediction = i % 2 == 0 ? x + 9 : 2 * x;
    samples.push_back({{x, 1, 2, 3}, prediction - 2, i % 2, static_cast<loss_poly::Loss>(i % 3)});
  }
  return samples;
}

bool is_right(const char* how, double total) {
  const double wanted = kSamples / 3.0 * 5.5;
  std::printf("%s: the loss is %g, and should be %g\n", how, total, wanted);
  return total == wanted;
}

}  // namespace

int main() try {
  const poly::Device device = poly::Device::best();
  const poly::Buffer<loss_poly::Sample> samples(device, make_samples());
  const poly::Buffer<Model> models(device, std::vector<Model>{{1, 1, 1, 2}, {2, 0, 0, 0}});
  poly::Buffer<float> losses(device, kSamples);
  loss_poly::losses.run(device, poly::Space(kSamples), samples, models, losses);
  const std::vector<float> each = losses.to_host();
  if (!is_right("Poly's kernel", std::accumulate(each.begin(), each.end(), 0.0))) return 1;

#ifdef HAS_REDUCTION
  if (device.is_cuda()) {
    if (!is_right("the hand-written reduction", total_loss(device, samples, models))) return 1;
    try {
      total_loss(device, samples, poly::Buffer<Model>(device, 1));
    } catch (const poly::Fault& fault) {
      std::printf("with a model missing: %s\n", fault.what());
      return 0;
    }
    return 1;
  }
#endif
  std::puts("the hand-written reduction is left out, since it needs a GPU");
  return 0;
} catch (const poly::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
