#include <cstdint>

#include "binding.h"
#include "dequant.poly.h"

ENTRY(matvec) { return run<dequant_poly::Row, float, std::uint32_t, float, float>(dequant_poly::matvec, call); }
