#include "driver/python/native/frameworks.h"

#include <fmt/format.h>

namespace polyc::python {
namespace {

bool is_true(const nb::object& answer) { return PyObject_IsTrue(answer.ptr()) > 0; }

bool is_tracing(const Torch& torch) {
  if (is_true(torch.is_jit_tracing())) return true;
  const bool has_modes = is_true(torch.count_dispatch_modes()) || is_true(torch.count_function_modes());
  return has_modes && is_true(torch.helpers.attr("is_making_graph")());
}

bool is_tracing(const Jax& jax) {
  return !is_true(jax.is_untransformed()) && is_true(jax.helpers.attr("is_staging")());
}

}  // namespace

void refuse_if_traced(const std::string& kernel) {
  const auto refuse = [&](const char* framework, const char* advice) {
    throw poly::Error(fmt::format("kernel `{}` can't be launched while {} traces, as the trace would leave it out: {}",
                                  kernel, framework, advice));
  };
  if (const Torch* torch = if_imported<Torch>(); torch != nullptr && is_tracing(*torch)) {
    refuse("PyTorch", "launch in a custom operator");
  }
  if (const Jax* jax = if_imported<Jax>(); jax != nullptr && is_tracing(*jax)) {
    refuse("JAX", "launch outside the traced function, or in a callback");
  }
}

}  // namespace polyc::python
