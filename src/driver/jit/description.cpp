#include "driver/jit/description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/ir/module.h"
#include "base/model/record.h"
#include "driver/jit/translation.h"

namespace polyc::jit {
namespace {

DataType describe(Type type);

std::vector<DataField> describe_fields(const RecordCase& held) {
  std::vector<DataField> fields;
  for (const RecordField& field : held.fields) {
    if (size_of(field.type) != 0) fields.push_back({field.name, field.offset, describe(field.type)});
  }
  return fields;
}

void describe_enum(const Record& record, DataType& result) {
  result.kind = DataType::Kind::Enum;
  result.inner.push_back(describe(record.tag));
  result.payload_offset = record.size;
  for (const RecordCase& held : record.cases) result.cases.push_back({held.name, held.tag, describe_fields(held)});
  // A member of an enumset is laid out as the set is, whatever cases it has itself.
  for (const RecordCase& held : (record.set != nullptr ? *record.set : record).cases) {
    for (const RecordField& field : held.fields) {
      if (size_of(field.type) != 0) result.payload_offset = std::min(result.payload_offset, field.offset);
    }
  }
}

DataType::Kind scalar_kind(Type type) {
  if (type->is(TypeKind::Bool)) return DataType::Kind::Bool;
  if (type->is(TypeKind::Bf16)) return DataType::Kind::BrainFloat;
  if (type->is_float()) return DataType::Kind::Float;
  return type->is_signed() ? DataType::Kind::Signed : DataType::Kind::Unsigned;
}

DataType describe(Type type) {
  DataType result = {.name = to_string(type), .size = size_of(type), .align = align_of(type)};
  if (type->is_scalar()) {
    result.kind = scalar_kind(type);
  } else if (type->is(TypeKind::Array)) {
    result.kind = DataType::Kind::Array;
    result.length = type->length()->number;
    result.inner.push_back(describe(type->element()));
  } else if (type->is(TypeKind::Record)) {
    const Record& record = *type->record;
    result.doc = record.doc;
    if (record.is_enum()) {
      describe_enum(record, result);
    } else {
      result.fields = describe_fields(record.cases.front());
    }
  }
  return result;
}

void add_parameter(Overload& overload, const ir::KernelParam& param) {
  if (param.kind == ParamKind::Struct) {
    overload.structs.push_back({param.name, to_string(param.host_element), param.host_element->record->doc});
    for (const ir::KernelParam& field : param.fields) add_parameter(overload, field);
  }
  if (!properties_of(param.kind).takes_argument()) return;
  Parameter& described = overload.params.emplace_back(Parameter{param.name, param.kind, describe(param.host_element)});
  described.axes = param.axes;
  if (!param.joining) return;
  described.own_size = size_of(param.joining->value);
  described.most_items = param.joining->most_items;
}

}  // namespace

std::vector<Overload> describe_kernels(const ir::Module& module) {
  std::vector<Overload> overloads;
  for (const ir::Kernel& kernel : module.kernels) {
    Overload& overload = overloads.emplace_back();
    overload.name = fmt::to_string(fmt::join(kernel.path, "::"));
    overload.doc = kernel.doc;
    overload.overload_name = kernel.overload_name();
    overload.is_unchecked = kernel.is_unchecked;
    overload.plan = kernel.plan;
    overload.reason = kernel.reason;
    overload.tuned_for = kernel.tuned_for;
    overload.has_twin = kernel.twin != nullptr;
    if (overload.has_twin) overload.twin_plan = kernel.twin->plan;
    overload.needs_many_cells = kernel.needs_many_cells();
    overload.spreading = kernel.spreading;
    overload.pool_bytes = kernel.pool_bytes();
    for (const Type arg : kernel.type_args) overload.type_args.push_back(to_string(arg));
    for (const ir::KernelParam& param : kernel.params) add_parameter(overload, param);
  }
  return overloads;
}

}  // namespace polyc::jit
