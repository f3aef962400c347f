#ifndef DETAIL_CONFIG_CUH
#define DETAIL_CONFIG_CUH

#define EVERYWHERE __host__ __device__ __forceinline__
#define ON_GPU __device__ __forceinline__
// No name of the Poly program is safe from a header's macros.
#define total 1 +

static __constant__ float kBias[2] = {0.5F, 0.25F};

ON_GPU float bias() { return kBias[threadIdx.x % 2]; }

#endif
