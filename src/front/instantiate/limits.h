// The limits that only instances show.
#pragma once

#include <cstdint>

#include "base/support/saturating.h"

namespace polyc::instantiate {

/// How many instances of one item may each need the next.
inline constexpr std::uint32_t kMaxInstantiationDepth = 128;
/// Stops a tree of calls that is shallow, but whose instances double at each level.
inline constexpr std::uint32_t kMaxInstancesOfItem = 16'384;
inline constexpr std::uint64_t kMaxTypeSize = std::uint64_t{1} << 47;
inline constexpr std::uint64_t kMaxKernelLocals = std::uint64_t{256} << 10;
/// A GPU keeps room for the locals of every thread that it can hold at once, which on an H100 is this many.
inline constexpr std::uint64_t kResidentThreads = 132 * 2'048;
inline constexpr std::uint64_t kLargeKernelLocals = std::uint64_t{16} << 10;
/// What CUDA passes to a kernel, from 12.1 on.
inline constexpr std::uint64_t kMaxKernelArguments = 32'764;
/// Of what a cell has for one reduction or appending. A CPU thread holds 32 on its stack.
inline constexpr std::uint64_t kMaxJoinedValue = std::uint64_t{16} << 10;
inline constexpr std::uint64_t kMaxUnrolledCopies = 65'536;
inline constexpr std::uint64_t kMaxSteps = 10'000'000;

}  // namespace polyc::instantiate
