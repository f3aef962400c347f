// CUB's sum, maximum and compaction, whose first argument is scratch memory, and a histogram of bytes by hand.
#include <cstddef>
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "../call.h"

namespace {

struct IsAbove {
  float least;
  __device__ bool operator()(float x) const { return x > least; }
};

constexpr int kBins = 256;
constexpr int kBytesPerThread = 256;

/// Each block counts in bins of its own. A thread loads 16 bytes at a time, so the length must be a multiple of that.
__global__ void count_bytes(const uint4* __restrict__ data, int length, unsigned* bins) {
  __shared__ unsigned own[kBins];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * kBins + threadIdx.x; i < length; i += gridDim.x * kBins) {
    const uint4 loaded = data[i];
    const unsigned words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (int byte = 0; byte < 16; ++byte) atomicAdd(&own[words[byte / 4] >> (byte % 4 * 8) & 0xFF], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

}  // namespace

ENTRY(sum) {
  std::size_t room = call.length<char>(0);
  return failure_of(
      cub::DeviceReduce::Sum(call.data<char>(0), room, call.data<float>(1), call.data<float>(2), call.cells()));
}

ENTRY(maximum) {
  std::size_t room = call.length<char>(0);
  return failure_of(
      cub::DeviceReduce::Max(call.data<char>(0), room, call.data<float>(1), call.data<float>(2), call.cells()));
}

/// The bound is in the host's memory.
ENTRY(keep_above) {
  std::size_t room = call.length<char>(0);
  return failure_of(cub::DeviceSelect::If(call.data<char>(0), room, call.data<float>(1), call.data<float>(3),
                                          call.data<std::int64_t>(4), call.cells(), IsAbove{*call.data<float>(2)}));
}

ENTRY(histogram) {
  count_bytes<<<blocks_for(call.cells(), kBins * kBytesPerThread), kBins>>>(call.data<uint4>(0), call.cells() / 16,
                                                                            call.data<unsigned>(1));
  return launch_failure();
}
