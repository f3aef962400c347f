#include "ending_threads.poly.cuh"

__global__ void charge(const ending_threads_poly::Size* size, int* total) {
  *total = ending_threads_poly::price(*size);
}
