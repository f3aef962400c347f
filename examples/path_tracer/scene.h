#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include "tracer.poly.h"

namespace tracer {

using tracer_poly::Camera;
using tracer_poly::Material;
using tracer_poly::Sky;
using tracer_poly::Sphere;
using tracer_poly::Vec3;

struct Scene {
  Sky sky;
  std::vector<Sphere> spheres;
  std::vector<Material> materials;  ///< Of each sphere, and then of the floor.
};

/// Looks along z, from `eye` to the point in focus. `span` is the picture's width there, and `lens` a radius.
inline Camera make_camera(Vec3 eye, float focus_y, float focus_z, float span, float lens, std::size_t pixels_across) {
  const float pixel = span / static_cast<float>(pixels_across);
  const float tilt = std::atan2(eye.y - focus_y, focus_z - eye.z);
  return {eye,
          {eye.x, focus_y, focus_z},
          {pixel, 0, 0},
          {0, -pixel * std::cos(tilt), -pixel * std::sin(tilt)},
          lens / pixel};
}

inline Camera still_life_camera(std::size_t pixels_across) {
  return make_camera({0, 3.4F, -10.5F}, 0.55F, -0.6F, 9.6F, 0.06F, pixels_across);
}

/// Four large spheres among small ones, at dusk.
inline Scene still_life() {
  const Material marble = Material::Marble({{0.9F, 0.88F, 0.84F}, {0.05F, 0.09F, 0.12F}, 1.7F});
  const Material glass = Material::Glass({{0.97F, 0.99F, 0.98F}, 1.5F});
  const Material gold = Material::Metal({{0.95F, 0.7F, 0.32F}, 0.05F});
  const Material wood = Material::Wood({{0.55F, 0.27F, 0.1F}, {0.17F, 0.06F, 0.02F}, 9});
  Scene scene{{{0.8F, 0.56F, 0.42F}, {0.06F, 0.14F, 0.34F}},
              {{{-3.2F, 1, 0.9F}, 1}, {{-1.1F, 1, -0.1F}, 1}, {{1.1F, 1, -0.1F}, 1}, {{3.2F, 1, 0.9F}, 1}},
              {wood, marble, glass, gold}};
  scene.spheres.push_back({{-10, 13, -6}, 7});
  scene.materials.push_back(Material::Lamp({4.4F, 3.9F, 3.3F}));

  const std::vector<Material> small = {
      Material::Lacquer({{0.7F, 0.03F, 0.03F}, 0.05F}),
      Material::Pearl(0.55F),
      Material::Cloth({{0.03F, 0.06F, 0.35F}, {0.4F, 0.55F, 0.85F}, 8}),
      Material::Lamp({3.2F, 1.7F, 0.6F}),
      Material::Marble({{0.03F, 0.25F, 0.15F}, {0.8F, 0.9F, 0.8F}, 4}),
      Material::Metal({{0.9F, 0.9F, 0.92F}, 0.25F}),
      Material::Matte({0.85F, 0.5F, 0.08F}),
      Material::Glass({{0.55F, 0.85F, 0.95F}, 1.5F}),
      Material::Wood({{0.75F, 0.52F, 0.28F}, {0.35F, 0.17F, 0.06F}, 18}),
  };
  std::mt19937 random(4);
  const auto between = [&](float low, float high) {
    return low + (high - low) * static_cast<float>(random() >> 8) / (1 << 24);
  };
  while (scene.spheres.size() < 41) {
    const float radius = between(0.22F, 0.42F);
    const Vec3 centre{between(-4.8F, 4.8F), radius, between(-3.8F, 3.5F)};
    const auto is_near = [&](const Sphere& other) {
      return std::hypot(other.centre.x - centre.x, other.centre.z - centre.z) < other.radius + radius + 0.15F;
    };
    if (std::any_of(scene.spheres.begin(), scene.spheres.end(), is_near)) continue;
    scene.materials.push_back(small[scene.spheres.size() % small.size()]);
    scene.spheres.emplace_back(centre, radius);
  }
  scene.materials.push_back(Material::Lacquer({{0.16F, 0.17F, 0.19F}, 0.04F}));
  return scene;
}

}  // namespace tracer
