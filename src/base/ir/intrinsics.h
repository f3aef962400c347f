// The operations that the library is written over, which `intrinsics.poly` declares under these names.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// clang-format off
#define POLYC_INTRINSICS(X)                                                                                          \
  /* On floats. Operands and result have one type. */                                                                \
  X(sqrt) X(rsqrt) X(cbrt) X(mul_add) X(abs) X(copysign) X(floor) X(ceil) X(trunc) X(round) X(round_ties_even)       \
  X(exp) X(exp2) X(exp_m1) X(ln) X(ln_1p) X(log2) X(log10) X(powf) X(hypot) X(erf) X(erfc)                           \
  X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(atan2) X(sinh) X(cosh) X(tanh) X(sin_pi) X(cos_pi)                  \
  /* On integers, and on floats, where a NaN operand is ignored. */                                                  \
  X(min) X(max)                                                                                                      \
  /* On integers. The counts give `u32`, the overflow tests `bool`, and `mul_high` the upper half of the product. */ \
  X(count_ones) X(leading_zeros) X(trailing_zeros) X(reverse_bits) X(mul_high)                                       \
  X(add_overflows) X(sub_overflows) X(mul_overflows)                                                                 \
  /* Between scalars of one size. */                                                                                 \
  X(bit_cast)                                                                                                        \
  /* Added by the optimiser: whether a `bool` holds, here and in the threads that run in step with this one. */      \
  X(whole_warp)                                                                                                      \
  /* The first operand is a `&Atomic<T>`, and the result is the old value. Relaxed; a fence makes them stronger. */  \
  X(atomic_load) X(atomic_swap) X(atomic_compare_exchange) X(atomic_add) X(atomic_min) X(atomic_max)                 \
  X(atomic_and) X(atomic_or) X(atomic_xor) X(atomic_fence)                                                           \
  /* Added by the optimiser, in exports: whether the call before it has faulted. */                                  \
  X(has_faulted)                                                                                                     \
  /* The whole body of an `extern` function, on its parameters. It may fault, and write wherever they lead. */       \
  X(foreign_code)
// clang-format on

namespace polyc::ir {

enum class Intrinsic : std::uint8_t {
#define POLYC_ENUMERATOR(name) name,
  POLYC_INTRINSICS(POLYC_ENUMERATOR)
#undef POLYC_ENUMERATOR
};

std::string_view name_of(Intrinsic intrinsic);
std::optional<Intrinsic> intrinsic_named(std::string_view name);
/// Whether it has effects that no pass can see into: the atomic operations, and those listed after them.
inline bool is_atomic(Intrinsic intrinsic) { return intrinsic >= Intrinsic::atomic_load; }

}  // namespace polyc::ir
