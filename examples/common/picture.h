#pragma once

#include <array>
#include <cstddef>
#include <fstream>
#include <stdexcept>
#include <string>

using Colour = std::array<unsigned char, 3>;

/// Writes a PPM picture, in which `colour_at(x, y)` gives each pixel.
template <class Painter>
void write_picture(const std::string& path, std::size_t width, std::size_t height, const Painter& colour_at) {
  std::ofstream picture(path, std::ios::binary);
  picture << "P6\n" << width << ' ' << height << "\n255\n";
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      for (const unsigned char channel : colour_at(x, y)) picture << channel;
    }
  }
  if (!picture.flush()) throw std::runtime_error("can't write " + path);
}
