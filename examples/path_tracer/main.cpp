// Checks the path tracer on scenes whose brightness is known, and then draws a still life.
//   path_tracer [PICTURE.ppm [WIDTH [SAMPLES]]]
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "picture.h"
#include "scene.h"
#include "tracer.poly.h"

namespace {

using tracer::Camera;
using tracer::Material;
using tracer::Scene;
using tracer::Vec3;

/// The mean light of each pixel.
std::vector<Vec3> render(poly::Device device, const Scene& scene, const Camera& camera, const poly::Space& pixels,
                         std::uint32_t samples) {
  const poly::Buffer spheres(device, scene.spheres);
  const poly::Buffer materials(device, scene.materials);
  poly::Buffer<Vec3> light(device, pixels.size());
  tracer_poly::render.run(device, pixels, camera, scene.sky, spheres, materials, samples, light);
  return light.to_host();
}

/// Whether a narrow view of the point `height` above the origin is as bright as it should be, to within 2%.
bool check(poly::Device device, const char* name, const Scene& scene, float height, double expected) {
  constexpr poly::Space kPixels(128, 128);
  const Camera camera = tracer::make_camera({0, height + 3, -3}, height, 0, 0.01F, 0, kPixels.width());
  double mean = 0;
  for (const Vec3& pixel : render(device, scene, camera, kPixels, 4)) mean += pixel.y;
  mean /= static_cast<double>(kPixels.size());
  const bool agrees = std::abs(mean - expected) < 0.02 * expected;
  std::printf("%-18s %.3f, in theory %.3f%s\n", name, mean, expected, agrees ? "" : " WRONG");
  return agrees;
}

bool check_materials(poly::Device device) {
  const Vec3 black{0, 0, 0};
  const Vec3 grey{0.5F, 0.5F, 0.5F};
  const Vec3 white{1, 1, 1};
  bool all_agree = true;
  // With white light from all sides, a sphere seen head on is as bright as the share of light that it keeps.
  const auto in_furnace = [&](const char* name, const Material& material, double expected) {
    const Scene furnace{{white, white}, {{{0, 2, 0}, 1}}, {material, Material::Lamp(white)}};
    all_agree &= check(device, name, furnace, 2, expected);
  };
  in_furnace("matte", Material::Matte(grey), 0.5);
  in_furnace("lamp", Material::Lamp({3, 3, 3}), 3);
  in_furnace("metal", Material::Metal({grey, 0.3F}), 0.5);
  // Each face mirrors 4%. The light that gets in is tinted there, and again where it leaves.
  in_furnace("glass", Material::Glass({grey, 1.5F}), 0.04 + 0.96 * 0.25);
  in_furnace("lacquer", Material::Lacquer({grey, 0.3F}), 0.3 + 0.7 * 0.5);
  in_furnace("pearl", Material::Pearl(0), 0.94);
  in_furnace("marble", Material::Marble({grey, grey, 2}), 0.04 + 0.96 * 0.5);
  in_furnace("wood", Material::Wood({grey, grey, 2}), 0.02 + 0.98 * 0.5);
  in_furnace("cloth", Material::Cloth({grey, grey, 2}), 0.5);

  // A matte floor gets the square of a lamp's radius over its distance, if it scatters by Lambert's law.
  const Scene lit{{black, black}, {{{0, 3, 0}, 2}}, {Material::Lamp(white), Material::Matte(grey)}};
  return check(device, "floor under a lamp", lit, 0, 0.5 * 4 / 9) && all_agree;
}

/// Rolls off the highlights, as film does.
unsigned char develop(float light) {
  if (!(light >= 0 && std::isfinite(light))) throw std::runtime_error("a pixel's light is " + std::to_string(light));
  return static_cast<unsigned char>(
      std::lround(255 * std::pow(1 - std::exp(-1.5 * light * light / (light + 0.06)), 0.45)));
}

int count_from(const std::string& text) {
  const bool is_small_number = !text.empty() && text.size() < 6 && text.find_first_not_of("0123456789") == text.npos;
  if (!is_small_number || std::stoi(text) == 0) throw std::runtime_error("`" + text + "` is no count from 1 to 99999");
  return std::stoi(text);
}

}  // namespace

int main(int argc, char** argv) try {
  const poly::Device device = poly::Device::best();
  const std::string path = argc > 1 ? argv[1] : "path_tracer.ppm";
  const std::size_t width = argc > 2 ? count_from(argv[2]) : 400;
  const std::uint32_t samples = argc > 3 ? count_from(argv[3]) : 16;
  const bool all_agree = check_materials(device);

  const poly::Space pixels(width, (width + 1) / 2);
  const std::vector<Vec3> light =
      render(device, tracer::still_life(), tracer::still_life_camera(width), pixels, samples);
  write_picture(path, pixels.width(), pixels.height(), [&](std::size_t x, std::size_t y) {
    const Vec3& pixel = light[y * width + x];
    return Colour{develop(pixel.x), develop(pixel.y), develop(pixel.z)};
  });
  std::printf("%u paths through each pixel on %s (%s) are drawn in %s\n", samples, device.name().c_str(),
              device.model().c_str(), path.c_str());
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
