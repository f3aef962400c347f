// A block reduction in plain CUDA, with shared memory and barriers, whose terms come from a `poly fn`.
#include <cstddef>

#include "loss.poly.cuh"
#include "reduce.h"

namespace {

constexpr unsigned kBlock = 256;

__global__ void sum_losses(const loss_poly::Sample* samples, std::size_t count, const Model* models,
                           std::size_t model_count, double* total, poly::Status* status) {
  __shared__ double partial[kBlock];
  const std::size_t at = std::size_t{blockIdx.x} * kBlock + threadIdx.x;
  // After a fault the call returns, so every thread reaches every barrier.
  partial[threadIdx.x] = at < count ? loss_poly::loss_of(samples[at], models, model_count, *status) : 0;
  for (unsigned half = kBlock / 2; half != 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

}  // namespace

double total_loss(poly::Device gpu, const poly::Buffer<loss_poly::Sample>& samples, const poly::Buffer<Model>& models) {
  poly::Buffer<double> total(gpu, 1);
  poly::Buffer<poly::Status> status(gpu, 1);
  const auto blocks = static_cast<unsigned>((samples.size() + kBlock - 1) / kBlock);
  sum_losses<<<blocks, kBlock>>>(samples.data(), samples.size(), models.data(), models.size(), total.data(),
                                 status.data());
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) throw poly::Error("the sum failed");
  if (const auto fault = loss_poly::fault_of(status.to_host()[0])) throw poly::Fault(*fault);
  return total.to_host()[0];
}
