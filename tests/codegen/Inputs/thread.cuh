#pragma once

__device__ inline unsigned thread_index() { return threadIdx.x; }
