#include <array>
#include <cstdint>

#include "assorted.poly.h"
#include "binding.h"

using namespace assorted_poly;

ENTRY(sphere_tracing) { return run<float>(distance_field::sphere_tracing, call, /*height=*/2.6F); }

ENTRY(nearest_triangle) { return run<Node, Triangle, Ray, float, int>(hierarchy::nearest_triangle, call); }

ENTRY(outbreak) {
  return run<int, float, std::array<int, 4>, int>(epidemic::outbreak, call, /*seed=*/5U, /*days=*/365.0F);
}

ENTRY(knock_out) {
  return run<Contract, double>(barrier::knock_out, call, Market{0.03, 0.06, 1.5, 0.5, -0.7}, /*paths=*/4U);
}

ENTRY(delta_tracking) {
  return run<std::uint8_t, Material, unsigned, float>(reactor::delta_tracking, call, /*majorant=*/2.0F);
}
