#include "array.h"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <memory>
#include <string>
#include <unordered_map>

#include "device_value.h"
#include "errors.h"
#include "text.h"

namespace polyc::python {
namespace {

/// Python is asked once about each type and dtype. All is guarded by the GIL, and outlasts the interpreter.
struct Known {
  static Known& instance() {
    static Known* known = nullptr;
    if (known == nullptr) known = new Known;
    return *known;
  }

  nb::object helpers = nb::module_::import_("polyc._frameworks");
  std::unordered_map<PyObject*, Framework> frameworks;
  std::unordered_map<std::uint32_t, nb::object> dlpack_dtypes;

  nb::object torch_export;
  nb::object torch_is_grad_enabled;
  nb::object torch_note_write;
  nb::object torch_stream;
  nb::object cupy_stream;

  nb::handle data = interned("data");
  nb::handle device_id = interned("device_id");
  nb::handle dtype = interned("dtype");
  nb::handle is_neg = interned("is_neg");
  nb::handle ptr = interned("ptr");
  nb::handle requires_grad = interned("requires_grad");
  nb::handle shape = interned("shape");
  nb::handle strides = interned("strides");
};

/// The start of DLPack's `DLManagedTensorVersioned`, which nanobind keeps private.
struct VersionedTensor {
  static constexpr std::uint64_t kReadOnly = 1;
  static constexpr std::uint64_t kCopied = 2;

  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

Framework framework_of(nb::handle object) {
  Known& known = Known::instance();
  const nb::handle type = object.type();
  if (const auto found = known.frameworks.find(type.ptr()); found != known.frameworks.end()) return found->second;

  const auto framework = static_cast<Framework>(nb::cast<int>(known.helpers.attr("framework_of")(object)));
  if (framework == Framework::Torch) {
    const nb::object hooks = known.helpers.attr("torch_hooks")();
    known.torch_export = hooks.attr("export");
    known.torch_is_grad_enabled = hooks.attr("is_grad_enabled");
    known.torch_note_write = hooks.attr("note_write");
    known.torch_stream = hooks.attr("stream");
  } else if (framework == Framework::Cupy) {
    known.cupy_stream = nb::module_::import_("cupy.cuda").attr("get_current_stream");
  } else if (framework != Framework::Numpy && framework != Framework::Jax && framework != Framework::Scalar) {
    return framework;  // The protocols are an object's, and another of its type may lack them.
  }
  known.frameworks.emplace(type.inc_ref().ptr(), framework);
  return framework;
}

void set_rank(Array& array, std::size_t rank) {
  if (rank > Array::kMaxRank) throw Refusal{"has more than " + std::to_string(Array::kMaxRank) + " axes"};
  array.rank = rank;
}

int device_of(int dlpack_type, int id) {
  if (dlpack_type == nb::device::cpu::value || dlpack_type == nb::device::cuda_host::value) {
    return poly::detail::Backend::kCpu;
  }
  if (dlpack_type == nb::device::cuda::value || dlpack_type == nb::device::cuda_managed::value) return id;
  throw Refusal{"is on neither the CPU nor a CUDA device"};
}

/// Without its format, NumPy exports any dtype.
void read_numpy(Array& array, nb::object ndarray) {
  Py_buffer view;
  if (PyObject_GetBuffer(ndarray.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> release(&view, PyBuffer_Release);
  set_rank(array, view.ndim);
  std::copy_n(view.shape, array.rank, array.extents.begin());
  std::copy_n(view.strides, array.rank, array.strides.begin());
  array.data = static_cast<char*>(view.buf);
  array.is_read_only = view.readonly != 0;
  array.dtype = nb::getattr(ndarray, Known::instance().dtype);
  array.owner = std::move(ndarray);
}

void read_tensor(Array& array, const nb::dlpack::dltensor& tensor) {
  array.device = device_of(tensor.device.device_type, tensor.device.device_id);
  array.data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  set_rank(array, tensor.ndim);
  const std::int64_t item_size = tensor.dtype.bits / 8;
  std::int64_t packed = 1;
  for (std::size_t axis = array.rank; axis-- > 0; packed *= tensor.shape[axis]) {
    array.extents[axis] = tensor.shape[axis];
    array.strides[axis] = (tensor.strides == nullptr ? packed : tensor.strides[axis]) * item_size;
  }

  Known& known = Known::instance();
  nb::object& dtype = known.dlpack_dtypes[poly::detail::bit_cast<std::uint32_t>(tensor.dtype)];
  if (!dtype) dtype = known.helpers.attr("dlpack_dtype")(tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes);
  array.dtype = dtype;
}

/// The capsule isn't marked as used, so it frees the tensor when it goes.
void read_capsule(Array& array, nb::object capsule) {
  constexpr const char* kPlain = "dltensor";
  constexpr const char* kVersioned = "dltensor_versioned";
  if (PyCapsule_IsValid(capsule.ptr(), kPlain) != 0) {
    read_tensor(array, *static_cast<const nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule.ptr(), kPlain)));
  } else if (PyCapsule_IsValid(capsule.ptr(), kVersioned) != 0) {
    const auto& managed = *static_cast<const VersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), kVersioned));
    if (managed.major != 1) throw Refusal{"speaks version " + std::to_string(managed.major) + " of DLPack, not 1"};
    read_tensor(array, managed.tensor);
    array.is_read_only = (managed.flags & (VersionedTensor::kReadOnly | VersionedTensor::kCopied)) != 0;
  } else {
    throw Refusal{"has a `__dlpack__` that gives no DLPack capsule"};
  }
  array.owner = std::move(capsule);
}

/// `Tensor.__dlpack__` is Python code, which costs more than all the rest of a launch.
void read_torch(Array& array, bool is_written) {
  Known& known = Known::instance();
  if (nb::getattr(array.source, known.requires_grad).is(Py_True) && known.torch_is_grad_enabled().is(Py_True)) {
    throw Refusal{std::string("requires grad, but autograd can't see what a kernel ") +
                  (is_written ? "writes" : "reads") +
                  ": pass `.detach()`, or launch under `torch.no_grad()` or in a custom operator"};
  }
  if (array.source.attr(known.is_neg)().is(Py_True)) throw Refusal{"is negated lazily: pass `.resolve_neg()`"};
  read_capsule(array, known.torch_export(array.source));
}

/// From an object with NumPy's `shape`, `strides` and `dtype`.
void read_layout(Array& array, nb::handle layout) {
  Known& known = Known::instance();
  const auto shape = nb::cast<nb::tuple>(nb::getattr(layout, known.shape));
  const auto strides = nb::cast<nb::tuple>(nb::getattr(layout, known.strides));
  if (strides.size() != shape.size()) throw Refusal{"has not one stride for each axis"};
  set_rank(array, shape.size());
  for (std::size_t axis = 0; axis < array.rank; ++axis) {
    array.extents[axis] = nb::cast<std::int64_t>(shape[axis]);
    array.strides[axis] = nb::cast<std::int64_t>(strides[axis]);
  }
  array.dtype = nb::getattr(layout, known.dtype);
  array.owner = nb::borrow(array.source);
}

char* address_in(nb::handle number) { return poly::detail::bit_cast<char*>(nb::cast<std::uintptr_t>(number)); }

void read_cupy(Array& array) {
  Known& known = Known::instance();
  read_layout(array, array.source);
  const nb::object memory = nb::getattr(array.source, known.data);
  array.data = address_in(nb::getattr(memory, known.ptr));
  array.device = nb::cast<int>(nb::getattr(memory, known.device_id));
}

void read_cuda_interface(Array& array) {
  const nb::object described = Known::instance().helpers.attr("read_cuda_interface")(array.source);
  read_layout(array, described);
  array.data = address_in(described.attr("address"));
  array.is_read_only = nb::cast<bool>(described.attr("is_read_only"));
  if (const nb::object stream = described.attr("stream"); !stream.is_none()) array.named_stream = to_stream(stream);
  array.device = gpu_holding(array.data);
}

void read_scalar(Array& array) {
  array.owner = array.source.attr("_value");
  DeviceValue& value = nb::cast<DeviceValue&>(array.owner);
  array.dtype = nb::getattr(array.source, Known::instance().dtype);
  array.device = value.memory().backend->ordinal();
  array.data = static_cast<char*>(value.memory().data);
  array.allocation = value.memory().allocation;
}

}  // namespace

void Array::open(nb::handle object, bool is_written) {
  source = object;
  framework = framework_of(object);
  switch (framework) {
    case Framework::None: throw Refusal{"must be an array, but is of type " + type_name_of(object), true};
    case Framework::Numpy: read_numpy(*this, nb::borrow(object)); break;
    case Framework::Buffer: read_numpy(*this, Known::instance().helpers.attr("view_buffer")(object)); break;
    case Framework::Torch: read_torch(*this, is_written); break;
    case Framework::Cupy: read_cupy(*this); break;
    case Framework::CudaInterface: read_cuda_interface(*this); break;
    case Framework::Scalar: read_scalar(*this); break;
    case Framework::Jax:
    case Framework::Dlpack: {
      const nb::object place = object.attr("__dlpack_device__")();
      device = device_of(nb::cast<int>(nb::int_(place[0])), nb::cast<int>(place[1]));
    }
  }
}

void Array::finish(StreamHandle stream, bool is_written) {
  if (framework == Framework::Jax && is_written)
    throw Refusal{"is a JAX array, so read-only, but the kernel writes it"};
  if (framework == Framework::Jax || framework == Framework::Dlpack) {
    const nb::object wanted = device == poly::detail::Backend::kCpu ? nb::none() : nb::cast(stream);
    read_capsule(*this, Known::instance().helpers.attr("export_dlpack")(source, wanted));
  }
  if (is_read_only && is_written) throw Refusal{"is read-only, but the kernel writes it"};
}

std::optional<StreamHandle> Array::home_stream() const {
  Known& known = Known::instance();
  if (framework == Framework::Torch) return to_stream(known.torch_stream(device));
  if (framework == Framework::Cupy) return to_stream(nb::getattr(known.cupy_stream(device), known.ptr));
  return named_stream;
}

void Array::note_write() const {
  if (framework == Framework::Torch) Known::instance().torch_note_write(source);
}

}  // namespace polyc::python
