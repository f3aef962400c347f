// An array of offsets, a count or a limit.
#pragma once

#include <cstdint>

#include "driver/bind/array.h"
#include "poly/host/pairs.h"

namespace polyc::bind {

enum class IntegerUse : std::uint8_t { Offsets, Count, Limit };

/// `first` is where its first element is; its length is ignored. Throws a `Refusal` if the array doesn't suit that use.
poly::detail::IntegerMemory to_integers(const Array& array, IntegerUse use, poly::detail::Memory first);

}  // namespace polyc::bind
