#include "front/instantiate/machine_types.h"

#include <string>
#include <utility>

#include "base/model/codes.h"
#include "base/model/layout.h"
#include "base/model/type_limits.h"
#include "front/check/checker.h"
#include "front/declare/items.h"
#include "front/instantiate/abandoned.h"
#include "front/instantiate/limits.h"
#include "front/lower/lowering.h"
#include "front/syntax/items.h"

namespace polyc::instantiate {
namespace {

/// Keeps the ids of closure expressions apart from those of definitions. Tuples are declaration 0.
constexpr std::uint64_t kAdtDeclaration = std::uint64_t{1} << 32;
constexpr std::uint64_t kClosureDeclaration = std::uint64_t{2} << 32;

bool has_shape(Type type) {
  return type->is(TypeKind::Tuple) || type->is(TypeKind::Adt) || type->is(TypeKind::Closure);
}

/// The enumset of which `type` is a member, or null.
const AdtDef* set_above(Type type) {
  const AdtDef* adt = type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
  return adt != nullptr && adt->set != adt ? adt->set : nullptr;
}

bool is_too_large(Type machine) {
  while (machine->is(TypeKind::Ref) || machine->is(TypeKind::Slice)) machine = machine->args[0];
  return !machine->is(TypeKind::Value) && size_of(machine) > kMaxTypeSize;
}

}  // namespace

Type MachineTypes::convert(Type source, View view, Span used_at) {
  Type machine = nullptr;
  auto& converted = converted_.at(static_cast<std::size_t>(view));
  if (const auto known = converted.find(source); known != converted.end()) {
    machine = known->second;
  } else {
    std::unordered_set<Type> seen;
    explore(source, used_at, seen);
    const std::size_t old_count = records_.size();
    machine = build(source, view);
    for (std::size_t i = old_count; i < records_.size(); ++i) lay_out(records_[i]);
  }
  if (!is_too_large(machine)) return machine;

  // The first use speaks for all. A type that holds itself is reported where it is declared.
  Diagnostics& diagnostics = lowering_.checker().items().diagnostics();
  if (!diagnostics.has_errors()) {
    diagnostics.error(model::codes::kTypeTooLarge, used_at, "values of the type `{}` are too large", to_string(source))
        .note("the limit is 2^47 bytes");
  }
  throw Abandoned();
}

TypeList MachineTypes::parts_of(Type source) const {
  if (source->is(TypeKind::Ref) || source->is_sequence()) return {source->args[0]};
  TypeList parts;
  if (!has_shape(source)) return parts;
  for (const RecordCase& held : shapes_.at(source).record.cases) {
    for (const RecordField& field : held.fields) parts.push_back(field.type);
  }
  return parts;
}

std::uint64_t MachineTypes::count_parts(Type source) {
  if (const auto known = part_counts_.find(source); known != part_counts_.end()) return known->second;
  std::uint64_t count = 1;
  for (const Type arg : source->args) count = saturating_sum(count, count_parts(arg));
  return part_counts_[source] = count;
}

void MachineTypes::explore(Type source, Span used_at, std::unordered_set<Type>& seen) {
  if (converted_[0].contains(source) || !seen.insert(source).second) return;
  if (source->has_error || source->has_param || source->has_projection || source->has_infer) throw Abandoned();
  Items& items = lowering_.checker().items();
  if (source->depth > kMaxTypeDepth || count_parts(source) > kMaxTypeParts || seen.size() > kMaxTypeParts) {
    if (!items.diagnostics().has_errors()) {
      items.diagnostics()
          .error(model::codes::kTypeTooLarge, used_at, "generic instantiation makes a type here that is too large")
          .note(fmt::format("the limit is {} parts, nested at most {} deep", kMaxTypeParts, kMaxTypeDepth))
          .help("look for a generic item that uses itself, or another, with a larger type than it was given");
    }
    throw Abandoned();
  }

  for (const Type arg : source->args) explore(arg, used_at, seen);
  if (!has_shape(source)) return;
  if (const AdtDef* set = set_above(source)) explore(items.types().named(TypeKind::Adt, *set, {}), used_at, seen);
  if (!shapes_.contains(source)) shapes_.emplace(source, describe(source));
  for (const Type part : parts_of(source)) explore(part, used_at, seen);
}

MachineTypes::Shape MachineTypes::describe(Type source) {
  if (source->is(TypeKind::Adt)) return describe_adt(source);
  if (source->is(TypeKind::Closure)) return describe_closure(source);
  Shape shape;
  auto& fields = shape.record.cases.emplace_back().fields;
  for (const Type element : source->args) fields.push_back({std::to_string(fields.size()), element});
  return shape;
}

MachineTypes::Shape MachineTypes::describe_adt(Type source) {
  Traits& traits = lowering_.checker().traits();
  const AdtDef& adt = *source->def->as<AdtDef>();
  Shape shape{kAdtDeclaration + adt.id, {.name = adt.name, .args = source->args}};
  if (adt.item != nullptr) shape.record.doc = adt.item->doc;
  shape.record.align = adt.repr.align;
  if (adt.is_enum && !adt.repr.is_transparent) {
    shape.record.tag = traits.items().tag_type(adt);
    shape.record.has_tag_in_cases = adt.repr.integer != nullptr && !adt.repr.is_c;
    if (!shape.record.tag->is_integer()) throw Abandoned();
  }
  for (const CaseDef* declared : adt.cases) {
    RecordCase held{.name = declared->name, .tag = adt.is_enum ? traits.items().discriminant(*declared) : 0};
    const TypeList types = traits.field_types(source, *declared);
    for (std::size_t i = 0; i < types.size(); ++i) held.fields.push_back({declared->fields[i].name, types[i]});
    shape.record.cases.push_back(std::move(held));
  }
  return shape;
}

MachineTypes::Shape MachineTypes::describe_closure(Type source) {
  const ClosureDef& closure = *source->def->as<ClosureDef>();
  if (!closure.is_lowered && lowering_.closure(closure) == nullptr) throw Abandoned();
  Traits& traits = lowering_.checker().traits();
  Shape shape{kClosureDeclaration + closure.expr->id, {.name = "Closure"}};
  auto& fields = shape.record.cases.emplace_back().fields;
  for (std::size_t i = 0; i < closure.capture_types.size(); ++i) {
    const Type captured = traits.items().types().substitute(closure.capture_types[i], source->args);
    fields.push_back({closure.capture_names[i], traits.normalize(captured->erased)});
  }
  return shape;
}

Type MachineTypes::build(Type source, View view) {
  auto& converted = converted_.at(static_cast<std::size_t>(view));
  if (const auto known = converted.find(source); known != converted.end()) return known->second;
  Types& types = lowering_.checker().items().types();

  Type machine = nullptr;
  if (source->is(TypeKind::Never) || source->is(TypeKind::FnItem)) {
    shapes_.emplace(types.unit(), describe(types.unit()));
    machine = build(types.unit(), view);
  } else if (const AdtDef* set = set_above(source)) {
    machine = view == View::Host ? build_host_member(source) : build(types.named(TypeKind::Adt, *set, {}), view);
  } else if (has_shape(source)) {
    machine = build_record(source, view);
  } else {
    machine = types.map_args(source, [&](Type arg) { return build(arg, view); });
  }
  return converted[source] = machine;
}

Type MachineTypes::build_record(Type source, View view) {
  Types& types = lowering_.checker().items().types();
  const auto reserve = [&] {
    Record* record = &records_.emplace_back();
    return without_layout_[record] = record;
  };
  if (const auto [open, is_new] = open_.try_emplace(source); !is_new) {
    if (open->second == nullptr) open->second = reserve();
    return types.record(*open->second);
  }

  const Shape& shape = shapes_.at(source);
  Record record = shape.record;
  std::vector<std::uint64_t> key = {shape.declaration};
  for (Type& arg : record.args) arg = build(arg, view);
  for (RecordCase& held : record.cases) {
    for (RecordField& field : held.fields) {
      field.type = build(field.type, view);
      key.push_back(field.type->id);
    }
  }

  Record* home = open_.extract(source).mapped();
  if (home == nullptr) {
    if (const auto known = interned_.find(key); known != interned_.end()) return known->second;
    home = reserve();
  }
  *home = std::move(record);
  return interned_[std::move(key)] = types.record(*home);
}

Type MachineTypes::build_host_member(Type source) {
  Types& types = lowering_.checker().items().types();
  const AdtDef& member = *source->def->as<AdtDef>();
  const Type set = build(types.named(TypeKind::Adt, *member.set, {}), View::Host);
  lay_out(set);

  Record& record = records_.emplace_back(*set->record);
  record.name = member.name;
  record.set = set->record;
  record.cases.clear();
  for (const CaseDef* held : member.cases) record.cases.push_back(set->record->cases[held->number]);
  return types.record(record);
}

void MachineTypes::lay_out(Type type) {
  while (type->is(TypeKind::Array)) type = type->element();
  if (const auto pending = without_layout_.find(type->record); pending != without_layout_.end()) {
    lay_out(*pending->second);
  }
}

void MachineTypes::lay_out(Record& record) {
  if (without_layout_.erase(&record) == 0) return;
  record.size = kSaturated;  // What a record that holds itself finds.
  for (const RecordCase& held : record.cases) {
    for (const RecordField& field : held.fields) lay_out(field.type);
  }
  assign_layout(record);
}

}  // namespace polyc::instantiate
