// How STEM.poly.cpp calls a kernel.
#pragma once

#include <cstddef>
#include <utility>

#include "poly/entry/table.h"

namespace poly::entry {

template <class... Slots>
using CpuKernel = void (*)(device::Launch, Slots...);

/// Copies, because the host wrote the slot as a type of its own.
template <class T>
T read_slot(const void* slot) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), slot, sizeof(T));
  return value;
}

template <class... Slots, std::size_t... kIndex>
void unpack(CpuKernel<Slots...> kernel, const device::Launch& launch, [[maybe_unused]] void* const* slots,
            std::index_sequence<kIndex...> /*indices*/) {
  kernel(launch, read_slot<Slots>(slots[kIndex + 1])...);
}

template <class... Slots>
void run(CpuKernel<Slots...> kernel, const device::Launch& launch, Call call) {
  unpack(kernel, launch, call.slots, std::index_sequence_for<Slots...>{});
}

/// A `Kernel::run_on_cpu`.
template <auto kCompact, auto kGeneral>
void run_on_cpu(const device::Launch& launch, Call call) {
  run(call.layout == device::Layout::Compact ? kCompact : kGeneral, launch, call);
}

}  // namespace poly::entry
