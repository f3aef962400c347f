// How the driver calls each contestant that is written in C++, CUDA or Poly. See devices.py and race.py.
#pragma once

#include <cstddef>

struct Call {
  struct Argument {
    void* data;
    std::size_t bytes;
  };

  int way;  ///< Which of its schedules a hand-written kernel takes. For Poly, whether it runs on the GPU.
  int width;
  int height;
  const Argument* arguments;

  int cells() const { return width * height; }

  template <class T>
  T* data(int index) const {
    return static_cast<T*>(arguments[index].data);
  }

  template <class T>
  std::size_t length(int index) const {
    return arguments[index].bytes / sizeof(T);
  }
};

/// Defines a function for the driver to call. It returns null, or why it failed. The prefix keeps it apart from the C
/// library's, such as `gamma`.
#define ENTRY(name) extern "C" const char* entry_##name(const Call& call)

#ifdef __CUDACC__
inline const char* failure_of(cudaError_t status) {
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
inline const char* launch_failure() { return failure_of(cudaGetLastError()); }
inline int blocks_for(int cells, int per_block) { return (cells + per_block - 1) / per_block; }
#endif
