#include "back/emit/host_types.h"

#include <fmt/format.h>

#include <utility>

#include "back/emit/host_record.h"
#include "back/emit/unit.h"

namespace polyc::emit {
namespace {

/// `()` and arrays of no size have no name of the user's, and nothing to hold.
bool is_plain_unit(Type type) {
  return size_of(type) == 0 && (!type->is(TypeKind::Record) || type->record->name.empty());
}

std::string sized_integer(Type type) {
  return fmt::format("std::{}int{}_t", type->is_signed() ? "" : "u", type->bits());
}

}  // namespace

HostTypes::HostTypes(const ir::Module& module, const ir::Module& exports, std::string name_space)
    : prefix_("::" + std::move(name_space) + "::"), has_exports_(!exports.exports.empty()) {
  names_.reserve("poly");
  names_.reserve("std");
  for (const ir::Kernel& kernel : module.kernels) {
    for (const ir::KernelParam& param : kernel.params) {
      if (properties_of(param.kind).takes_argument()) collect(param.host_element);
    }
  }
  for (const ir::Export& exported : exports.exports) {
    for (Type type : exported.host_types) {
      while (type->is(TypeKind::Ref) || type->is(TypeKind::Slice)) type = type->args[0];
      collect(type);
    }
  }
}

void HostTypes::collect(Type type) {
  if (is_plain_unit(type)) return;
  if (type->is(TypeKind::Array)) collect(type->element());
  if (type->is(TypeKind::Record)) collect(*type->record);
}

void HostTypes::collect(const Record& record) {
  if (record_names_.contains(&record)) return;
  if (record.set != nullptr) collect(*record.set);
  for (const RecordCase& each : record.cases) {
    for (const RecordField& field : each.fields) {
      if (size_of(field.type) != 0) collect(field.type);
    }
  }
  record_names_.emplace(&record, names_.claim(identifier_for(record)));
  records_.push_back(&record);
}

void HostTypes::print(Writer& out) const {
  for (const Record* record : records_) print_host_record(out, *this, *record);
}

std::string HostTypes::spell(Type type, const std::string& prefix) const {
  if (is_plain_unit(type)) return "poly::Unit";
  switch (type->kind) {
    case TypeKind::Bool: return "bool";
    case TypeKind::Isize: return "std::ptrdiff_t";
    case TypeKind::Usize: return "std::size_t";
    case TypeKind::F16: return "poly::f16";
    case TypeKind::Bf16: return "poly::bf16";
    case TypeKind::F32: return "float";
    case TypeKind::F64: return "double";
    case TypeKind::Array:
      return fmt::format("std::array<{}, {}>", spell(type->element(), prefix), type->length()->number);
    // Only in an enumset's case that no member which the host passes has, where it just takes room.
    case TypeKind::Ref: return fmt::format("std::array<std::uintptr_t, {}>", size_of(type) / align_of(type));
    case TypeKind::Record: return prefix + name(*type->record);
    default: return sized_integer(type);
  }
}

std::string HostTypes::identity(Type type) const {
  if (type->is_integer()) return sized_integer(type);
  if (!type->is(TypeKind::Array) || is_plain_unit(type)) return name(type);
  return fmt::format("[{};{}]", identity(type->element()), type->length()->number);
}

}  // namespace polyc::emit
