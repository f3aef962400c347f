// A function that can fault and that nvcc doesn't inline, as a long Poly function may be. See `prepare_to_end`.
#include <cuda_runtime.h>

#include <vector>

#include "fixture.h"
#include "poly/device/context.h"

namespace {

using poly::device::Context;
using poly::device::u64;

constexpr unsigned kThreads = 256;
constexpr unsigned kRounds = 4;

__device__ const u64 kPrimes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

__device__ __forceinline__ u64 mix(u64 a, u64 b) {
  const u64 product = (a ^ b) * 0x9e3779b97f4a7c15;
  return product ^ product >> 29;
}

/// The table's address takes a uniform register, on one side of a branch.
__device__ __forceinline__ u64 look_up(u64 x) {
  return mix(x, (x & 64) != 0 ? kPrimes[x >> 9 & 7] : __double_as_longlong(static_cast<short>(x) / 48.0));
}

/// The salt takes one too, which each side is done with before it reads the table.
__device__ __forceinline__ u64 scramble(Context cx, u64 x, u64 round) {
  const u64 salt = round * round * round;
  x = mix(x, salt);
  poly::device::check_index(cx, x, ~u64{0});
  return look_up((x & 16) != 0 ? look_up(look_up(mix(x, salt))) + 1 : look_up(look_up(x * salt) + 2) * 3);
}

__device__ __noinline__ u64 scramble_apart(Context cx, u64 x, u64 round) { return scramble(cx, x, round); }

template <bool kIsInlined>
__global__ void scramble_all(Context cx, u64* values, u64 first_round) {
#pragma unroll 1
  for (unsigned round = 0; round < kRounds; ++round) {
    u64& value = values[threadIdx.x * kRounds + round];
    value = kIsInlined ? scramble(cx, value, first_round + round) : scramble_apart(cx, value, first_round + round);
  }
}

class Outlined : public OnDevice {};

TEST_F(Outlined, AFunctionThatCanFaultGivesWhatItDoesInlined) {
  if (!device.is_cuda()) GTEST_SKIP() << "needs a GPU";
  ASSERT_EQ(cudaSetDevice(device.ordinal()), cudaSuccess);
  const std::vector<u64> first = ramp<u64>(kThreads * kRounds);
  poly::Buffer<u64> inlined(device, first);
  poly::Buffer<u64> apart(device, first);
  device.synchronize();
  scramble_all<true><<<1, kThreads>>>(Context{}, inlined.data(), 1000);
  scramble_all<false><<<1, kThreads>>>(Context{}, apart.data(), 1000);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_NE(inlined.to_host(), first);
  EXPECT_EQ(apart.to_host(), inlined.to_host());
}

}  // namespace
