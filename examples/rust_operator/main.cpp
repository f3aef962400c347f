// Applies a finite-element operator whose physics is in Rust, and checks it against an integral that is known.
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <numeric>
#include <vector>

#include "operator.poly.h"

namespace {

constexpr std::size_t kColumns = 300;
constexpr std::size_t kRows = 200;

/// `T = offset + x + 2 y`, at the nodes.
std::vector<double> temperatures(double offset) {
  std::vector<double> nodes;
  for (std::size_t row = 0; row <= kRows; ++row) {
    for (std::size_t column = 0; column <= kColumns; ++column) {
      nodes.push_back(offset + static_cast<double>(column) / kColumns + 2 * static_cast<double>(row) / kRows);
    }
  }
  return nodes;
}

/// `T · A(T)`, which is `∫ (1 + 3 T²) ∇T · K ∇T`.
double energy(poly::Device device, const std::vector<double>& nodes) {
  const operator_poly::Material material({{{2, 0.5}, {0.5, 1}}}, 3);
  const poly::Buffer<double> temperature(device, nodes);
  poly::Buffer<double> residual(device, nodes.size());
  operator_poly::apply.run(device, poly::Space(kColumns, kRows), material, temperature, residual);
  return std::inner_product(nodes.begin(), nodes.end(), residual.to_host().begin(), 0.0);
}

}  // namespace

int main() try {
  const poly::Device device = poly::Device::best();
  // ∇T · K ∇T is 8, and the mean of T² is 8/3.
  const double exact = 72;
  const double found = energy(device, temperatures(0));
  std::printf("the integral is %.9f on %s, and should be %g\n", found, device.name().c_str(), exact);

  try {
    energy(device, temperatures(-1));
  } catch (const poly::Fault& fault) {
    std::printf("a panic in Rust is a fault: %s\n", fault.what());
    return std::abs(found - exact) < 1e-8 ? 0 : 1;
  }
  std::puts("the crate's assertion let a negative temperature pass");
  return 1;
} catch (const poly::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
