// `matvec` of tests/cases/programs/dequant.poly in plain CUDA, with 32-bit indices and no checks.
// Way 0 gives each row a thread, as Poly does. Way 1 gives it a warp, which adds in another order.
#include <cstddef>
#include <cstdint>

#include "../call.h"

enum Format : std::uint8_t { Int8, Int4, Float4, Ternary };

struct Row {
  Format format;
  std::size_t start;
};

constexpr int kBlock = 32;
__device__ const float kFloat4[16] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6, -0.0F, -0.5F, -1, -1.5F, -2, -3, -4, -6};

template <Format kFormat>
__device__ float level(std::uint32_t code) {
  if (kFormat == Int8) return static_cast<std::int8_t>(code);
  if (kFormat == Int4) return code - 8.0F;
  if (kFormat == Float4) return kFloat4[code];
  return static_cast<int>(code & 1) - static_cast<int>(code >> 1);
}

/// Over the blocks `first`, `first + kStep` and so on.
template <Format kFormat, int kBits, int kStep>
__device__ float dot(const std::uint32_t* words, const float* scales, const float* x, int columns, int first) {
  const auto weight = [](const std::uint32_t* packed, int lane) {
    return level<kFormat>(packed[lane * kBits / 32] >> (lane * kBits % 32) & ((1 << kBits) - 1));
  };
  float total = 0;
  int block = first;
  for (; block < columns / kBlock; block += kStep) {
    float sum = 0;
#pragma unroll
    for (int lane = 0; lane < kBlock; ++lane) sum += weight(words + block * kBits, lane) * x[block * kBlock + lane];
    total += scales[block] * sum;
  }
  for (int lane = 0; lane < columns - block * kBlock; ++lane) {
    total += scales[block] * weight(words + block * kBits, lane) * x[block * kBlock + lane];
  }
  return total;
}

template <int kThreadsPerRow>
__global__ void matvec(const Row* __restrict__ rows, const float* __restrict__ scales,
                       const std::uint32_t* __restrict__ words, const float* __restrict__ x, float* __restrict__ y,
                       int row_count, int columns) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) / kThreadsPerRow;
  const int first = threadIdx.x % kThreadsPerRow;
  if (i >= row_count) return;
  words += rows[i].start;
  scales += i * ((columns + kBlock - 1) / kBlock);
  float total = 0;
  switch (rows[i].format) {
    case Int8: total = dot<Int8, 8, kThreadsPerRow>(words, scales, x, columns, first); break;
    case Int4: total = dot<Int4, 4, kThreadsPerRow>(words, scales, x, columns, first); break;
    case Float4: total = dot<Float4, 4, kThreadsPerRow>(words, scales, x, columns, first); break;
    case Ternary: total = dot<Ternary, 2, kThreadsPerRow>(words, scales, x, columns, first); break;
  }
  for (int apart = kThreadsPerRow / 2; apart > 0; apart /= 2) total += __shfl_down_sync(~0U, total, apart);
  if (first == 0) y[i] = total;
}

template <int kThreadsPerRow>
const char* run(const Call& call) {
  matvec<kThreadsPerRow><<<blocks_for(call.cells(), 256 / kThreadsPerRow), 256>>>(
      call.data<Row>(0), call.data<float>(1), call.data<std::uint32_t>(2), call.data<float>(3), call.data<float>(4),
      call.cells(), static_cast<int>(call.length<float>(3)));
  return launch_failure();
}

ENTRY(matvec) { return call.way == 0 ? run<1>(call) : run<32>(call); }
