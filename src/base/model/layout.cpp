#include "base/model/layout.h"

#include <algorithm>

#include "base/support/saturating.h"

namespace polyc {
namespace {

std::uint64_t align_up(std::uint64_t size, std::uint64_t align) {
  return saturating_sum(size, align - 1) / align * align;
}

}  // namespace

void assign_layout(Record& record) {
  std::uint64_t payload_align = 1;
  for (const RecordCase& held : record.cases) {
    for (const RecordField& field : held.fields) payload_align = std::max(payload_align, align_of(field.type));
  }

  const std::uint64_t tag_size = record.is_enum() ? size_of(record.tag) : 0;
  const std::uint64_t payload_start = align_up(tag_size, payload_align);
  std::uint64_t size = payload_start;
  bool is_any_field_early = false;
  for (RecordCase& held : record.cases) {
    std::uint64_t end = record.has_tag_in_cases ? tag_size : payload_start;
    for (RecordField& field : held.fields) {
      field.offset = align_up(end, align_of(field.type));
      end = saturating_sum(field.offset, field.type->is(TypeKind::Slice) ? kSaturated : size_of(field.type));
      is_any_field_early |= field.offset < payload_start && end != field.offset;
    }
    size = std::max(size, end);
  }
  record.has_tag_in_cases = is_any_field_early;
  // It starts as what `#[repr(align)]` asks for.
  record.align = std::max({record.align, payload_align, tag_size});
  record.size = align_up(size, record.align);
}

}  // namespace polyc
