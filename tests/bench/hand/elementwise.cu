// The kernels of elementwise.poly by hand, with 16 bytes of each buffer for a thread.
#include <cuda_fp16.h>

#include <cstdint>

#include "../call.h"

template <class T>
struct alignas(16) Pack {
  static constexpr int kLength = 16 / sizeof(T);
  T items[kLength];
};

template <class T>
__global__ void scale(T factor, const Pack<T>* __restrict__ x, Pack<T>* __restrict__ out, int packs) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= packs) return;
  Pack<T> pack = x[i];
  for (T& item : pack.items) item *= factor;
  out[i] = pack;
}

template <class T>
__global__ void add(const Pack<T>* __restrict__ a, const Pack<T>* __restrict__ b, Pack<T>* __restrict__ out,
                    int packs) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= packs) return;
  Pack<T> sum = a[i];
  const Pack<T> other = b[i];
  for (int k = 0; k < Pack<T>::kLength; ++k) sum.items[k] += other.items[k];
  out[i] = sum;
}

template <class T>
const char* run_scale(const Call& call) {
  const int packs = call.cells() / Pack<T>::kLength;
  scale<<<blocks_for(packs, 256), 256>>>(T(3), call.data<Pack<T>>(0), call.data<Pack<T>>(1), packs);
  return launch_failure();
}

template <class T>
const char* run_add(const Call& call) {
  const int packs = call.cells() / Pack<T>::kLength;
  add<<<blocks_for(packs, 256), 256>>>(call.data<Pack<T>>(0), call.data<Pack<T>>(1), call.data<Pack<T>>(2), packs);
  return launch_failure();
}

ENTRY(scale_f32) { return run_scale<float>(call); }
ENTRY(scale_f16) { return run_scale<__half>(call); }
ENTRY(scale_u8) { return run_scale<std::uint8_t>(call); }
ENTRY(add_f32) { return run_add<float>(call); }
ENTRY(add_f16) { return run_add<__half>(call); }
ENTRY(add_u8) { return run_add<std::uint8_t>(call); }
