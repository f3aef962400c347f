#include "middle/ranges/objects.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"

namespace polyc::middle::ranges {
namespace {

constexpr std::size_t kMaxParts = 24;
constexpr std::size_t kMaxElements = 8;
constexpr int kMaxMergeDepth = 4;

Object* find_part(const Object& whole, PartKey key) {
  const auto found = std::ranges::find(whole.parts, key, &std::pair<PartKey, Object*>::first);
  return found == whole.parts.end() ? nullptr : found->second;
}

/// Whether `whole` is known to be in another case than the field `key` belongs to.
bool lacks(const Object& whole, PartKey key) {
  const Object* tag = key.kind == PartKey::Kind::Field ? find_part(whole, kTag) : nullptr;
  return tag != nullptr && tag->number.is_constant() &&
         tag->number.constant() != number_from(whole.type->record->cases[key.case_number].tag, tag->type);
}

}  // namespace

Object* Objects::unknown(Type type) {
  return of_number(type, is_countable(type) ? known_.unknown(values_of(type)) : Form());
}

Object* Objects::named(ir::Expr name, bool may_follow) {
  names_follow_references_ = may_follow;
  const Type type = name.type;
  return with_name(unknown(type), std::move(name));
}

Object* Objects::with_name(Object* object, ir::Expr name) {
  object->name = &names_.emplace_back(std::move(name));
  if (object->type->is_integer()) known_[object->number.single()->product[0]].name = object->name;
  return object;
}

/// No allocation has more bytes than an `isize` can count.
Interval Objects::lengths_of(Type slice) const {
  const std::uint64_t size = slice->element()->is(TypeKind::Never) ? 0 : size_of(slice->element());
  return size == 0 ? values_of(types_.usize()) : Interval{0, std::min(max_length_, (power_of_two(63) - 1) / size)};
}

Type Objects::type_of(Type whole, PartKey key) const {
  switch (key.kind) {
    case PartKey::Kind::Field: return whole->record->cases[key.case_number].fields[key.field].type;
    case PartKey::Kind::Tag: return whole->record->tag;
    case PartKey::Kind::Length: return types_.usize();
    case PartKey::Kind::Pointee: break;
  }
  return whole->pointee();
}

Object* Objects::part(Object* whole, PartKey key) {
  if (Object* found = find_part(*whole, key)) return found;
  const Type type = type_of(whole->type, key);
  Object* added = key == kLength ? of_number(type, known_.unknown(lengths_of(whole->type->pointee()))) : unknown(type);
  if (whole->name != nullptr) name_part(*whole, key, added);
  add_part(whole, key, added);
  return added;
}

/// Only what is safe to read whether or not the loop would have: no payload of an enum.
void Objects::name_part(const Object& whole, PartKey key, Object* part) {
  if (key == kLength) {
    with_name(part, ir::make(ir::Op::Length, part->type, {ir::deref(*whole.name)}));
  } else if (key == kPointee && names_follow_references_) {
    with_name(part, ir::deref(*whole.name));
  } else if (key.kind == PartKey::Kind::Field && !whole.type->record->is_enum()) {
    with_name(part, ir::field(part->type, *whole.name, key.field));
  }
}

Object* Objects::element(Object* sequence, const Form& index) {
  for (const auto& [at, found] : sequence->elements) {
    if (at.is(index)) return found;
  }
  const Type type = sequence->type->element();
  Object* added = sequence->element_range ? of_number(type, known_.unknown(*sequence->element_range)) : unknown(type);
  if (sequence->elements.size() == kMaxElements) sequence->elements.erase(sequence->elements.begin());
  if (!type->is_float()) sequence->elements.emplace_back(index, added);
  return added;
}

/// It goes by the type that the reference was made with, since a mutable one may be passed where a shared one will do.
Object* Objects::pointee(Object* reference) {
  if (summary_.is_frozen(reference->type)) return part(reference, kPointee);
  return contents(reference, reference->type->pointee());
}

/// Other threads change atomics, which are read through intrinsics alone.
Object* Objects::contents(Object* holder, Type type) {
  if (std::exchange(holder->seen_in, memory_state_) != memory_state_) holder->seen = unknown(type);
  return holder->seen;
}

void Objects::add_part(Object* whole, PartKey key, Object* part) {
  if (whole->parts.size() < kMaxParts && !part->type->is_float()) whole->parts.emplace_back(key, part);
}

Object* Objects::with_part(const Object* whole, PartKey key, Object* part) {
  Object* changed = unknown(whole->type);
  add_part(changed, key, part);
  for (const auto& [other, kept] : whole->parts) {
    if (other != key) add_part(changed, other, kept);
  }
  return changed;
}

Object* Objects::merge(Type type, std::span<const Arrival> arrivals, int depth) {
  Object* first = arrivals[0].value;
  const auto all = [&](const auto& test) {
    return std::ranges::all_of(arrivals, [&](const Arrival& arrival) { return test(*arrival.value); });
  };
  if (all([&](const Object& value) { return &value == first; })) return first;
  if (depth > kMaxMergeDepth || !all([&](const Object& value) { return value.type == type; })) return unknown(type);

  if (is_countable(type)) {
    if (all([&](const Object& value) { return value.number.is(first->number); })) return first;
    std::vector<Case> cases;
    for (const Arrival& arrival : arrivals) cases.push_back({arrival.value->number, arrival.facts});
    const Form number = known_.choice(values_of(type), std::move(cases));
    merged_.push_back(number.single()->product[0]);
    return of_number(type, number);
  }
  Object* merged = unknown(type);
  for (const Arrival& arrival : arrivals) {
    for (std::size_t i = 0; i < arrival.value->parts.size() && merged->parts.size() < kMaxParts; ++i) {
      const PartKey key = arrival.value->parts[i].first;
      if (find_part(*merged, key) == nullptr) merge_part(merged, key, arrivals, depth);
    }
  }
  return merged;
}

void Objects::merge_part(Object* merged, PartKey key, std::span<const Arrival> arrivals, int depth) {
  std::vector<Arrival> parts;
  for (const Arrival& arrival : arrivals) {
    if (!lacks(*arrival.value, key)) parts.push_back({arrival.facts, part(arrival.value, key)});
  }
  if (!parts.empty()) add_part(merged, key, merge(type_of(merged->type, key), parts, depth + 1));
}

/// Each path's facts are assumed once, for all the symbols together.
void Objects::bound_merged() {
  std::map<const Facts*, std::vector<std::pair<std::size_t, const Form*>>> by_path;
  for (std::size_t i = 0; i < merged_.size(); ++i) {
    for (const Case& one : known_[merged_[i]].cases) by_path[one.facts.get()].emplace_back(i, &one.value);
  }
  std::vector<Interval> ranges(merged_.size(), {kUnbounded, -kUnbounded});
  for (const auto& [facts, values] : by_path) {
    const Constraints::Mark mark = known_.mark();
    if (known_.assume(*facts)) {
      for (const auto& [i, value] : values) ranges[i] = hull(ranges[i], known_.range(*value));
    }
    known_.rewind(mark);
  }
  for (std::size_t i = 0; i < merged_.size(); ++i) {
    Interval& range = known_[merged_[i]].range;
    if (!overlap(range, ranges[i]).is_empty()) range = overlap(range, ranges[i]);
  }
  merged_.clear();
}

}  // namespace polyc::middle::ranges
