#include "middle/analysis/leaves.h"

#include <algorithm>
#include <utility>

#include "base/model/record.h"

namespace polyc::middle {
namespace {

/// Nested records can have exponentially many.
constexpr std::uint32_t kMaxLeaves = 128;

}  // namespace

const LeafLayout& LeafLayouts::of(Type type) {
  if (type->is_sequence()) return of(type->element());
  if (const auto known = layouts_.find(type); known != layouts_.end()) return known->second;
  LeafLayout layout = type->is(TypeKind::Record) ? of_record(type) : LeafLayout{type->is_slice_ref() ? 2U : 1U};
  return layouts_.emplace(type, std::move(layout)).first->second;
}

LeafLayout LeafLayouts::of_record(Type type) {
  LeafLayout layout = {type->record->is_enum() ? 1U : 0U};
  for (const RecordCase& one : type->record->cases) {
    std::vector<std::uint32_t>& firsts = layout.first_of_field.emplace_back();
    for (const RecordField& field : one.fields) {
      const std::uint32_t count = of(field.type).count;
      layout.fields_overlap |= layout.count + count > kMaxLeaves;
      layout.count = std::min(layout.count + count, kMaxLeaves);
      firsts.push_back(layout.count - count);
    }
  }
  return layout;
}

}  // namespace polyc::middle
