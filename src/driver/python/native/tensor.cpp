#include "driver/python/native/tensor.h"

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "driver/python/native/dlpack.h"
#include "driver/python/native/errors.h"
#include "driver/python/native/frameworks.h"
#include "driver/python/native/text.h"

namespace polyc::python {
namespace {

struct TensorNames {
  static const TensorNames& instance() {
    static const TensorNames names;
    return names;
  }

  nb::handle current_level = interned("_current_level");
  nb::handle data_ptr = interned("data_ptr");
  nb::handle is_neg = interned("is_neg");
  nb::handle nbytes = interned("nbytes");
  nb::handle requires_grad = interned("requires_grad");
  nb::handle untyped_storage = interned("untyped_storage");
};

void require_no_derivative(const Torch& torch, nb::handle tensor, bool is_written) {
  const TensorNames& names = TensorNames::instance();
  const auto refuse = [&](const char* what, const char* advice) {
    throw Refusal{fmt::format("{}, but autograd can't see what a kernel {}: pass `.detach()`, or launch {}", what,
                              is_written ? "writes" : "reads", advice)};
  };
  if (nb::getattr(tensor, names.requires_grad).is(Py_True) && torch.is_grad_enabled().is(Py_True)) {
    refuse("requires grad", "under `torch.no_grad()` or in a custom operator");
  }
  if (nb::cast<int>(nb::getattr(torch.forward_ad, names.current_level)) >= 0 &&
      !torch.forward_ad.attr("unpack_dual")(tensor).attr("tangent").is_none()) {
    refuse("has a forward-mode tangent", "in a `torch.autograd.Function` that has a `jvp`");
  }
}

/// A storage can be freed or shrunk under its views, as FSDP and offloading do.
void require_storage(const Array& array) {
  if (array.is_empty()) return;
  const TensorNames& names = TensorNames::instance();
  const nb::object storage = array.source.attr(names.untyped_storage)();
  const auto start = nb::cast<std::uintptr_t>(storage.attr(names.data_ptr)());
  const auto size = nb::cast<std::uintptr_t>(storage.attr(names.nbytes)());
  if (start == 0 || size == 0) throw Refusal{"has no memory: its storage has been freed, or never had any"};

  // PyTorch has no negative strides.
  std::uintptr_t needed = reinterpret_cast<std::uintptr_t>(array.data) - start + array.item_size;
  for (std::size_t axis = 0; axis < array.rank; ++axis) needed += (array.extents[axis] - 1) * array.strides[axis];
  if (needed > size) throw Refusal{fmt::format("needs {} bytes of its storage, which has only {}", needed, size)};
}

}  // namespace

void read_torch(Array& array, bool is_written) {
  const Torch& torch = imported<Torch>();
  require_no_derivative(torch, array.source, is_written);
  if (array.source.attr(TensorNames::instance().is_neg)().is(Py_True)) {
    throw Refusal{"is negated lazily: pass `.resolve_neg()`"};
  }
  read_or_explain(torch.helpers, array.source, [&] {
    // `Tensor.__dlpack__` is Python code, which costs more than all the rest of a launch.
    torch.view != nullptr ? read_view(array, torch.view) : read_capsule(array, torch.export_dlpack(array.source));
    require_storage(array);
  });
}

}  // namespace polyc::python
