// Keeps a compiler's flags from changing what arithmetic gives: each is undone here, or stops the build.
#pragma once

#include "poly/device/types.h"

// The host compiler's flags don't reach what nvcc compiles for a GPU. Clang's reach its own CUDA.
#if !defined(__CUDACC__) || (defined(__CUDA__) && !defined(__NVCC__))
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#error "-ffast-math and its parts would change what this code computes. Put -fno-fast-math after them for this file."
#endif
#if __FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ == -1
#error "Excess precision, as with -mfpmath=387, would change what this code computes."
#endif
#endif

#if defined(__clang__) && !defined(__CUDACC__)

// Clang has no macros for the parts of -ffast-math. Under two it knows what it can't, and under the rest a pragma
// fails.
namespace poly::device {
[[gnu::error("-ffast-math and its parts would change what this code computes")]] void nans_are_assumed_away();
[[gnu::used]] static void check_flags(float x) {
  if (__builtin_constant_p(x != x) || __builtin_constant_p(__builtin_isinf(x))) nans_are_assumed_away();
}
}  // namespace poly::device
#pragma float_control(except, on, push)  // If this fails, put -fno-fast-math after the other flags for this file.
#pragma float_control(pop)
#pragma float_control(precise, on)
#pragma clang fp contract(off)

#elif defined(__GNUC__) && !defined(__CUDACC__)
#pragma GCC optimize("fp-contract=off")
#endif

#if defined(__CUDACC__) && defined(__NVCC__)
// NOLINTNEXTLINE(bugprone-reserved-identifier): NVVM's.
extern "C" __device__ int __nvvm_reflect(const char* flag);
/// Has no definition, so a call of it stops the build with its name.
extern "C" __device__ void poly_strict_code_must_be_built_without_use_fast_math_and_its_parts();
#endif

namespace poly::device {

#ifdef __CUDACC__

/// Stops a build with `--use_fast_math`, `--ftz=true`, `--prec-div=false` or `--prec-sqrt=false`, which no macro shows.
POLY_INLINE void refuse_fast_math() {
#ifdef __NVCC__
  if (__nvvm_reflect("__CUDA_FTZ") != 0 || __nvvm_reflect("__CUDA_PREC_DIV") == 0 ||
      __nvvm_reflect("__CUDA_PREC_SQRT") == 0) {
    poly_strict_code_must_be_built_without_use_fast_math_and_its_parts();
  }
#endif
}

#else

/// A product or quotient that won't be fused with a sum. Clang's `-ffp-contract=fast` overrides the pragma and can't be
/// detected, so the bits take a step that it can't see through. A build with `-ffp-contract=off` may say so, to save
/// it.
template <class Bits, class Float>
POLY_INLINE Float unfused(Float x) {
#if defined(__clang__) && !defined(POLY_NO_CONTRACTION)
  Bits zero = 0;
  asm("" : "+r"(zero));
  return __builtin_bit_cast(Float, __builtin_bit_cast(Bits, x) | zero);
#elif !defined(__clang__) && __GNUC__ == 12
  // Its vectoriser fuses the alternating sums and differences of a complex product, whatever the flags say.
  return __builtin_assoc_barrier(x);
#else
  return x;
#endif
}

#endif

}  // namespace poly::device
