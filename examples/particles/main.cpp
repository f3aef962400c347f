// Stirs coloured particles, scatters them into a picture, and checks every pixel.
//   particles [PICTURE.ppm]
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "particles.poly.h"
#include "picture.h"

namespace {

using particles_poly::Particle;

constexpr std::uint32_t kSide = 512;
constexpr int kSteps = 12;

/// Each pixel has a colour of its own, on a chessboard.
Colour colour_at(std::uint32_t x, std::uint32_t y) {
  const std::uint32_t blue = (x / 64 + y / 64) % 2 * 200 + x % 2 * 2 + y % 2;
  return {static_cast<unsigned char>(x / 2), static_cast<unsigned char>(y / 2), static_cast<unsigned char>(blue)};
}

std::uint32_t wave(std::uint32_t at) {
  const std::uint32_t along = at % (kSide / 2);
  const std::uint32_t arch = along * (kSide / 2 - along) / (2 * kSide);
  return at < kSide / 2 ? kSide / 32 + arch : kSide / 32 - arch;
}

/// Goes backwards, from a pixel to the particle that must have come to it.
Colour expected_at(std::uint32_t x, std::uint32_t y) {
  for (int step = 0; step < kSteps; ++step) {
    y = (y + kSide - wave(x)) % kSide;
    x = (x + kSide - wave(y)) % kSide;
  }
  return colour_at(x, y);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string path = argc > 1 ? argv[1] : "particles.ppm";
  std::vector<Particle> start(std::size_t{kSide} * kSide);
  for (std::uint32_t i = 0; i < start.size(); ++i) start[i] = {i % kSide, i / kSide, colour_at(i % kSide, i / kSide)};

  const poly::Device device = poly::Device::best();
  poly::Buffer<Particle> particles(device, start);
  poly::Buffer<Colour> picture(device, particles.size());
  const poly::Space space(particles.size());
  for (int step = 0; step < kSteps; ++step) particles_poly::stir.run(device, space, particles, kSide);
  particles_poly::draw.run_unchecked(device, space, particles, kSide, picture);
  const std::vector<Colour> pixels = picture.to_host();

  std::size_t wrong = 0;
  for (std::uint32_t i = 0; i < pixels.size(); ++i) wrong += pixels[i] != expected_at(i % kSide, i / kSide) ? 1 : 0;
  write_picture(path, kSide, kSide, [&](std::size_t x, std::size_t y) { return pixels[y * kSide + x]; });
  std::printf("%zu particles took %d steps on %s, and are drawn in %s: %zu pixels wrong\n", particles.size(), kSteps,
              device.name().c_str(), path.c_str(), wrong);
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
