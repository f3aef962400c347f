// lookups.poly by hand. Way 0 takes the cells as they come. Any other sorts them first, by that many bits of a key.
#include <cub/device/device_radix_sort.cuh>

#include "../call.h"

namespace {

constexpr int kBlock = 256;

struct Tables {
  const float* grid;
  unsigned points;
  const unsigned* starts;
  const unsigned* nuclides;
  const float* densities;
  const float4* rows;
};

__device__ float4 look_up(const Tables& tables, unsigned material, float energy) {
  unsigned below = 0;
  unsigned above = tables.points - 1;
  while (above - below > 1) {
    const unsigned middle = (below + above) / 2;
    if (tables.grid[middle] > energy) {
      above = middle;
    } else {
      below = middle;
    }
  }
  const float share = (energy - tables.grid[below]) / (tables.grid[above] - tables.grid[below]);

  float4 sum = {};
  for (unsigned entry = tables.starts[material]; entry < tables.starts[material + 1]; ++entry) {
    const float4* const row = tables.rows + (tables.nuclides[entry] * tables.points + below);
    const float4 low = __ldg(row);
    const float4 high = __ldg(row + 1);
    const float density = tables.densities[entry];
    sum.x += density * (low.x + share * (high.x - low.x));
    sum.y += density * (low.y + share * (high.y - low.y));
    sum.z += density * (low.z + share * (high.z - low.z));
    sum.w += density * (low.w + share * (high.w - low.w));
  }
  return sum;
}

template <bool kIsSorted>
__global__ void lookups(int cells, const unsigned* __restrict__ order, const unsigned* __restrict__ materials,
                        const float* __restrict__ energies, Tables tables, float4* __restrict__ out) {
  const int place = blockIdx.x * kBlock + threadIdx.x;
  if (place >= cells) return;
  const unsigned cell = kIsSorted ? order[place] : place;
  out[cell] = look_up(tables, materials[cell], energies[cell]);
}

/// Four bits of material, above the top of a positive energy.
__global__ void make_keys(int cells, const unsigned* materials, const float* energies, unsigned* keys,
                          unsigned* order) {
  const int cell = blockIdx.x * kBlock + threadIdx.x;
  if (cell >= cells) return;
  keys[cell] = materials[cell] << 28 | __float_as_uint(energies[cell]) >> 3;
  order[cell] = cell;
}

}  // namespace

ENTRY(lookups) {
  const int cells = call.cells();
  const int blocks = blocks_for(cells, kBlock);
  const auto* const materials = call.data<unsigned>(0);
  const auto* const energies = call.data<float>(1);
  const Tables tables = {call.data<float>(2),    static_cast<unsigned>(call.length<float>(2)),
                         call.data<unsigned>(3), call.data<unsigned>(4),
                         call.data<float>(5),    call.data<float4>(6)};
  auto* const out = call.data<float4>(7);
  if (call.way == 0) {
    lookups<false><<<blocks, kBlock>>>(cells, nullptr, materials, energies, tables, out);
    return launch_failure();
  }

  auto* const words = call.data<unsigned>(8);
  cub::DoubleBuffer<unsigned> keys(words, words + cells);
  cub::DoubleBuffer<unsigned> order(words + 2 * cells, words + 3 * cells);
  make_keys<<<blocks, kBlock>>>(cells, materials, energies, keys.Current(), order.Current());
  std::size_t bytes = call.length<char>(9);
  const cudaError_t status =
      cub::DeviceRadixSort::SortPairs(call.data<char>(9), bytes, keys, order, cells, 32 - call.way, 32);
  if (status != cudaSuccess) return failure_of(status);
  lookups<true><<<blocks, kBlock>>>(cells, order.Current(), materials, energies, tables, out);
  return launch_failure();
}
