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
    for (const ir::KernelParam& param : kernel.params) collect(param);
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

void HostTypes::collect(const ir::KernelParam& param) {
  if (properties_of(param.kind).takes_argument()) collect(param.host_element);
  if (param.kind != ParamKind::Struct || record_names_.contains(param.host_element->record)) return;
  for (const ir::KernelParam& field : param.fields) collect(field);
  record_names_.emplace(param.host_element->record, names_.claim(identifier_for(*param.host_element->record)));
  structs_.push_back(&param);
}

void HostTypes::print(Writer& out) const {
  for (const Record* record : records_) print_host_record(out, *this, *record);
  for (const ir::KernelParam* param : structs_) {
    out.blank();
    out.comment(param->host_element->record->doc, "///");
    out.open("struct " + name(param->host_element));
    const std::vector<std::string> members = member_names(*param);
    for (std::size_t i = 0; i < members.size(); ++i) {
      out.line(fmt::format("{} {};", passed_for(param->fields[i]), members[i]));
    }
    out.close(";");
  }
}

std::vector<std::string> HostTypes::member_names(const ir::KernelParam& param) const {
  Namer members(Namer::Kind::Member, &names_);
  std::vector<std::string> all;
  for (const RecordField& field : param.host_element->record->cases[0].fields) all.push_back(members.claim(field.name));
  return all;
}

std::string HostTypes::passed_for(const ir::KernelParam& param) const {
  std::string element = name(param.host_element);
  const poly::ParamProperties& kind = properties_of(param.kind);
  const std::string_view constness = kind.is_written() ? "" : "const ";
  if (kind.is_appended()) return fmt::format("poly::Counted<{}>", element);
  switch (kind.extent) {
    case poly::Extent::PerCell:
    case poly::Extent::Shaped: return fmt::format("poly::View<{}{}>", constness, element);
    case poly::Extent::Rows: return fmt::format("poly::Rows<{}{}>", constness, element);
    case poly::Extent::OneElement:
    case poly::Extent::AnyLength: return fmt::format("poly::Span<{}{}>", constness, element);
    case poly::Extent::Value:
    case poly::Extent::Nothing: break;
  }
  return element;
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
