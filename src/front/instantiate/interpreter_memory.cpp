#include "front/instantiate/interpreter_memory.h"

#include <algorithm>
#include <cstring>

#include "base/model/record.h"
#include "front/instantiate/abandoned.h"
#include "front/instantiate/limits.h"

namespace polyc::instantiate {
namespace {

/// Makes the limit on steps one on memory too, of some hundreds of megabytes.
constexpr std::uint64_t kNewBytesPerTick = 16;
constexpr std::uint64_t kMovedBytesPerTick = 256;
/// A record in the result is an allocation of its own.
constexpr std::uint64_t kStepsPerRecord = 16;
/// Only stale references make a longer chain: a cycle.
constexpr std::uint32_t kMaxReferenceDepth = 4'096;

}  // namespace

InterpreterMemory::Address InterpreterMemory::push(std::uint64_t size) {
  const Address top = stack_.size();
  spend(size / (saturating_sum(top, size) > stack_.capacity() ? kNewBytesPerTick : kMovedBytesPerTick));
  stack_.resize(top + size);
  return top;
}

InterpreterMemory::Address InterpreterMemory::allocate(std::uint64_t size) {
  spend(size / kNewBytesPerTick);
  const Address start = tables_.size();
  tables_.resize(start + size);
  return kInTables | start;
}

InterpreterMemory::Address InterpreterMemory::address_of(const ir::Global& global) {
  if (const auto known = globals_.find(&global); known != globals_.end()) return known->second;
  const Address address = allocate(size_of(global.type));
  write(address, global.type, global.value);
  return globals_[&global] = address;
}

void InterpreterMemory::copy(Address to, Address from, std::uint64_t size) {
  spend(size / kMovedBytesPerTick);
  if (size != 0) std::memmove(bytes(to, size), bytes(from, size), size);
}

void InterpreterMemory::clear(Address to, std::uint64_t size) {
  spend(size / kMovedBytesPerTick);
  if (size != 0) std::memset(bytes(to, size), 0, size);
}

void InterpreterMemory::write_elements(Address to, Type element, const Value& value) {
  const std::uint64_t stride = size_of(element);
  for (std::size_t i = 0; i < value.parts.size(); ++i) write(to + (i * stride), element, value.parts[i]);
}

void InterpreterMemory::write(Address to, Type type, const Value& value) {
  if (type->is_sequence()) {
    write_elements(to, type->element(), value);
  } else if (type->is(TypeKind::Ref)) {
    const Value& pointee = value.parts[0];
    const Type held = type->pointee();
    const Address target =
        allocate(type->is_slice_ref() ? size_of(held->element()) * pointee.parts.size() : size_of(held));
    write(target, held, pointee);
    store(to, kWord, target);
    if (type->is_slice_ref()) store(to + kWord, kWord, pointee.parts.size());
  } else if (type->is(TypeKind::Record)) {
    const Record& record = *type->record;
    const RecordCase& held = record.cases[value.bits];
    if (record.is_enum()) store(to, size_of(record.tag), held.tag);
    for (std::size_t i = 0; i < held.fields.size(); ++i) {
      write(to + held.fields[i].offset, held.fields[i].type, value.parts[i]);
    }
  } else {
    store(to, size_of(type), value.bits);
  }
}

Value InterpreterMemory::read_elements(Address from, Type element, std::uint64_t count) {
  spend(saturating_product(count, kStep));
  const std::uint64_t stride = size_of(element);
  Value value;
  value.parts.reserve(count);
  for (std::uint64_t i = 0; i < count; ++i) value.parts.push_back(read(from + (i * stride), element));
  return value;
}

Value InterpreterMemory::read_record(Address from, const Record& record) {
  auto held = record.cases.begin();
  if (record.is_enum()) held = std::ranges::find(record.cases, load(from, size_of(record.tag)), &RecordCase::tag);
  if (held == record.cases.end()) throw Abandoned();
  spend((kStepsPerRecord + held->fields.size()) * kStep);
  Value value = {.bits = static_cast<std::uint64_t>(held - record.cases.begin())};
  for (const RecordField& field : held->fields) value.parts.push_back(read(from + field.offset, field.type));
  return value;
}

Value InterpreterMemory::read(Address from, Type type) {
  if (type->is(TypeKind::Array)) return read_elements(from, type->element(), type->length()->number);
  if (type->is(TypeKind::Record)) return read_record(from, *type->record);
  if (!type->is(TypeKind::Ref)) return {.bits = load(from, size_of(type))};

  if (++reference_depth_ > kMaxReferenceDepth) throw Abandoned();
  const Address target = load(from, kWord);
  Value value;
  value.parts.push_back(type->is_slice_ref()
                            ? read_elements(target, type->pointee()->element(), load(from + kWord, kWord))
                            : read(target, type->pointee()));
  --reference_depth_;
  return value;
}

}  // namespace polyc::instantiate
