// How STEM.poly.cpp calls a kernel.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "poly/device/prelude.h"
#include "poly/device/rows.h"
#include "poly/entry/table.h"

namespace poly::entry {

template <class Result, class... Slots>
using CpuKernel = Result (*)(device::Launch, Slots...);

/// Copies, because the host wrote the slot as a type of its own.
template <class T>
T read_slot(const void* slot) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), slot, sizeof(T));
  return value;
}

template <class Result, class... Slots, std::size_t... kIndex>
void unpack(CpuKernel<Result, Slots...> kernel, const device::Launch& launch, [[maybe_unused]] void* const* slots,
            std::index_sequence<kIndex...> /*indices*/) {
  kernel(launch, read_slot<Slots>(slots[kIndex + 1])...);
}

template <class Result, class... Slots>
void run(CpuKernel<Result, Slots...> kernel, const device::Launch& launch, Call call) {
  unpack(kernel, launch, call.slots, std::index_sequence_for<Slots...>{});
}

/// A kernel with all its calls inlined, as they must be for its loop to be vectorised.
template <auto kKernel, class... Slots>
[[gnu::flatten]] device::SmallKernel inlined(device::Launch launch, Slots... slots) {
  return kKernel(launch, slots...);
}

#if defined(__x86_64__) && !defined(__AVX2__)

/// The same for processors with AVX2. Their vectors are twice as wide, and they round and do `mul_add` without the C
/// library. The results have the same bits.
template <auto kKernel, class... Slots>
[[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2")]] device::SmallKernel with_avx2(device::Launch launch,
                                                                                 Slots... slots) {
  return kKernel(launch, slots...);
}

#endif

/// The best form of a kernel for this processor.
template <auto kKernel, class Result, class... Slots>
CpuKernel<Result, Slots...> best_form(CpuKernel<Result, Slots...> plain) {
#ifdef __OPTIMIZE__
  if constexpr (std::is_same_v<Result, device::SmallKernel>) {
#if defined(__x86_64__) && !defined(__AVX2__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2")) {
      return with_avx2<kKernel, Slots...>;
    }
#else
    return inlined<kKernel, Slots...>;
#endif
  }
#endif
  return plain;
}

template <auto kKernel>
void run_best_form(const device::Launch& launch, Call call) {
  run(best_form<kKernel>(kKernel), launch, call);
}

/// A `Kernel::run_on_cpu`.
template <auto kCompact, auto kGeneral>
void run_on_cpu(const device::Launch& launch, Call call) {
  if (call.layout == device::Layout::Compact) {
    run_best_form<kCompact>(launch, call);
  } else {
    run(kGeneral, launch, call);
  }
}

}  // namespace poly::entry
