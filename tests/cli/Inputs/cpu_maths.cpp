// Holds the CPU's functions to their bounds, against the C library in a wider type, and prints a digest of their bits.
#include <poly/device/prelude.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <vector>

namespace {

namespace device = poly::device;
using device::bit_cast;
using device::u64;

constexpr int kCount = 40001;

template <class Float>
struct Operands {
  std::vector<Float> first;
  std::vector<Float> second;

  Operands() {
    using Limits = std::numeric_limits<Float>;
    // The last three are the floats that come nearest to multiples of pi / 2.
    const std::vector<Float> sizes = {0,
                                      0.5,
                                      1,
                                      2,
                                      3,
                                      4,
                                      0x1p24,
                                      0x1p24 - 1,
                                      Limits::denorm_min(),
                                      Limits::min(),
                                      Limits::max(),
                                      Limits::infinity(),
                                      Limits::quiet_NaN(),
                                      0x1.f9cbe2p+7,
                                      0x1.47d0fep+34,
                                      0x1.f37c8ap+95};
    for (const Float a : sizes) {
      for (const Float b : sizes) {
        first.insert(first.end(), {a, a, -a, -a});
        second.insert(second.end(), {b, -b, b, -b});
      }
    }
    std::mt19937_64 random;
    for (std::vector<Float>* operands : {&first, &second}) {
      while (operands->size() < kCount) {
        const u64 bits = random();
        const double scales[] = {1.5, 6, sizeof(Float) == 4 ? 110 : 750};
        const auto any = bit_cast<Float>(device::traits::Word<Float>(bits));
        const u64 kind = random() % 4;
        const Float value = kind == 3 ? any : Float(double(device::i64(bits)) * 0x1p-63 * scales[kind]);
        // The C library may treat a signalling NaN otherwise.
        if (!std::isnan(value)) operands->push_back(value);
      }
    }
  }
};

/// Every NaN counts as the same.
template <class Float>
u64 bits_of(Float x) {
  return std::isnan(x) ? 1 + u64{bit_cast<device::traits::Word<Float>>(Float(INFINITY))}
                       : bit_cast<device::traits::Word<Float>>(x);
}

template <class Float>
bool is_within(Float found, long double exact, double last_places) {
  const auto nearest = Float(exact);
  if (!std::isfinite(nearest)) return bits_of(found) == bits_of(nearest);
  const Float place =
      std::fmax(std::ldexp(std::numeric_limits<Float>::epsilon(), nearest == 0 ? -2000 : std::ilogb(nearest)),
                std::numeric_limits<Float>::denorm_min());
  return std::signbit(found) == std::signbit(nearest) && std::fabs(found - exact) / place <= last_places;
}

template <class Float, class Function>
[[gnu::noinline]] void in_vectors(Function function, const Float* a, const Float* b, Float* __restrict__ out) {
  for (int i = 0; i < kCount; ++i) out[i] = function(a[i], b[i]);
}

template <class Float, class Function, class Exact>
void check(const char* name, double last_places, Function function, Exact exact) {
  static const Operands<Float> operands;
  std::vector<Float> found(kCount);
  in_vectors(function, operands.first.data(), operands.second.data(), found.data());
  u64 digest = 0;
  for (int i = 0; i < kCount; ++i) {
    const Float a = operands.first[i];
    const Float b = operands.second[i];
    if (bits_of(function(a, b)) != bits_of(found[i]) || !is_within(found[i], exact(a, b), last_places)) {
      std::fprintf(stderr, "%s of %a and %a is %a in a vector, and %a alone\n", name, a, b, found[i], function(a, b));
      std::exit(1);
    }
    digest = digest * 0x100000001b3 + bits_of(found[i]);
  }
  std::printf("%s %llx\n", name, digest);
}

}  // namespace

#define CHECK(Float, Wider, last_places, ours, exact)                                                        \
  check<Float>(                                                                                              \
      #ours, last_places, [](Float a, [[maybe_unused]] Float b) POLY_INLINE_LAMBDA { return device::ours; }, \
      [](Wider a, [[maybe_unused]] Wider b) { return exact; })
#define CHECK_F32(last_places, ours, exact) CHECK(float, double, last_places, ours, std::exact)

int main() {
  CHECK(double, long double, 1, exp(a), std::exp(a));
  CHECK(double, long double, 1, ln(a), std::log(a));
  CHECK_F32(1, exp(a), exp(a));
  CHECK_F32(1, ln(a), log(a));
  CHECK_F32(1.5, erf(a), erf(a));
  CHECK_F32(0.6, erfc(a), erfc(a));
  CHECK_F32(0.6, exp2(a), exp2(a));
  CHECK_F32(0.6, exp_m1(a), expm1(a));
  CHECK_F32(0.6, ln_1p(a), log1p(a));
  CHECK_F32(0.6, log2(a), log2(a));
  CHECK_F32(0.6, log10(a), log10(a));
  CHECK_F32(0.6, cbrt(a), cbrt(a));
  CHECK_F32(0.6, sin(a), sin(a));
  CHECK_F32(0.6, cos(a), cos(a));
  CHECK_F32(0.6, tan(a), tan(a));
  CHECK_F32(0.6, asin(a), asin(a));
  CHECK_F32(0.6, acos(a), acos(a));
  CHECK_F32(0.6, atan(a), atan(a));
  CHECK_F32(0.6, sinh(a), sinh(a));
  CHECK_F32(0.6, cosh(a), cosh(a));
  CHECK_F32(0.6, tanh(a), tanh(a));
  CHECK_F32(0.6, powf(a, b), pow(a, b));
  CHECK_F32(0.6, hypot(a, b), hypot(a, b));
  CHECK_F32(0.6, atan2(a, b), atan2(a, b));

  // A GPU's ways to divide by a constant, which must be exact.
  CHECK(float, float, 0, floats::over_odd(a, 3.0F), a / 3);
  CHECK(float, float, 0, floats::over_odd(a, 1048575.0F), a / 1048575);
  CHECK(double, double, 0, floats::over_constant(a, 6.0), a / 6);
  CHECK(double, double, 0, floats::over_constant(a, -0x1.fffffffffffffp99), a / -0x1.fffffffffffffp99);
}
