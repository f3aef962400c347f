#include <array>

#include "binding.h"
#include "operator.poly.h"

ENTRY(apply) {
  const operator_poly::Material material({{{2, 0.5F}, {0.5F, 1}}}, 3);
  return run<float, std::array<float, 4>>(operator_poly::apply, call, material);
}
