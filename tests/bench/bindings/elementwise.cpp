#include <cstdint>

#include "binding.h"
#include "elementwise.poly.h"

using poly::f16;
using u8 = std::uint8_t;

ENTRY(scale_f32) { return run<float, float>(elementwise_poly::scale, call, 3.0F); }
ENTRY(scale_f16) { return run<f16, f16>(elementwise_poly::scale, call, f16(3)); }
ENTRY(scale_u8) { return run<u8, u8>(elementwise_poly::scale, call, u8{3}); }
ENTRY(add_f32) { return run<float, float, float>(elementwise_poly::add, call); }
ENTRY(add_f16) { return run<f16, f16, f16>(elementwise_poly::add, call); }
ENTRY(add_u8) { return run<u8, u8, u8>(elementwise_poly::add, call); }
