#include <array>
#include <cstdint>

#include "binding.h"
#include "lookups.poly.h"

ENTRY(lookups) {
  using std::uint32_t;
  using Sections = std::array<float, 4>;
  return run<uint32_t, float, float, uint32_t, uint32_t, float, Sections, Sections>(lookups_poly::lookups, call);
}
