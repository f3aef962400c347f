#include "driver/jit/nvrtc_headers.h"

#include <string_view>
#include <vector>

namespace polyc::jit {
namespace {

constexpr std::string_view kStandardNames = R"(
#ifndef POLY_STANDARD_NAMES
#define POLY_STANDARD_NAMES
#define POLY_INTEGERS(bits, Type) \
  using int##bits##_t = signed Type; \
  using uint##bits##_t = unsigned Type; \
  namespace std { using ::int##bits##_t, ::uint##bits##_t; }
POLY_INTEGERS(8, char) POLY_INTEGERS(16, short) POLY_INTEGERS(32, int) POLY_INTEGERS(64, long) POLY_INTEGERS(ptr, long)
namespace std {
using ::size_t, ::ptrdiff_t, ::memcpy, ::memset, ::printf, ::min, ::max, ::abs, ::fabs, ::floor, ::ceil, ::trunc,
    ::round, ::rint, ::fmod, ::fmin, ::fmax, ::fma, ::copysign, ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::exp2, ::expm1,
    ::log, ::log2, ::log10, ::log1p, ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh,
    ::erf, ::erfc, ::tgamma, ::lgamma, ::ldexp, ::frexp, ::isnan, ::isinf, ::isfinite, ::signbit;
}
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define M_E 2.718281828459045
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#define FLT_EPSILON 0x1p-23F
#define FLT_MIN 0x1p-126F
#define FLT_MAX 0x1.fffffep127F
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#endif
)";

}  // namespace

std::span<const EmbeddedFile> stand_in_headers() {
  static const std::vector<EmbeddedFile> headers = [] {
    std::vector<EmbeddedFile> all;
    for (const char* name : {"assert.h",
                             "cassert",
                             "cfloat",
                             "climits",
                             "cmath",
                             "cstddef",
                             "cstdint",
                             "cstdio",
                             "cstdlib",
                             "cstring",
                             "cuda.h",
                             "cuda_runtime.h",
                             "device_launch_parameters.h",
                             "float.h",
                             "limits.h",
                             "math.h",
                             "stddef.h",
                             "stdint.h",
                             "stdio.h",
                             "stdlib.h",
                             "string.h"}) {
      all.push_back({name, kStandardNames});
    }
    return all;
  }();
  return headers;
}

}  // namespace polyc::jit
