#include "back/emit/device/type_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/index_type.h"
#include "base/model/scalars.h"
#include "base/support/internal_error.h"

namespace polyc::emit {
namespace {

constexpr std::size_t kMaxNameLength = 48;

/// Adds words for `type` to `name` while there is room.
void describe(Type type, std::string& name) {
  if (name.size() >= kMaxNameLength) return;
  if (type->is(TypeKind::Ref)) {
    describe(type->pointee(), name);
    return;
  }
  const Record* record = type->record;
  if (record != nullptr && record->name.empty()) {
    name += record->size == 0 ? " unit" : " Tuple";
    for (const RecordField& field : record->cases[0].fields) describe(field.type, name);
  } else if (record != nullptr) {
    name += ' ' + record->name;
    for (const Type argument : record->args) describe(argument, name);
  } else {
    name += ' ' + (type->is_unit() ? "unit" : to_string(type).substr(0, kMaxNameLength));
  }
}

std::size_t stored_count(const RecordCase& one) {
  return static_cast<std::size_t>(
      std::ranges::count_if(one.fields, [](const RecordField& field) { return is_stored(field.type); }));
}

std::vector<std::string> name_fields(const RecordCase& one, Namer& members) {
  std::vector<std::string> names;
  names.reserve(one.fields.size());
  for (const RecordField& field : one.fields) names.push_back(is_stored(field.type) ? members.claim(field.name) : "");
  return names;
}

}  // namespace

bool is_stored(Type type) {
  if (type->is(TypeKind::Never)) return false;
  return !(type->is(TypeKind::Record) || type->is(TypeKind::Array)) || size_of(type) != 0;
}

TypeTable::TypeTable(const ir::Module& module, Namer& names) {
  for (const ir::Kernel& kernel : module.kernels) {
    for (const ir::KernelParam* param : kernel.arguments()) {
      add(param->element);
      share_with_host(param->element);
    }
  }
  for (const auto& global : module.globals) add_constructors(global->type, global->value);
  for (const auto& function : module.functions) add_function(*function);
  while (!pointees_.empty()) {
    for (const Type pointee : std::exchange(pointees_, {})) add(pointee);
  }
  find_forward_declarations();

  // A member with the name of a type would hide that type from the other members.
  Namer type_names;
  for (const TypeKindInfo& scalar : kScalars) type_names.reserve(std::string(scalar.name));
  for (const char* name : {"Bool", "Slice", "Array", "Empty", "Text", "Tag"}) type_names.reserve(name);
  for (const Record* record : records_) {
    std::string& name = names_.at(record).name;
    name = names.claim(name);
    type_names.reserve(name);
  }
  for (const Record* record : records_) name_members(*record, type_names);
}

void TypeTable::add(Type type) {
  if (type->is(TypeKind::Ref)) pointees_.push_back(type->pointee());
  if (!is_stored(type)) {
    // A slice of it can still be made.
    if (type->is(TypeKind::Array)) pointees_.push_back(type->element());
    return;
  }
  if (type->is_sequence()) add(type->element());
  if (!type->is(TypeKind::Record) || names_.contains(type->record)) return;
  RecordNames& names = names_[type->record];
  describe(type, names.name);
  names.cases.resize(type->record->cases.size());
  for (const RecordCase& one : type->record->cases) {
    for (const RecordField& field : one.fields) add(field.type);
  }
  records_.push_back(type->record);
}

void TypeTable::add_constructors(Type type, const Value& value) {
  add(type);
  if (!is_stored(type)) return;
  if (!type->is(TypeKind::Record)) {
    for (const Value& part : value.parts) add_constructors(type->args[0], part);
    return;
  }
  const std::size_t number = type->record->is_enum() ? value.bits : 0;
  const RecordCase& made = type->record->cases[number];
  names_.at(type->record).cases[number].constructor = made.name;
  for (std::size_t i = 0; i < value.parts.size(); ++i) add_constructors(made.fields[i].type, value.parts[i]);
}

void TypeTable::add_function(const ir::Function& function) {
  for (const ir::Local& local : function.locals) add(local.type);
  ir::for_each_expr_in(function.body, [&](const ir::Expr& expr) {
    add(expr.type);
    if (expr.op != ir::Op::Aggregate || !expr.type->is(TypeKind::Record)) return;
    const Record& record = *expr.type->record;
    names_.at(&record).cases[expr.case_number()].constructor = record.cases[expr.case_number()].name;
  });
}

void TypeTable::share_with_host(Type type) {
  if (!is_stored(type)) return;
  if (type->is_sequence()) share_with_host(type->element());
  if (!type->is(TypeKind::Record) || std::exchange(names_.at(type->record).is_shared_with_host, true)) return;
  for (const RecordCase& one : type->record->cases) {
    for (const RecordField& field : one.fields) share_with_host(field.type);
  }
}

void TypeTable::find_forward_declarations() {
  std::unordered_set<const Record*> declared;
  for (const Record* record : records_) {
    declared.insert(record);
    for (const RecordCase& one : record->cases) {
      for (const RecordField& field : one.fields) {
        Type core = field.type;
        while (is_stored(core) && (core->is(TypeKind::Ref) || core->is_sequence())) core = core->args[0];
        if (core->is(TypeKind::Record) && is_stored(core) && declared.insert(core->record).second) {
          forward_declared_.push_back(core->record);
        }
      }
    }
  }
}

void TypeTable::name_members(const Record& record, const Namer& type_names) {
  RecordNames& names = names_.at(&record);
  Namer members(Namer::Kind::Member, &type_names);
  if (!record.is_enum()) {
    // Only a frame has fields of these types.
    for (const RecordField& field : record.cases[0].fields) {
      if (ir::is_index(field.type) || field.type->is(TypeKind::Variant)) members.reserve(value_type(field.type));
    }
    names.cases[0].fields = name_fields(record.cases[0], members);
    return;
  }
  names.is_plain_enum = record.size == size_of(record.tag);
  members.reserve("tag");
  Namer tags(Namer::Kind::Member);
  for (std::size_t i = 0; i < record.cases.size(); ++i) {
    const RecordCase& one = record.cases[i];
    CaseNames& named = names.cases[i];
    names.case_of_tag.emplace(one.tag, i);
    named.tag = tags.claim(one.name);
    if (!named.constructor.empty()) {
      named.constructor = members.claim(type_names.is_taken(one.name) ? "make_" + one.name : one.name);
    }
    if (stored_count(one) >= 1) named.member = members.claim(snake_case(one.name));
    if (stored_count(one) >= (record.has_tag_in_cases ? 1 : 2)) named.payload_type = members.claim(one.name + "Fields");
  }
  for (std::size_t i = 0; i < record.cases.size(); ++i) {
    Namer fields(Namer::Kind::Member, &type_names);
    fields.reserve(names.cases[i].payload_type);
    if (record.has_tag_in_cases) fields.reserve("tag");
    names.cases[i].fields = name_fields(record.cases[i], fields);
  }
}

std::string TypeTable::value_type(Type type) const {
  if (!is_stored(type)) return "Empty";
  switch (type->kind) {
    case TypeKind::Text: return "Text";
    case TypeKind::Variant: return "Variant";
    case TypeKind::Record: return names_of(*type->record).name + (type->record->has_index ? "<Index>" : "");
    case TypeKind::Array: return fmt::format("Array<{}, {}>", storage_type(type->element()), type->length()->number);
    case TypeKind::Ref:
      if (!type->is_slice_ref()) return viewed_type(type->pointee(), type->is_mutable) + '*';
      return fmt::format("Slice<{}>", viewed_type(type->pointee()->element(), type->is_mutable));
    default: ensure(type->is_scalar(), "only machine types are printed"); return to_string(type);
  }
}

std::string TypeTable::storage_type(Type type) const { return type->is(TypeKind::Bool) ? "Bool" : value_type(type); }

std::string TypeTable::viewed_type(Type type, bool is_mutable) const {
  std::string stored = storage_type(type);
  if (is_mutable) return stored;
  return stored.ends_with('*') ? stored + " const" : "const " + stored;
}

std::string TypeTable::tag_constant(const Record& record, std::uint64_t tag) const {
  const RecordNames& names = names_of(record);
  const std::string type = names.is_plain_enum ? names.name : names.name + "::Tag";
  const auto found = names.case_of_tag.find(tag);
  if (found == names.case_of_tag.end())
    return fmt::format("{}({})", type, scalar_literal(tag, record.tag, TypeCarried::Convertible));
  return fmt::format("{}::{}", type, names.cases[found->second].tag);
}

std::string TypeTable::field_path(const Record& record, std::uint32_t case_number, std::size_t field) const {
  const CaseNames& names = names_of(record).cases[case_number];
  if (!record.is_enum()) return names.fields[field];
  return names.payload_type.empty() ? names.member : fmt::format("{}.{}", names.member, names.fields[field]);
}

std::string TypeTable::construct(Type type, std::uint32_t case_number, const std::vector<std::string>& parts,
                                 TypeCarried carried) const {
  const std::string prefix = carried == TypeCarried::Initializer ? "" : value_type(type);
  if (type->is_sequence()) return fmt::format("{}{{{{{}}}}}", prefix, fmt::join(parts, ", "));
  if (!type->record->is_enum()) return fmt::format("{}{{{}}}", prefix, fmt::join(parts, ", "));
  const RecordNames& names = names_of(*type->record);
  if (names.is_plain_enum) return fmt::format("{}::{}", names.name, names.cases[case_number].tag);
  return fmt::format("{}::{}({})", names.name, names.cases[case_number].constructor, fmt::join(parts, ", "));
}

}  // namespace polyc::emit
