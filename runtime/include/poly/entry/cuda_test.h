// Runs a `#[test]` on the GPU. It stays clear of the host runtime, which would double the time to compile a test.
#pragma once

#include <cuda_runtime.h>

#include "poly/entry/cuda.h"
#include "poly/entry/test.h"
#include "poly/entry/test_memory.h"

namespace poly::entry {
namespace {

inline cudaError_t run_test_in(TestMemory* remote, TestMemory& local, const void* test) {
  device::Launch launch = prepare_test(remote, local);
  void* slots[] = {&launch};

  cudaError_t status = cudaMemcpy(remote, &local, kTestHeadSize, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) status = cudaLaunchKernel(test, 1, 1, slots, 0, nullptr);
  if (status == cudaSuccess) status = cudaMemcpy(&local, remote, kTestHeadSize, cudaMemcpyDeviceToHost);
  if (status == cudaSuccess && local.log.count != 0) {
    status = cudaMemcpy(&local, remote, sizeof local, cudaMemcpyDeviceToHost);
  }
  return status;
}

inline const char* run_test(const void* test, device::Listener& listener) {
  if (const char* reason = why_unsafe(test)) return reason;
  static TestMemory local;
  static TestMemory* remote = nullptr;
  cudaError_t status = remote != nullptr ? cudaSuccess : cudaMalloc(&remote, sizeof(TestMemory));
  if (status == cudaSuccess) status = run_test_in(remote, local, test);
  if (status == cudaSuccess) replay(local, listener);
  return failure_of(status);
}

}  // namespace
}  // namespace poly::entry
