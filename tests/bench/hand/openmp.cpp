// The workloads and the elementwise kernels as loops for OpenMP. Way 0 divides the cells evenly, and way 1 on demand.
#include <cstdint>

#include "workloads.h"

namespace {

template <class Body>
const char* for_each_cell(const Call& call, Body body) {
  const int n = call.cells();
  if (call.way == 0) {
#pragma omp parallel for schedule(static) firstprivate(body)
    for (int i = 0; i < n; ++i) body(i);
  } else {
#pragma omp parallel for schedule(guided, 256) firstprivate(body)
    for (int i = 0; i < n; ++i) body(i);
  }
  return nullptr;
}

template <class W>
const char* run(W w, const Call& call) {
  return for_each_cell(call, [w](int i) { dispatch(w, w.select(i), i); });
}

template <class T>
const char* scale(const Call& call) {
  return for_each_cell(call, [x = call.data<T>(0), out = call.data<T>(1)](int i) { out[i] = x[i] * T(3); });
}

template <class T>
const char* add(const Call& call) {
  return for_each_cell(
      call, [a = call.data<T>(0), b = call.data<T>(1), out = call.data<T>(2)](int i) { out[i] = a[i] + b[i]; });
}

}  // namespace

WORKLOAD_ENTRIES

ENTRY(scale_f32) { return scale<float>(call); }
ENTRY(scale_f16) { return scale<_Float16>(call); }
ENTRY(scale_u8) { return scale<std::uint8_t>(call); }
ENTRY(add_f32) { return add<float>(call); }
ENTRY(add_f16) { return add<_Float16>(call); }
ENTRY(add_u8) { return add<std::uint8_t>(call); }
