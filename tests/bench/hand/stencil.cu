// A seven-point stencil on a cube. Each thread goes through 16 planes, and keeps its column in registers.
#include "../call.h"

namespace {

constexpr int kPlanes = 16;
constexpr int kBlock = 256;
constexpr float kRate = 0.125F;

/// At the walls it either clamps, or keeps the old value. The side is a multiple of the block's, and of `kPlanes`.
template <bool kKeepsWalls>
__global__ void step(const float* __restrict__ old, float* __restrict__ out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int first = blockIdx.z * kPlanes;
  const int plane = side * side;
  const int left = x > 0 ? -1 : 0;
  const int right = x < side - 1 ? 1 : 0;
  const int up = y > 0 ? -side : 0;
  const int down = y < side - 1 ? side : 0;
  const bool is_at_side = left == 0 || right == 0 || up == 0 || down == 0;
  int at = first * plane + y * side + x;
  float before = old[first > 0 ? at - plane : at];
  float here = old[at];
#pragma unroll
  for (int z = 0; z < kPlanes; ++z, at += plane) {
    const bool is_last = z == kPlanes - 1 && first + z == side - 1;
    const float after = old[is_last ? at : at + plane];
    const float around = before + after + old[at + up] + old[at + down] + old[at + left] + old[at + right];
    const bool is_kept = kKeepsWalls && (is_at_side || is_last || (z == 0 && first == 0));
    out[at] = is_kept ? here : here + kRate * (around - 6 * here);
    before = here;
    here = after;
  }
}

/// The number of cells is the cube's side, and the way is the width of a block.
template <bool kKeepsWalls>
const char* launch(const Call& call) {
  const int side = call.cells();
  const dim3 block(call.way, kBlock / call.way);
  step<kKeepsWalls>
      <<<dim3(side / block.x, side / block.y, side / kPlanes), block>>>(call.data<float>(0), call.data<float>(1), side);
  return launch_failure();
}

}  // namespace

ENTRY(clamped) { return launch<false>(call); }
ENTRY(guarded) { return launch<true>(call); }
