// Launches generated kernels with parallel loops, and prints a digest of what each launch leaves, or `fault`.
#pragma once

#include <poly/poly.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <type_traits>
#include <vector>

namespace differential::parallel {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

inline u64 join(u64 a, u64 b) {
  const u64 product = (a ^ b ^ 0x5555) * 0x9e3779b97f4a7c15;
  return (product ^ (product >> 29)) + a;
}

template <class T>
poly::Buffer<T> noise(const poly::Device& device, std::size_t count, u64 salt) {
  std::vector<T> values(count);
  for (std::size_t at = 0; at < count; ++at) {
    const u64 bits = join(at, salt);
    values[at] = std::is_integral_v<T> ? static_cast<T>(bits) : static_cast<T>(static_cast<std::int16_t>(bits)) / 48;
  }
  return {device, values};
}

template <class T>
u64 digest(const poly::Buffer<T>& buffer) {
  u64 sum = 0;
  for (const T value : buffer.to_host()) {
    u64 bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    sum = join(sum, bits);
  }
  return sum;
}

inline std::vector<u64> offsets(std::size_t cells, std::size_t length, bool is_ragged) {
  std::vector<u64> offsets = {0};
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const u64 bits = join(cell, 6);
    offsets.push_back(offsets[cell] + (!is_ragged || bits % 4 == 0 ? length : (length + 1) * (bits % 61) / 200));
  }
  return offsets;
}

template <class X, class Y, class Kernel>
void launch(const poly::Device& device, const Kernel& kernel, std::size_t counters, std::array<std::size_t, 8> sizes) {
  const auto [cells, x_length, y_length, all_length, n, trap, is_ragged, is_joined] = sizes;
  const std::vector<u64> x_at = offsets(cells, x_length, is_ragged != 0);
  const std::vector<u64> y_at = offsets(cells, y_length, is_ragged != 0);
  const poly::Buffer<u64> x_offsets(device, x_at);
  const poly::Buffer<u64> y_offsets(device, y_at);
  const auto salts = noise<u64>(device, cells, 1);
  const auto x = noise<X>(device, x_at.back(), 2);
  auto y = noise<Y>(device, y_at.back(), 3);
  auto out = noise<u64>(device, is_joined != 0 ? 1 : cells, 4);
  const auto all = noise<u32>(device, all_length, 5);
  poly::Buffer<u32> counts(device, counters + cells);
  try {
    if (is_ragged != 0) {
      kernel.run(device, poly::Space(cells), salts, {x, x_offsets}, {y, y_offsets}, out, all, counts, n, trap);
    } else {
      kernel.run(device, poly::Space(cells), salts, x, y, out, all, counts, n, trap);
    }
    device.synchronize();
    std::cout << "out=" << digest(out) << ",y=" << digest(y) << ",counts=" << digest(counts) << '\n';
  } catch (const poly::Fault&) {
    std::cout << "fault\n";
  }
}

}  // namespace differential::parallel
