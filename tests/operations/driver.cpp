// Runs the kernel of operations.poly on the device that is named, from and to raw files in the current folder.
// BITS and ATOMIC are the elements of its parameters.
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "operations.poly.h"

namespace {

template <class T>
poly::Buffer<T> read(poly::Device device, const char* path) {
  std::vector<T> items(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
  return poly::Buffer<T>(device, items);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const poly::Device device = poly::Device::named(argv[1]);
  const auto values = read<std::array<BITS, 3>>(device, "values");
  const auto others = read<std::array<std::uint64_t, 2>>(device, "others");
  const std::size_t rows = std::stoul(argv[2]);
  poly::Buffer<ATOMIC> atomics(device, values.size() * rows);
  poly::Buffer<operations_poly::Results> out(device, values.size() * rows);
  operations_poly::operations.run(device, poly::Space(values.size(), rows), values, others, atomics, out);
  const auto results = out.to_host();
  std::ofstream("results", std::ios::binary)
      .write(reinterpret_cast<const char*>(results.data()), results.size() * sizeof(results[0]));
}
