// `matvec` of tests/cases/programs/dequant.poly in plain CUDA, with 32-bit indices and no checks.
// Way 0 gives each row a thread, as Poly does. Way 1 gives it a warp, which adds in another order,
// and takes only whole blocks.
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

template <Format kFormat, int kBits>
struct ByThread {
  static __device__ float weight(const std::uint32_t* packed, int lane) {
    return level<kFormat>(packed[lane * kBits / 32] >> (lane * kBits % 32) & ((1 << kBits) - 1));
  }

  static __device__ float dot(const std::uint32_t* words, const float* scales, const float* x, int columns) {
    float total = 0;
    int block = 0;
    for (; block < columns / kBlock; ++block) {
      float sum = 0;
#pragma unroll
      for (int lane = 0; lane < kBlock; ++lane) sum += weight(words + block * kBits, lane) * x[block * kBlock + lane];
      total += scales[block] * sum;
    }
    for (int lane = 0; lane < columns % kBlock; ++lane) {
      total += scales[block] * weight(words + block * kBits, lane) * x[block * kBlock + lane];
    }
    return total;
  }
};

/// Each thread takes four neighbouring weights at a time, so that all of a warp's loads are coalesced.
template <Format kFormat, int kBits>
struct ByWarp {
  static __device__ float dot(const std::uint32_t* words, const float* scales, const float* x, int columns) {
    float total = 0;
#pragma unroll 8
    for (unsigned column = threadIdx.x % 32 * 4; column < columns; column += 128) {
      const std::uint32_t codes = words[column * kBits / 32] >> (column * kBits % 32);
      const auto weight = [&](int k) { return level<kFormat>(codes >> (k * kBits) & ((1 << kBits) - 1)); };
      const float4 four = *reinterpret_cast<const float4*>(x + column);
      total +=
          scales[column / kBlock] * (weight(0) * four.x + weight(1) * four.y + weight(2) * four.z + weight(3) * four.w);
    }
    for (int apart = 16; apart > 0; apart /= 2) total += __shfl_xor_sync(~0U, total, apart);
    return total;
  }
};

template <int kThreadsPerRow, template <Format, int> class By>
__global__ void matvec(const Row* __restrict__ rows, const float* __restrict__ scales,
                       const std::uint32_t* __restrict__ words, const float* __restrict__ x, float* __restrict__ y,
                       int row_count, int columns) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) / kThreadsPerRow;
  if (i >= row_count) return;
  words += rows[i].start;
  scales += i * ((columns + kBlock - 1) / kBlock);
  float total = 0;
  switch (rows[i].format) {
    case Int8: total = By<Int8, 8>::dot(words, scales, x, columns); break;
    case Int4: total = By<Int4, 4>::dot(words, scales, x, columns); break;
    case Float4: total = By<Float4, 4>::dot(words, scales, x, columns); break;
    case Ternary: total = By<Ternary, 2>::dot(words, scales, x, columns); break;
  }
  if (threadIdx.x % kThreadsPerRow == 0) y[i] = total;
}

template <int kThreadsPerRow, template <Format, int> class By>
const char* run(const Call& call) {
  matvec<kThreadsPerRow, By><<<blocks_for(call.cells(), 256 / kThreadsPerRow), 256>>>(
      call.data<Row>(0), call.data<float>(1), call.data<std::uint32_t>(2), call.data<float>(3), call.data<float>(4),
      call.cells(), static_cast<int>(call.length<float>(3)));
  return launch_failure();
}

ENTRY(matvec) { return call.way == 0 ? run<1, ByThread>(call) : run<32, ByWarp>(call); }
