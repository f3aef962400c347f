#pragma once

#include "poly/device/report.h"
#include "poly/device/types.h"

namespace poly {

/// The first fault of the exports that were called with it. It may be a thread's own, or in global memory,
/// where any number of threads can use it at once. With all its bytes zero, it has no fault.
struct Status {
  static constexpr device::u32 kCapacity = 16;

  POLY_HOST_DEVICE bool ok() const { return file == 0; }

  // For the generated `fault_of` to read. Only the first is set until there is a fault.
  device::u32 file = 0;  ///< Tells which Poly file's tables the rest refers to.
  device::u32 count;
  device::Site site;
  device::usize thread;
  device::Token tokens[kCapacity];
};

}  // namespace poly
