// What a launch asks of the frameworks themselves, whichever arrays it takes.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "driver/python/native/dlpack.h"
#include "driver/python/native/streams.h"
#include "driver/python/native/text.h"

namespace polyc::python {

/// As `polyc._torch.Hooks`.
struct Torch {
  static constexpr const char* kModule = "torch";

  StreamHandle current_stream(int device) const { return to_stream(stream(device)); }

  bool uses_cuda() const {
    if (!has_used_cuda) has_used_cuda = is_cuda_initialized().is(Py_True);
    return has_used_cuda;
  }

  mutable bool has_used_cuda = false;
  nb::object helpers = nb::module_::import_("polyc._torch");
  nb::object hooks = helpers.attr("hooks")();
  ViewFunction view = view_function_of(nb::module_::import_(kModule).attr("Tensor"));
  nb::object export_dlpack = hooks.attr("export");
  nb::object is_grad_enabled = hooks.attr("is_grad_enabled");
  nb::object note_write = hooks.attr("note_write");
  nb::object forward_ad = hooks.attr("forward_ad");
  nb::object is_jit_tracing = hooks.attr("is_jit_tracing");
  nb::object count_dispatch_modes = hooks.attr("count_dispatch_modes");
  nb::object count_function_modes = hooks.attr("count_function_modes");
  nb::object is_cuda_initialized = hooks.attr("is_cuda_initialized");
  nb::object stream = hooks.attr("stream");
};

struct Cupy {
  static constexpr const char* kModule = "cupy";

  StreamHandle current_stream(int device) const { return to_stream(nb::getattr(stream(device), ptr)); }

  nb::object stream = nb::module_::import_("cupy.cuda").attr("get_current_stream");
  nb::handle ptr = interned("ptr");
};

struct Jax {
  static constexpr const char* kModule = "jax";

  nb::object helpers = nb::module_::import_("polyc._jax");
  nb::object is_untransformed = helpers.attr("hooks")();
};

/// Null unless the user has imported it. Guarded by the GIL, and never destroyed, as Python may have shut down by then.
template <class Library>
const Library* if_imported() {
  static const Library* found = nullptr;
  if (found != nullptr) return found;
  static const nb::handle name = interned(Library::kModule);
  if (PyDict_GetItem(PyImport_GetModuleDict(), name.ptr()) == nullptr) return nullptr;
  if (nb::module_::import_("polyc._frameworks").attr("is_imported")(name).is(Py_True)) found = new Library;
  return found;
}

/// For one whose array is at hand.
template <class Library>
const Library& imported() {
  const Library* library = if_imported<Library>();
  if (library == nullptr) throw poly::Error(std::string(Library::kModule) + " is not fully imported");
  return *library;
}

/// Throws if a framework is recording this thread's operations, since what it records would lack the launch.
void refuse_if_traced(const std::string& kernel);

}  // namespace polyc::python
