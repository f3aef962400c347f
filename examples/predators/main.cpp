// Lets the mice and hawks of predators.poly roam, checks every step that they take, and draws the grid.
//   predators [PICTURE.ppm]
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <random>
#include <string>
#include <vector>

#include "picture.h"
#include "predators.poly.h"
#include "reference.h"

namespace {

using predators_poly::Animal;
using predators_poly::Sight;
using predators_poly::Species;
using predators_poly::Tile;
using reference::World;

constexpr int kSide = 128;
constexpr int kSteps = 40;

int below(std::mt19937& random, int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); }

/// Grass, with short walls and a few humans.
World make_terrain(std::mt19937& random) {
  World world{std::vector<Tile>(std::size_t{kSide} * kSide, Tile::Grass()), kSide};
  const auto somewhere = [&] { return Animal{Species::Mouse, 0, below(random, kSide), below(random, kSide)}; };
  for (std::size_t wall = 0; wall < 90; ++wall) {
    const Animal start = somewhere();
    for (int i = 0; i < 9; ++i) world.tiles[world.index(world.moved(start, wall % 4, i))] = Tile::Wall();
  }
  for (int human = 0; human < 60; ++human) world.tiles[world.index(somewhere())] = Tile::Human();
  return world;
}

std::vector<Animal> make_animals(const World& terrain, std::mt19937& random) {
  std::vector<Animal> animals;
  while (animals.size() < 1500) {
    const Species species = below(random, 12) == 0 ? Species::Hawk : Species::Mouse;
    const Animal animal{species, static_cast<std::uint32_t>(below(random, 3)), below(random, kSide),
                        below(random, kSide)};
    if (terrain.tiles[terrain.index(animal)].is_grass()) animals.push_back(animal);
  }
  return animals;
}

/// A hawk hides a mouse on the same tile.
World populate(World world, const std::vector<Animal>& animals) {
  for (const Animal& animal : animals) {
    Tile& tile = world.tiles[world.index(animal)];
    if (animal.species == Species::Hawk) {
      tile = Tile::Hawk(animal.family);
    } else if (!tile.is_hawk()) {
      tile = Tile::Mouse(animal.family);
    }
  }
  return world;
}

void remove_caught_mice(const World& world, std::vector<Animal>& animals) {
  const auto is_caught = [&](const Animal& animal) {
    return animal.species == Species::Mouse && world.tiles[world.index(animal)].is_hawk();
  };
  animals.erase(std::remove_if(animals.begin(), animals.end(), is_caught), animals.end());
}

/// Moves every animal, and returns how many went otherwise than the reference says.
std::size_t step(poly::Device device, const World& world, std::vector<Animal>& animals) {
  const poly::Buffer<Tile> tiles(device, world.tiles);
  poly::Buffer<Animal> herd(device, animals);
  poly::Buffer<Sight> goals(device, animals.size());
  predators_poly::roam.run(device, poly::Space(animals.size()), tiles, world.side, herd, goals);

  const std::vector<Animal> moved = herd.to_host();
  const std::vector<Sight> seen = goals.to_host();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < animals.size(); ++i) {
    if (reference::roam(world, animals[i]) != std::pair(moved[i], seen[i])) ++wrong;
  }
  animals = moved;
  return wrong;
}

Colour colour_of(const Tile& tile) {
  if (tile.is_wall()) return {90, 80, 70};
  if (tile.is_human()) return {40, 90, 220};
  if (tile.is_mouse()) return {250, 250, static_cast<unsigned char>(250 - 90 * tile.as_mouse())};
  if (tile.is_hawk()) return {210, 30, static_cast<unsigned char>(30 + 50 * tile.as_hawk())};
  return {120, 170, 90};
}

void draw(const World& world, const std::string& path) {
  constexpr std::size_t kZoom = 6;
  write_picture(path, kSide * kZoom, kSide * kZoom,
                [&](std::size_t x, std::size_t y) { return colour_of(world.tiles[y / kZoom * kSide + x / kZoom]); });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string path = argc > 1 ? argv[1] : "predators.ppm";
  const poly::Device device = poly::Device::best();
  std::mt19937 random(7);
  const World terrain = make_terrain(random);
  std::vector<Animal> animals = make_animals(terrain, random);

  const std::size_t at_first = animals.size();
  std::size_t wrong = 0;
  for (int i = 0; i < kSteps; ++i) {
    wrong += step(device, populate(terrain, animals), animals);
    remove_caught_mice(populate(terrain, animals), animals);
  }
  draw(populate(terrain, animals), path);

  std::printf("%zu animals took %d steps on %s (%s): %zu mice caught, %zu steps wrong\n", at_first, kSteps,
              device.name().c_str(), device.model().c_str(), at_first - animals.size(), wrong);
  std::printf("The grid is drawn in %s: mice are white to yellow, hawks red, humans blue\n", path.c_str());
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
