#include "base/model/params.h"

#include "base/support/internal_error.h"

namespace polyc {

Type data_of(ParamKind kind, Type param) {
  switch (kind) {
    case ParamKind::Space:
    case ParamKind::Struct: return nullptr;
    case ParamKind::Value: return param;
    case ParamKind::Cell:
    case ParamKind::Sum:
    case ParamKind::Min:
    case ParamKind::Max:
    case ParamKind::Reduce:
    case ParamKind::CellMut: return param->pointee();
    case ParamKind::Row:
    case ParamKind::RowMut:
    case ParamKind::Shared:
    case ParamKind::Unchecked: return param->pointee()->element();
    case ParamKind::Atomic: return param->pointee()->element()->args[0];
    case ParamKind::Grid:
    case ParamKind::UncheckedGrid: return behind_reference(param)->args[0];
    case ParamKind::AtomicGrid: return behind_reference(param)->args[0]->args[0];
    case ParamKind::Append:
    case ParamKind::AppendMany:
    case ParamKind::Scalar: return param->pointee()->args[0];
  }
  internal_error("unknown kind of kernel parameter");
}

std::uint64_t axes_of(ParamKind kind, Type param) {
  return properties_of(kind).is_grid() ? behind_reference(param)->args[1]->number : 0;
}

poly::Param runtime_param(const char* name, ParamKind kind, std::uint64_t size, std::uint64_t align) {
  if (size != 0) return {name, kind, size, align};
  // In a buffer, an element of no size takes the room of an empty C++ struct.
  return {name, kind, properties_of(kind).is_buffer() ? 1U : 0U, 1};
}

}  // namespace polyc
