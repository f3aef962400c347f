#include "driver/python/native/dlpack.h"

#include <fmt/format.h>

#include <unordered_map>

#include "driver/python/native/errors.h"

namespace polyc::python {
namespace {

int device_of(int dlpack_type, int id) {
  if (dlpack_type == kDLCPU || dlpack_type == kDLCUDAHost) return poly::detail::Backend::kCpu;
  if (dlpack_type == kDLCUDA || dlpack_type == kDLCUDAManaged) return id;
  throw Refusal{"is on neither the CPU nor a CUDA device"};
}

/// Python is asked once about each. The answers are guarded by the GIL, and outlast the interpreter.
SharedDtype dtype_for(DLDataType type) {
  static auto* const known = new std::unordered_map<std::uint32_t, SharedDtype>;
  SharedDtype& dtype = (*known)[poly::detail::bit_cast<std::uint32_t>(type)];
  if (!dtype)
    dtype =
        read_dtype(nb::module_::import_("polyc._frameworks").attr("dlpack_dtype")(type.code, type.bits, type.lanes));
  return dtype;
}

void read_tensor(Array& array, const DLTensor& tensor) {
  array.device = device_of(tensor.device.device_type, tensor.device.device_id);
  // Null stays null, for the runtime to refuse.
  array.data = tensor.data == nullptr ? nullptr : static_cast<char*>(tensor.data) + tensor.byte_offset;
  array.set_rank(tensor.ndim);
  array.item_size = tensor.dtype.bits / 8;
  std::int64_t packed = 1;
  for (std::size_t axis = array.rank; axis-- > 0; packed *= tensor.shape[axis]) {
    array.extents[axis] = tensor.shape[axis];
    array.strides[axis] = (tensor.strides == nullptr ? packed : tensor.strides[axis]) * array.item_size;
  }
  array.dtype = dtype_for(tensor.dtype);
}

}  // namespace

int dlpack_device_of(nb::handle object) {
  const nb::object place = object.attr("__dlpack_device__")();
  return device_of(nb::cast<int>(nb::int_(place[0])), nb::cast<int>(place[1]));
}

ViewFunction view_function_of(nb::handle type) {
  constexpr const char* kName = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), kName) == 0) return nullptr;
  const auto& api = *static_cast<const DLPackExchangeAPI*>(PyCapsule_GetPointer(capsule.ptr(), kName));
  return api.header.version.major == DLPACK_MAJOR_VERSION ? api.dltensor_from_py_object_no_sync : nullptr;
}

void read_view(Array& array, ViewFunction view) {
  DLTensor tensor{};
  if (view(array.source.ptr(), &tensor) != 0) throw nb::python_error();
  read_tensor(array, tensor);
  array.owner = nb::borrow(array.source);
}

void read_capsule(Array& array, nb::object capsule) {
  constexpr const char* kPlain = "dltensor";
  constexpr const char* kVersioned = "dltensor_versioned";
  if (PyCapsule_IsValid(capsule.ptr(), kPlain) != 0) {
    read_tensor(array, static_cast<const DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), kPlain))->dl_tensor);
  } else if (PyCapsule_IsValid(capsule.ptr(), kVersioned) != 0) {
    const auto& managed =
        *static_cast<const DLManagedTensorVersioned*>(PyCapsule_GetPointer(capsule.ptr(), kVersioned));
    if (managed.version.major != DLPACK_MAJOR_VERSION) {
      throw Refusal{fmt::format("speaks version {} of DLPack, not {}", managed.version.major, DLPACK_MAJOR_VERSION)};
    }
    read_tensor(array, managed.dl_tensor);
    array.is_read_only = (managed.flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED)) != 0;
  } else {
    throw Refusal{"has a `__dlpack__` that gives no DLPack capsule"};
  }
  array.owner = std::move(capsule);
}

}  // namespace polyc::python
