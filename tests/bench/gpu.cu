// What devices.py needs of the GPU: memory, a clock, and comparisons that are too long for the host to make.
#include <cstddef>
#include <cstdio>

#include "call.h"

namespace {

__device__ unsigned long long differing;

struct HasOtherBits {
  __device__ bool operator()(float got, float wanted) const { return __float_as_uint(got) != __float_as_uint(wanted); }
};

struct IsFar {
  float tolerance;
  __device__ bool operator()(float got, float wanted) const {
    return !(fabsf(got - wanted) <= tolerance * (1 + fabsf(wanted)));
  }
};

template <class Differs>
__global__ void count_where(Differs differs, const float* got, const float* wanted, std::size_t length) {
  unsigned long long count = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) {
    count += differs(got[i], wanted[i]);
  }
  if (count != 0) atomicAdd(&differing, count);
}

__global__ void spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

}  // namespace

extern "C" {

const char* describe(char* text, std::size_t size) {
  cudaDeviceProp card;
  const char* failure = failure_of(cudaGetDeviceProperties(&card, 0));
  if (failure != nullptr) return failure;
  std::snprintf(text, size, "%s, CUDA %d.%d", card.name, __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
  return nullptr;
}

const char* allocate(void** memory, std::size_t bytes) { return failure_of(cudaMalloc(memory, bytes)); }
const char* release(void* memory) { return failure_of(cudaFree(memory)); }
const char* fill(void* memory, int byte, std::size_t bytes) { return failure_of(cudaMemset(memory, byte, bytes)); }

const char* copy(void* target, const void* source, std::size_t bytes) {
  return failure_of(cudaMemcpy(target, source, bytes, cudaMemcpyDefault));
}

/// Keeps the GPU busy for a few milliseconds.
const char* stall() {
  spin<<<1, 1>>>(5'000'000);
  return launch_failure();
}

const char* mark(cudaEvent_t* event) {
  const char* failure = failure_of(cudaEventCreate(event));
  return failure != nullptr ? failure : failure_of(cudaEventRecord(*event));
}

const char* time_between(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  const char* failure = failure_of(cudaEventSynchronize(stop));
  return failure != nullptr ? failure : failure_of(cudaEventElapsedTime(milliseconds, start, stop));
}

/// With no tolerance, it compares bits, and so serves for any type.
const char* count_differing(unsigned long long* count, const float* got, const float* wanted, std::size_t length,
                            float tolerance) {
  *count = 0;
  cudaMemcpyToSymbol(differing, count, sizeof *count);
  if (tolerance == 0) {
    count_where<<<2048, 256>>>(HasOtherBits{}, got, wanted, length);
  } else {
    count_where<<<2048, 256>>>(IsFar{tolerance}, got, wanted, length);
  }
  cudaMemcpyFromSymbol(count, differing, sizeof *count);
  return launch_failure();
}

}  // extern "C"
