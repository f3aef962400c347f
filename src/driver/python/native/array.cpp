#include "driver/python/native/array.h"

#include <algorithm>
#include <memory>
#include <string>
#include <unordered_map>

#include "driver/python/native/device_value.h"
#include "driver/python/native/dlpack.h"
#include "driver/python/native/errors.h"
#include "driver/python/native/frameworks.h"
#include "driver/python/native/tensor.h"
#include "driver/python/native/text.h"
#include "poly/host/readable.h"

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

  nb::handle data = interned("data");
  nb::handle device_id = interned("device_id");
  nb::handle dtype = interned("dtype");
  nb::handle ptr = interned("ptr");
  nb::handle shape = interned("shape");
  nb::handle strides = interned("strides");
};

Framework framework_of(nb::handle object) {
  Known& known = Known::instance();
  const nb::handle type = object.type();
  if (const auto found = known.frameworks.find(type.ptr()); found != known.frameworks.end()) return found->second;

  const auto framework = static_cast<Framework>(nb::cast<int>(known.helpers.attr("framework_of")(object)));
  // The protocols are an object's, and another of its type may lack them.
  using enum Framework;
  if (framework == None || framework == Dlpack || framework == CudaInterface || framework == Buffer) return framework;
  known.frameworks.emplace(type.inc_ref().ptr(), framework);
  return framework;
}

/// Without its format, NumPy exports any dtype.
void read_numpy(Array& array, nb::object ndarray) {
  Py_buffer view;
  if (PyObject_GetBuffer(ndarray.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> release(&view, PyBuffer_Release);
  array.set_rank(view.ndim);
  std::copy_n(view.shape, array.rank, array.extents.begin());
  std::copy_n(view.strides, array.rank, array.strides.begin());
  array.data = static_cast<char*>(view.buf);
  array.is_read_only = view.readonly != 0;
  array.dtype = read_dtype(nb::getattr(ndarray, Known::instance().dtype));
  array.owner = std::move(ndarray);
}

/// From an object with NumPy's `shape`, `strides` and `dtype`.
void read_layout(Array& array, nb::handle layout) {
  Known& known = Known::instance();
  const auto shape = nb::cast<nb::tuple>(nb::getattr(layout, known.shape));
  const auto strides = nb::cast<nb::tuple>(nb::getattr(layout, known.strides));
  if (strides.size() != shape.size()) throw Refusal{"has not one stride for each axis"};
  array.set_rank(shape.size());
  for (std::size_t axis = 0; axis < array.rank; ++axis) {
    array.extents[axis] = nb::cast<std::int64_t>(shape[axis]);
    array.strides[axis] = nb::cast<std::int64_t>(strides[axis]);
  }
  array.dtype = read_dtype(nb::getattr(layout, known.dtype));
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

void name_stream(Array& array, const nb::object& stream) {
  if (!stream.is_none()) array.named_stream = to_stream(stream);
}

void read_cuda_interface(Array& array) {
  const nb::object described = Known::instance().helpers.attr("read_cuda_interface")(array.source);
  read_layout(array, described);
  array.data = address_in(described.attr("address"));
  array.is_read_only = nb::cast<bool>(described.attr("is_read_only"));
  name_stream(array, described.attr("stream"));
  array.device = gpu_holding(array.data);
}

void open_jax(Array& array, bool is_written) {
  read_or_explain(imported<Jax>().helpers, array.source, [&] { array.device = dlpack_device_of(array.source); });
  if (is_written) throw Refusal{"is a JAX array, so read-only, but the kernel writes it"};
}

/// DLPack doesn't say on which stream the producer goes on, but the other protocol may.
void open_dlpack(Array& array) {
  array.device = dlpack_device_of(array.source);
  if (array.device == poly::detail::Backend::kCpu) return;
  name_stream(array, Known::instance().helpers.attr("stream_beside_dlpack")(array.source));
}

void read_scalar(Array& array) {
  array.owner = array.source.attr("_value");
  DeviceValue& value = nb::cast<DeviceValue&>(array.owner);
  array.dtype = read_dtype(nb::getattr(array.source, Known::instance().dtype));
  array.device = value.memory().backend->ordinal();
  array.data = static_cast<char*>(value.memory().data);
  array.allocation = value.memory().allocation;
  array.named_stream = value.last_stream;
}

}  // namespace

void Array::open(bool is_written) {
  const nb::handle object = source;
  framework = framework_of(object);
  switch (framework) {
    case Framework::None: throw Refusal{"must be an array, but is of type " + type_name_of(object), true};
    case Framework::Numpy: read_numpy(*this, nb::borrow(object)); break;
    case Framework::Buffer: read_numpy(*this, Known::instance().helpers.attr("view_buffer")(object)); break;
    case Framework::Torch: read_torch(*this, is_written); break;
    case Framework::Cupy: read_cupy(*this); break;
    case Framework::CudaInterface: read_cuda_interface(*this); break;
    case Framework::Scalar: read_scalar(*this); break;
    case Framework::Jax: open_jax(*this, is_written); break;
    case Framework::Dlpack: open_dlpack(*this); break;
  }
}

void Array::export_for(nb::handle stream) {
  read_capsule(*this, Known::instance().helpers.attr("export_dlpack")(source, stream));
}

void Array::require_memory() const {
  if (is_empty() || data == nullptr) return;  // The runtime refuses the latter.
  if (device != poly::detail::Backend::kCpu) {
    gpu_holding(data);
  } else if (poly::detail::is_unreadable(data)) {
    throw Refusal{"points to memory that can't be read"};
  }
}

void Array::note_write() const {
  if (framework == Framework::Torch) imported<Torch>().note_write(source);
}

void Array::note_stream(StreamHandle stream) const {
  if (framework == Framework::Scalar) nb::cast<DeviceValue&>(owner).last_stream = stream;
}

void Array::set_rank(std::size_t axes) {
  if (axes > kMaxRank) throw Refusal{"has more than " + std::to_string(kMaxRank) + " axes"};
  rank = axes;
}

}  // namespace polyc::python
